// The link holds the page's whole state. Controls change it, and the server paints what it describes.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const page = Math.random().toString(36).slice(2);
  const painted = {};
  let query = location.search.slice(1);
  let asked = 0;
  let width = 0;
  let lastGesture = { name: null, time: 0 };
  let watcher = null;

  paribus.query = () => query;
  paribus.url = (path) =>
    JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix + "_paribus/" + path;

  paribus.say = (text) => (document.getElementById("status").textContent = text);

  // A null removes a key, and {"set.*": false} removes all that start with "set.".
  // The steps of one gesture, such as dragging a slider, make a single entry in the history.
  paribus.change = (change, gesture) => {
    const link = new URLSearchParams(query);
    for (const [key, value] of Object.entries(change)) {
      for (const old of [...link.keys()]) {
        if (value === false ? old.startsWith(key.slice(0, -1)) : old === key) link.delete(old);
      }
      for (const one of value === null || value === false ? [] : [value].flat()) link.append(key, one);
    }
    if (link.toString() === query) return;
    const continues = gesture && gesture === lastGesture.name && Date.now() - lastGesture.time < 1000;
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

  function ask() {
    width = chartWidth();
    document.body.dataset.busy = "all";
    request();
  }

  function request() {
    dash_clientside.set_props("request", { data: { query, width, page, painted: { ...painted }, asked: ++asked } });
    clearTimeout(watcher);
    watcher = setTimeout(watch, 500, asked);
  }

  // Only long work gets this far.
  async function watch(number) {
    const text = await fetch(paribus.url("progress?page=" + page))
      .then((response) => (response.ok ? response.text() : Promise.reject()))
      .catch(() => null);
    if (number !== asked || !document.body.dataset.busy) return;
    const wasLost = document.body.classList.contains("lost");
    document.body.classList.toggle("lost", text === null);
    paribus.say(text === null ? "No answer from the server. Is it still running?" : text + "…");
    if (wasLost && text !== null) request();
    else watcher = setTimeout(watch, text === null ? 2000 : 400, number);
  }

  function receive(reply) {
    if (!reply) return ask();
    Object.assign(painted, reply.sent);
    if (reply.query !== query) return;
    const body = document.body;
    paribus.showTab(reply.tab);
    body.dataset.uploadLimit = reply.uploadLimit;
    for (const state of ["stale", "empty"]) body.classList.toggle(state, reply[state]);
    body.classList.remove("lost");
    const pending = Object.keys(reply.wanted).filter((name) => painted[name] !== reply.wanted[name]);
    for (const name of Object.keys(reply.wanted)) {
      const drafted = painted[name] === "";
      document.getElementById(name).classList.toggle("pending", pending.includes(name) && !drafted);
    }
    if (pending.length) {
      body.dataset.busy = "some";
      request();
    } else {
      delete body.dataset.busy;
      clearTimeout(watcher);
      paribus.say("");
      if (chartWidth() !== width) ask();
    }
  }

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
