// The link holds the page's whole state. Controls change it, and the server paints what it describes.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const page = Math.random().toString(36).slice(2);
  const painted = {};
  // The cards that show an error which a second try might not have, and the servers that have answered.
  const failed = new Set();
  const servers = new Set();
  // The server answers within about a second, if only to say that it is working. Slow networks get longer.
  const REPLY_MS = 3000;
  let patience = REPLY_MS;
  let overdueAt = Infinity;
  let poller = null;
  const REST_MS = 1500;
  let isResting = false;
  let query = location.search.slice(1);
  let asked = 0;
  let width = 0;
  let lastGesture = { name: null, time: 0 };
  let watcher = null;
  const NOTICED_MS = 300;
  let fader = null;

  paribus.query = () => query;
  paribus.url = (path) =>
    JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix + "_paribus/" + path;

  paribus.say = (text) => (document.getElementById("status").textContent = text);

  // A null removes a key, and {"set.*": false} removes all that start with "set.".
  // The steps of one gesture, such as dragging a slider, make a single entry in the history. An "amendment" makes none.
  paribus.change = (change, gesture) => {
    const link = new URLSearchParams(query);
    for (const [key, value] of Object.entries(change)) {
      for (const old of [...link.keys()]) {
        if (value === false ? old.startsWith(key.slice(0, -1)) : old === key) link.delete(old);
      }
      for (const one of value === null || value === false ? [] : [value].flat()) link.append(key, one);
    }
    if (link.toString() === query) return;
    const continues = gesture === "amendment" || (gesture && gesture === lastGesture.name && Date.now() - lastGesture.time < 1000);
    lastGesture = { name: gesture, time: Date.now() };
    query = link.toString();
    history[continues ? "replaceState" : "pushState"](null, "", location.pathname + (query && "?" + query));
    ask();
  };

  paribus.showTab = (tab) => {
    document.body.dataset.tab = tab;
    for (const view of document.querySelectorAll(".view")) view.classList.toggle("current", view.dataset.tab === tab);
  };

  function chartWidth() {
    const room = (document.querySelector("main").clientWidth || innerWidth) - 44;
    return Math.floor(room / 20) * 20;
  }

  // A delay in CSS would not do: a transition repaints all charts when it is set, and again when it is dropped.
  function beginWait() {
    const { classList } = document.body;
    classList.remove("waited");
    clearTimeout(fader);
    fader = setTimeout(() => classList.add("waited"), NOTICED_MS);
  }

  function ask() {
    dispatchEvent(new Event("paribus:link"));
    width = chartWidth();
    if (document.body.dataset.busy !== "all") beginWait();
    document.body.dataset.busy = "all";
    for (const name of failed) delete painted[name];
    failed.clear();
    request();
    watchIn(500);
  }

  function request() {
    clearTimeout(poller);
    isResting = false;
    overdueAt = performance.now() + patience;
    dash_clientside.set_props("request", { data: { query, width, page, painted: { ...painted }, polls: true, asked: ++asked } });
  }

  function poll() {
    clearTimeout(poller);
    poller = setTimeout(request, 200);
  }

  function watchIn(milliseconds) {
    clearTimeout(watcher);
    watcher = setTimeout(watch, milliseconds);
  }

  async function fetchProgress() {
    try {
      const response = await fetch(paribus.url("progress?page=" + page), { signal: AbortSignal.timeout(10000) });
      if (response.ok) return { text: (await response.text()) + "…" };
      // Paribus gives its reasons as plain text. A proxy's error page is HTML.
      if (response.headers.get("Content-Type")?.startsWith("text/plain")) return { text: await response.text(), lost: true };
    } catch {
      // The server can't be reached.
    }
    return { text: "No answer from the server. Is it still running?", lost: true };
  }

  // Shows the progress of long work, and repeats a request that was lost. Dash reports no failed request.
  async function watch() {
    const timer = watcher;
    const { text, lost = false } = await fetchProgress();
    if (timer !== watcher || !document.body.dataset.busy) return;
    const wasLost = document.body.classList.contains("lost");
    document.body.classList.toggle("lost", lost);
    const isOverdue = !lost && !wasLost && performance.now() > overdueAt;
    if (isOverdue) patience = Math.min(2 * patience, 60000);
    if (isOverdue || (wasLost && !lost)) request();
    const keepsFailing = !lost && patience > 2 * REPLY_MS;
    paribus.say(keepsFailing ? "The answer hasn't arrived. Trying again; if this goes on, reload the page." : text);
    watchIn(lost ? 2000 : 400);
  }

  function remember(reply) {
    // A restarted server may have another model or other options, so nothing that is shown can be trusted.
    if (!servers.has(reply.server)) for (const name of Object.keys(painted)) painted[name] = null;
    servers.add(reply.server);
    Object.assign(painted, reply.sent);
    for (const name of reply.failed) failed.add(name);
  }

  function receive(reply) {
    if (!reply) return ask();
    if (!reply.working) remember(reply);
    if (reply.query !== query) return;
    patience = REPLY_MS;
    overdueAt = Infinity;
    if (reply.working) return poll();
    const body = document.body;
    paribus.showTab(reply.tab);
    body.dataset.uploadLimit = reply.uploadLimit;
    for (const state of ["stale", "empty"]) body.classList.toggle(state, reply[state]);
    body.classList.remove("lost");
    const pending = Object.keys(reply.wanted).filter((name) => painted[name] !== reply.wanted[name]);
    for (const name of Object.keys(reply.wanted)) {
      const drafted = painted[name] === "";
      const { classList } = document.getElementById(name);
      classList.toggle("pending", pending.includes(name) && !drafted);
      // A card that was empty last time gets no placeholder, which would resize the charts beside it.
      classList.toggle("unpainted", !(name in painted));
    }
    if (!pending.length) {
      delete body.dataset.busy;
      clearTimeout(watcher);
      paribus.say("");
      if (chartWidth() !== width) ask();
      return;
    }
    body.dataset.busy = "some";
    if (!Object.keys(reply.sent).length) return poll();
    if (reply.canWait && !pending.some(isInSight)) return requestAtRest();
    watchIn(500);
    if (pending.some(isInSight)) return request();
    requestWhenDrawn();
  }

  // Cards out of sight would take the processor from the charts in sight.
  function requestWhenDrawn() {
    clearTimeout(poller);
    poller = setTimeout(() => (paribus.isDrawing() && !document.hidden ? requestWhenDrawn() : request()), 15);
  }

  function isInSight(name) {
    const { top, bottom } = document.getElementById(name).getBoundingClientRect();
    return top < innerHeight && bottom > 0;
  }

  // A crowded server is spared the cards out of sight until the user pauses or scrolls.
  function requestAtRest() {
    clearTimeout(poller);
    poller = setTimeout(request, REST_MS);
    isResting = true;
    paribus.say("");
    watchIn(REST_MS + 500);
  }

  addEventListener("scroll", () => isResting && request(), { passive: true });

  // Enter tries again after an error, even though the link is unchanged.
  addEventListener("keydown", (event) => {
    const { classList, dataset } = document.body;
    const hasError = failed.size || classList.contains("stale") || classList.contains("empty");
    if (event.key === "Enter" && !event.target.matches("textarea, summary, a") && hasError && !dataset.busy) ask();
  });

  addEventListener("popstate", () => {
    if (location.search.slice(1) === query) return;
    query = location.search.slice(1);
    ask();
  });

  let resizing;
  addEventListener("resize", () => {
    clearTimeout(resizing);
    resizing = setTimeout(() => asked && chartWidth() !== width && ask(), 150);
  });

  window.dash_clientside = Object.assign(window.dash_clientside || {}, { paribus: { receive } });
})();
