// A Plotly figure, drawn once per change, with its downloads.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const h = React.createElement;
  const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, scrollZoom: false };

  // Fetched beside the first answer, so that neither waits for the other.
  const plotlyLoaded = new Promise((resolve) =>
    addEventListener("DOMContentLoaded", () =>
      document.head.append(Object.assign(document.createElement("script"), { src: paribus.url("plotly.js"), onload: resolve })),
    ),
  );

  // A trace's meta says whether its points are rows to open or values to move to.
  function follow({ points: [point] }) {
    const meta = point.data.meta || {};
    if (meta.rows) paribus.openRow(point.customdata);
    else if (meta.variable !== undefined) paribus.change({ ["set." + meta.variable]: point.customdata });
  }

  paribus.Chart = ({ id, name, label, figure }) => {
    const frame = React.useRef();
    const plot = React.useRef();
    const [width, setWidth] = React.useState(0);

    React.useEffect(() => {
      const element = plot.current;
      const observer = new ResizeObserver(([{ contentRect }]) => contentRect.width && setWidth(Math.floor(contentRect.width)));
      observer.observe(frame.current);
      return () => {
        observer.disconnect();
        window.Plotly?.purge(element);
      };
    }, []);

    React.useEffect(() => {
      const element = plot.current;
      let current = width > 0;
      element.dataset.drawing = "";
      plotlyLoaded.then(async () => {
        if (!current) return;
        const isNew = !element.on;
        await Plotly.react(element, figure.data, { ...figure.layout, width }, CONFIG);
        if (isNew) element.on("plotly_click", follow);
        if (current) delete element.dataset.drawing;
      });
      return () => (current = false);
    }, [figure, width]);

    const filename = "paribus-" + name;
    const image = () => Plotly.downloadImage(plot.current, { format: "png", scale: 2, filename });
    const numbers = () => paribus.download("numbers/" + name, filename + ".csv");
    const tool = (text, what, onClick) =>
      h("button", { className: "quiet", onClick, "aria-label": `${text}: download ${what} of ${label}`, title: `Download ${what}` }, text);
    return h(
      "div",
      { id, className: "chart", ref: frame },
      h("div", { className: "tools" }, tool("PNG", "the image", image), tool("CSV", "the numbers", numbers)),
      h("div", { role: "img", "aria-label": `Chart: ${label}`, style: { height: figure.layout.height } }, h("div", { ref: plot })),
    );
  };
})();
