// The one criterion for both dashboards: a new prediction and new curves have been painted.
// A site gives the selectors of its `prediction` and its `chart`, and how many `panels` must show neighbours.
window.stopwatch = {
  shown(site) {
    const chart = document.querySelector(site.chart);
    return {
      prediction: document.querySelector(site.prediction)?.outerHTML,
      curves: [...(chart?.querySelectorAll(".scatterlayer .js-line") ?? [])].map((path) => path.getAttribute("d")),
      panels: (chart?.data ?? []).filter((trace) => trace.name === "neighbours").length,
    };
  },

  // Checks once a frame. A task that a frame's callback posts runs after that frame is painted.
  until: (test) =>
    new Promise((resolve, reject) => {
      setTimeout(reject, 300_000, new Error(`Never happened: ${test}`));
      const check = () => (test() ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(check));
      requestAnimationFrame(check);
    }),

  drawn(site, before = { curves: [] }) {
    return this.until(() => {
      const { prediction, curves, panels } = this.shown(site);
      const moved = curves.some((curve, at) => curve !== before.curves[at]);
      return prediction && prediction !== before.prediction && moved && panels >= site.panels;
    });
  },

  // A new prediction, with no part of its card still waiting.
  answered(site, before) {
    return this.until(() => {
      const prediction = document.querySelector(site.prediction)?.outerHTML;
      return prediction !== before.prediction && !(site.waiting && document.querySelector(site.waiting));
    });
  },

  idle(site) {
    return this.until(() => ![...document.querySelectorAll(site.busy)].some((one) => one.checkVisibility()));
  },

  // Times the next press of Enter: the seconds until the answer's card, the curves, and all else are drawn.
  arm(site) {
    const before = this.shown(site);
    this.lap = new Promise((resolve) => addEventListener("keydown", resolve, { capture: true, once: true })).then(
      async ({ timeStamp }) => {
        const moments = await Promise.all([this.answered(site, before), this.drawn(site, before)]);
        return [...moments, await this.idle(site)].map((at) => (at - timeStamp) / 1000);
      },
    );
  },
};
