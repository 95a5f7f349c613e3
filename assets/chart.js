// What a click on a chart does.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const REACH = 6; // pixels on each side of a coloured curve that belong to it

  function distanceToSegment([x, y], [x0, y0], [x1, y1]) {
    const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2) || 0;
    const share = Math.min(Math.max(along, 0), 1);
    return Math.hypot(x - x0 - share * (x1 - x0), y - y0 - share * (y1 - y0));
  }

  // How far the pointer is from each point's part of a trace: its bar, or its half of the lines on either side.
  function distances(pointer, trace, across, up) {
    const points = Array.from(trace.x, (x, at) => [across.d2p(x), up.d2p(trace.y[at] + (trace.base || 0))]);
    return points.map((point, at) => {
      if (trace.type === "bar") {
        const half = (trace.width / 2) * across._m;
        const middle = point[0] + trace.offset * across._m + half;
        return Math.max(distanceToSegment(pointer, [middle, up.d2p(trace.base)], [middle, point[1]]) - half, 0);
      }
      const ends = trace.mode.includes("lines") ? [at - 1, at + 1].map((other) => points[other] || point) : [point];
      const middles = ends.map((end) => [(point[0] + end[0]) / 2, (point[1] + end[1]) / 2]);
      return Math.min(...middles.map((middle) => distanceToSegment(pointer, point, middle)));
    });
  }

  // Plotly looks only for the closest point, which between two of a curve's points is often a neighbour's.
  function curveAt({ target, clientX, clientY }) {
    const subplot = target.closest?.(".chart .nsewdrag")?.dataset.subplot;
    if (!subplot) return null;
    const plot = target.closest(".js-plotly-plot");
    const { xaxis, yaxis } = plot._fullLayout._plots[subplot];
    const box = target.getBoundingClientRect();
    let best = null;
    for (const trace of plot._fullData) {
      if (trace.meta?.variable === undefined || trace.xaxis + trace.yaxis !== subplot) continue;
      distances([clientX - box.left, clientY - box.top], trace, xaxis, yaxis).forEach((distance, pointNumber) => {
        if (distance <= (best?.distance ?? REACH)) best = { plot, subplot, trace, pointNumber, distance };
      });
    }
    return best;
  }

  const moveTo = (meta, value) => paribus.change({ ["set." + meta.variable]: value });

  // The point of a coloured curve that was pressed, and whether Plotly's click is to be ignored.
  let pressed = null;
  let isClaimed = false;

  paribus.curveAt = curveAt;
  // For a press that may drag the dot. One that has become a drag is no click.
  paribus.claimPress = ({ clicks = true } = {}) => {
    isClaimed = true;
    if (!clicks) pressed = null;
  };

  // These listen before Plotly does, and keep from it the events on a coloured curve.
  const listeners = {
    mousemove(event) {
      const found = curveAt(event);
      if (!found) return;
      event.stopPropagation();
      Plotly.Fx.hover(found.plot, [{ curveNumber: found.trace.index, pointNumber: found.pointNumber }], found.subplot);
    },
    pointerdown(event) {
      pressed = curveAt(event);
      isClaimed = Boolean(pressed);
    },
    click(event) {
      if (pressed?.plot.contains(event.target)) moveTo(pressed.trace.meta, pressed.trace.customdata[pressed.pointNumber]);
    },
  };
  for (const [type, listener] of Object.entries(listeners)) addEventListener(type, listener, { capture: true });

  // A trace's meta says what its customdata holds: rows to open, variables to show, or values to move to.
  // Or it has a change of the link for each point.
  paribus.follow = ({ points: [{ data, customdata, pointNumber }] }) => {
    const meta = (!isClaimed && data.meta) || {};
    if (meta.rows) paribus.openRow(customdata);
    else if (meta.panels && customdata) paribus.showVariable(customdata);
    else if (meta.changes) paribus.change(meta.changes[pointNumber]);
    else if (meta.variable !== undefined) moveTo(meta, customdata);
  };
})();
