// Draws a figure, once for each change. dcc.Graph would draw it again whenever its height changed.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const h = React.createElement;
  const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, scrollZoom: false, showAxisDragHandles: false };
  // The class by which dcc.Graph says that it has yet to draw.
  const PENDING = "dash-graph--pending";

  // The page may have loaded it already. A request that is lost is made again.
  function loadPlotly(done) {
    if (window.Plotly) return done();
    const src = paribus.url("../_dash-component-suites/plotly/package_data/plotly.min.js");
    const onerror = () => setTimeout(loadPlotly, 2000, done);
    document.head.append(Object.assign(document.createElement("script"), { src, onload: done, onerror }));
  }
  const plotly = new Promise((done) => addEventListener("load", () => loadPlotly(done)));

  const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  // Keeps an element's plot in step with the latest figure and with the element's width.
  function painter(frame) {
    const plot = frame.querySelector("[role=img] > div");
    let figure = null;
    let drawn = {};
    let turn = 0;

    async function draw() {
      const mine = ++turn;
      frame.classList.add(PENDING);
      await plotly;
      // The text of an answer shows before its charts, and nothing moves under a pointer that is dragging.
      do await afterPaint();
      while (mine === turn && document.body.dataset.dragging === "pointer");
      if (mine !== turn) return;
      const width = frame.clientWidth;
      if (width && (figure !== drawn.figure || width !== drawn.width)) {
        const isFirst = !drawn.figure;
        drawn = { figure, width };
        const { data, layout } = paribus.unpack(figure);
        await Plotly.react(plot, data, { ...layout, width }, CONFIG);
        if (isFirst) plot.on("plotly_click", paribus.follow);
        paribus.markPanels(plot, frame.querySelector(".panels"));
      }
      if (mine === turn) frame.classList.remove(PENDING);
    }

    const observer = new ResizeObserver(() => frame.clientWidth && frame.clientWidth !== drawn.width && draw());
    observer.observe(frame);
    return {
      show(next) {
        figure = next;
        draw();
      },
      stop() {
        turn++;
        observer.disconnect();
        if (drawn.figure) Plotly.purge(plot);
      },
    };
  }

  paribus.isDrawing = () => Boolean(document.querySelector("." + PENDING));

  paribus.Plot = ({ label, figure }) => {
    const frame = React.useRef();
    const current = React.useRef();
    React.useLayoutEffect(() => (current.current = painter(frame.current)).stop, []);
    React.useLayoutEffect(() => current.current.show(figure), [figure]);
    return h(
      "div",
      { className: "frame", ref: frame },
      h("div", { role: "img", "aria-label": label, style: { height: figure.layout.height } }, h("div")),
      h("div", { className: "panels" }),
    );
  };
})();
