// What a click on a chart does. callbacks/install.py connects it to every dcc.Graph of a card.
(function () {
  const paribus = (window.paribus = window.paribus || {});

  // A trace's meta says whether its points are rows to open or values to move to.
  function follow(click, figure) {
    if (!click) return dash_clientside.no_update;
    const [point] = click.points;
    const meta = figure.data[point.curveNumber].meta || {};
    if (meta.rows) paribus.openRow(point.customdata);
    else if (meta.variable !== undefined) paribus.change({ ["set." + meta.variable]: point.customdata });
    return null; // clears clickData, so that no later redraw repeats the click
  }

  window.dash_clientside = Object.assign(window.dash_clientside || {}, { charts: { follow } });
})();
