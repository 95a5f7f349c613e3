// An element over each profile panel: a place to scroll to, and a slider on the dot for the keyboard.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const states = new WeakMap();

  // The first line of a hover, without its escapes. A textarea reads no tags.
  const decoder = document.createElement("textarea");
  const asText = (markup) => Object.assign(decoder, { innerHTML: markup.split("<br>")[0] }).value;

  // The values at which the main curve is known, from left to right. Its traces are first in the legend.
  function stopsOf(traces, xaxis, yaxis) {
    const stops = new Map();
    for (const trace of traces) {
      if (trace.type !== "scatter" || !trace.meta) continue;
      trace.customdata.forEach((value, at) => {
        const place = { x: xaxis.d2p(trace.x[at]), y: yaxis.d2p(trace.y[at]) };
        stops.set(value, { value, ...place, valueMarkup: trace.text[at], predictionMarkup: trace.hovertext[at] });
      });
    }
    return [...stops.values()].sort((a, b) => a.x - b.x);
  }

  class Panel {
    constructor(variable) {
      this.variable = variable;
      this.element = Object.assign(document.createElement("div"), { className: "panel" });
      this.element.dataset.variable = variable;
      this.handle = Object.assign(document.createElement("div"), { className: "handle", role: "slider", tabIndex: 0 });
      this.bubble = Object.assign(document.createElement("div"), { className: "bubble", ariaHidden: true });
      this.element.append(this.handle, this.bubble);
      states.set(this.element, this);
    }

    fit(plot, subplot, label, isDraggable) {
      const { xaxis, yaxis } = plot._fullLayout._plots[subplot];
      const box = { left: xaxis._offset, top: yaxis._offset, width: xaxis._length, height: yaxis._length };
      for (const [side, pixels] of Object.entries(box)) this.element.style[side] = pixels + "px";
      const traces = plot._fullData.filter((trace) => trace.xaxis + trace.yaxis === subplot && trace.legendrank === 0);
      const dot = traces.at(-1);
      const moved = this.element.classList.contains("moved") && paribus.isMoving(this) ? this.stop : null;
      Object.assign(this, { subplot, label, isDraggable, stops: stopsOf(traces, xaxis, yaxis) });
      this.dot?.style.removeProperty("visibility");
      this.dot = plot.querySelector(`.trace${dot.uid} .points`);
      this.home = this.nearest(xaxis.d2p(dot.x[0]));
      this.handle.hidden = !isDraggable;
      Object.assign(this.handle, { ariaLabel: label, ariaValueMin: 0, ariaValueMax: this.stops.length - 1 });
      this.moveTo(moved ? (this.stops.find((stop) => stop.value === moved.value) ?? this.nearest(moved.x)) : this.home);
    }

    nearest(x) {
      return this.stops.reduce((best, stop) => (Math.abs(stop.x - x) < Math.abs(best.x - x) ? stop : best));
    }

    // Moves the handle in place of the plot's own dot, since a redraw would take many frames.
    moveTo(stop) {
      this.stop = stop;
      this.prediction = asText(stop.predictionMarkup);
      const text = `${this.prediction} at ${this.label} = ${asText(stop.valueMarkup)}`;
      Object.assign(this.handle, { ariaValueNow: this.stops.indexOf(stop), ariaValueText: text });
      this.bubble.textContent = text;
      this.handle.style.translate = `${stop.x}px ${stop.y}px`;
      this.element.classList.toggle("moved", stop !== this.home);
      this.dot?.style.setProperty("visibility", stop === this.home ? "" : "hidden");
    }
  }

  paribus.panelOf = (element) => states.get(element.closest(".panel"));
  paribus.panelsIn = (element) => [...element.querySelectorAll(".panel")].map(paribus.panelOf);

  // A variable keeps its element through redraws, and so its slider keeps the focus.
  paribus.markPanels = (plot, layer) => {
    const { panels = [], draggable } = plot.layout.meta ?? {};
    const old = new Map(paribus.panelsIn(layer).map((panel) => [panel.variable, panel]));
    const focused = layer.contains(document.activeElement) ? document.activeElement : null;
    const elements = panels.map(({ variable, label }, place) => {
      const panel = old.get(variable) ?? new Panel(variable);
      panel.fit(plot, place ? `x${place + 1}y${place + 1}` : "xy", label, draggable);
      return panel.element;
    });
    if (elements.length === old.size && elements.every((element, place) => element === layer.children[place])) return;
    layer.replaceChildren(...elements);
    focused?.focus({ preventScroll: true });
  };
})();
