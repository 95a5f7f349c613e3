// Moves a profile's dot by pointer or by key. The headline follows from the curve, and the server is asked on release.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const SLOP = 4; // pixels that a click may move
  const KEY_PAUSE_MS = 250;
  const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };
  let moving = null; // the panel whose dot the headline follows, and the stop that the link has
  let press = null;
  let pause = null;

  paribus.isMoving = (panel) => moving?.panel === panel;

  // React owns this text node, so it is changed rather than replaced.
  function headline(text) {
    const figure = document.querySelector("#prediction .figure");
    const wanted = text ?? figure?.dataset.text;
    if (figure && figure.firstChild.nodeValue !== wanted) figure.firstChild.nodeValue = wanted;
  }

  // An answer to an earlier move may arrive at any time, so this runs on every frame until the last one does.
  function follow(move) {
    if (move !== moving) return;
    const { dragging, busy } = document.body.dataset;
    if (!dragging && busy !== "all") return finish();
    headline(move.panel.prediction);
    requestAnimationFrame(() => follow(move));
  }

  function finish() {
    moving.panel.element.classList.remove("moving");
    moving = null;
    headline(null);
  }

  function move(panel, stop, by) {
    if (moving && moving.panel !== panel) {
      release();
      finish();
    }
    document.body.dataset.dragging = by;
    const isNew = !moving;
    if (isNew) moving = { panel, sent: panel.stop };
    if (stop !== panel.stop) panel.moveTo(stop);
    panel.element.classList.add("moving");
    if (isNew) follow(moving);
    else headline(panel.prediction);
  }

  function release() {
    const by = document.body.dataset.dragging;
    clearTimeout(pause);
    delete document.body.dataset.dragging;
    if (!by || moving.panel.stop.value === moving.sent.value) return;
    const key = "set." + moving.panel.variable;
    moving.sent = moving.panel.stop;
    paribus.change({ [key]: moving.sent.value }, by === "keys" ? key : undefined);
  }

  function cancel() {
    const { panel, sent } = moving ?? {};
    if (document.body.dataset.dragging) panel.moveTo(panel.stops.find((stop) => stop.value === sent.value) ?? panel.home);
    press = null;
    release();
  }

  // The panel whose dot or main curve is under the pointer.
  function panelAt(event) {
    const frame = event.target.closest?.(".chart .frame");
    const subplot = frame && event.target.closest(".nsewdrag")?.dataset.subplot;
    const panel = subplot && paribus.panelsIn(frame).find((one) => one.subplot === subplot);
    if (!panel?.isDraggable) return null;
    const box = panel.element.getBoundingClientRect();
    const fromDot = Math.hypot(event.clientX - box.left - panel.stop.x, event.clientY - box.top - panel.stop.y);
    const isOnDot = fromDot <= (event.pointerType === "touch" ? 24 : 10);
    return isOnDot || paribus.curveAt(event)?.trace.legendrank === 0 ? panel : null;
  }

  const listeners = {
    pointerdown(event) {
      if (!event.isPrimary || event.button) return cancel();
      const panel = panelAt(event);
      press = panel && { panel, x: event.clientX, target: event.target, isDrag: false };
      if (!press) return;
      paribus.claimPress();
      // Plotly would cover the page to follow the mouse itself.
      event.preventDefault();
    },
    pointermove(event) {
      if (!press) {
        if (event.target.matches?.(".chart .nsewdrag")) event.target.classList.toggle("grabs", Boolean(panelAt(event)));
        return;
      }
      if (!press.isDrag && Math.abs(event.clientX - press.x) <= SLOP) return;
      if (!press.isDrag) {
        press.isDrag = true;
        press.target.setPointerCapture(event.pointerId); // the release counts even outside a notebook's frame
        paribus.claimPress({ clicks: false });
        Plotly.Fx.unhover(press.target.closest(".js-plotly-plot"));
        press.panel.handle.focus({ preventScroll: true, focusVisible: false });
      }
      const { panel } = press;
      move(panel, panel.nearest(event.clientX - panel.element.getBoundingClientRect().left), "pointer");
    },
    pointerup() {
      if (press?.isDrag) release();
      press = null;
    },
    // The browser has taken the touch for scrolling.
    pointercancel: () => press && cancel(),
    keydown(event) {
      if (event.key === "Escape") return cancel();
      const step = STEPS[event.key];
      if (!step || press || event.altKey || event.ctrlKey || event.metaKey || !event.target.matches(".panel .handle")) return;
      event.preventDefault();
      clearTimeout(pause);
      const panel = paribus.panelOf(event.target);
      const place = Math.min(Math.max(panel.stops.indexOf(panel.stop) + step, 0), panel.stops.length - 1);
      move(panel, panel.stops[place], "keys");
    },
    keyup() {
      clearTimeout(pause);
      if (document.body.dataset.dragging === "keys") pause = setTimeout(release, KEY_PAUSE_MS);
    },
    focusout: () => document.body.dataset.dragging === "keys" && release(),
  };
  for (const [type, listener] of Object.entries(listeners)) addEventListener(type, listener, { capture: true });
})();
