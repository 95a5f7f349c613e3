// Buttons and gestures that belong to no one component: links, theme, downloads and dropped files.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const unstored = {};
  paribus.storage = (kind) => {
    try {
      return window[kind];
    } catch {
      return unstored; // A notebook's frame may be denied storage. This lasts until the next reload.
    }
  };
  const kept = paribus.storage("localStorage");
  root.dataset.theme = kept.paribusTheme || (prefersDark ? "dark" : "light");

  let fading;
  function tell(text, seconds) {
    paribus.say(text);
    clearTimeout(fading);
    fading = setTimeout(paribus.say, seconds * 1000, "");
  }

  async function post(path, body, headers) {
    const response = await fetch(paribus.url(path), { method: "POST", body, headers });
    if (!response.ok) throw new Error(await response.text());
    if (response.status === 202) return new Promise((resolve) => setTimeout(resolve, 250)).then(() => post(path, body, headers));
    return response;
  }

  async function download(path, name, link = currentLink()) {
    paribus.say("Preparing the download…");
    try {
      const content = await (await post(path, link.toString(), { Prefer: "respond-async" })).blob();
      const anchor = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
      anchor.click();
      setTimeout(URL.revokeObjectURL, 60000, anchor.href);
      paribus.say("");
    } catch (error) {
      tell(error.message, 10);
    }
  }

  const currentLink = () => new URLSearchParams(paribus.query());
  // As FRESH_CASE in components/view.py.
  const FRESH_CASE = { row: null, find: null, example: null, new: null, note: null, "new.*": false, "set.*": false };
  paribus.linkedCase = () => [...currentLink()].filter(([key]) => /^(row|find|example|new|new\..*)$/s.test(key));
  const showRow = (row, also) => paribus.change({ ...FRESH_CASE, row, ...also });

  // Has the server check a field's text, and makes the change that it stands for. Clicks wait for that.
  let entering = null;
  paribus.enter = (name, text) => {
    const { dataset } = document.body;
    const source = [...currentLink()].filter(([key]) => /^(data|target|id|read\..*)$/s.test(key));
    dataset.busy ||= "entry";
    const entered = post(`entry/${name}?${new URLSearchParams(source)}`, text)
      .then((response) => response.json())
      .then(({ change, remark }) => {
        if (entering !== mine) return;
        paribus.change(change);
        if (remark) whenPainted().then(() => tell(remark, 8));
      })
      .finally(() => {
        if (entering !== mine) return;
        entering = null;
        if (dataset.busy === "entry") delete dataset.busy;
      });
    const mine = (entering = entered.then(() => true, () => false));
    return entered;
  };

  const isBegun = (busy) => busy !== "all";
  async function whenPainted(isEnough = (busy) => !busy) {
    if (isEnough(document.body.dataset.busy)) return;
    await new Promise((resolve) => setTimeout(resolve, 50));
    return whenPainted(isEnough);
  }

  function showAnswer() {
    document.getElementById("prediction").focus({ preventScroll: true });
    document.getElementById("answer").scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  paribus.openRow = (row, also) => {
    showRow(row, { tab: null, ...also });
    showAnswer();
  };

  async function upload(file) {
    const limit = Number(document.body.dataset.uploadLimit);
    if (!file) return;
    if (file.size > limit) return tell(`${file.name} is larger than the limit of ${limit / 2 ** 20} MB.`, 10);
    paribus.say(`Sending ${file.name}…`);
    try {
      const response = await post("upload", file, { "X-File-Name": encodeURIComponent(file.name) });
      paribus.change({ "*": false, data: await response.json(), tab: "own" });
    } catch (error) {
      tell(error.message, 10);
    }
  }

  // These read the link rather than the page, which may not have been painted yet.
  const actions = {
    change: (change) => paribus.change(change),
    try(change) {
      paribus.change(change);
      showAnswer();
    },
    open: (row) => paribus.openRow(row),
    step({ rows, at, by }, button) {
      const linked = rows.map(String).indexOf(currentLink().get("row"));
      // The link may be about a row that was just found, whose place is not known yet.
      if (linked < 0 && document.body.dataset.busy === "all") return whenPainted(isBegun).then(() => button.click());
      const next = rows[(linked < 0 ? at : linked) + by];
      if (next !== undefined) showRow(next);
    },
    turn({ page, pages, by }) {
      const linked = Math.min(Number(currentLink().get("page") ?? 1) || page, pages);
      const next = Math.min(linked + by, pages);
      paribus.change({ page: next > 1 ? next : null });
    },
    new() {
      paribus.change({ ...FRESH_CASE, new: Math.random().toString(36).slice(2, 6) });
    },
    pin({ unnamed, most }) {
      const link = [...currentLink()];
      const named = paribus.linkedCase();
      const edits = link.filter(([key]) => key.startsWith("set."));
      const pinned = new URLSearchParams([...(named.length ? named : Object.entries(unnamed)), ...edits]).toString();
      const pins = new Map(link.filter(([key]) => key.startsWith("pin.")));
      const { classList, dataset } = document.body;
      if (classList.contains("stale") && !dataset.busy) return tell("Put the entry right first", 3);
      if ([...pins.values()].includes(pinned)) return tell("It is pinned already", 2);
      if (pins.size >= most) return tell(`There is room for ${most} pins. Remove one first.`, 4);
      let slot = 1;
      while (pins.has("pin." + slot)) slot++;
      paribus.change({ ["pin." + slot]: pinned, ["name." + slot]: null });
    },
    theme() {
      root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
      kept.paribusTheme = root.dataset.theme;
    },
    async copy() {
      const address = new URL(location.href);
      address.searchParams.delete("note");
      // Browsers give no clipboard to pages served over plain HTTP from another machine.
      try {
        await navigator.clipboard.writeText(address.href);
        tell("Link copied", 2);
      } catch {
        prompt("Copy this link:", address.href);
      }
    },
    image(card, button) {
      const plot = button.closest(".chart").querySelector(".js-plotly-plot");
      Plotly.downloadImage(plot, { format: "png", scale: 2, filename: "paribus-" + card });
    },
    numbers: (card) => download("numbers/" + card, `paribus-${card}.csv`),
    review: () => download("review", "review.toml"),
    async report() {
      await whenPainted(isBegun); // until then, the note on show may be another case's
      const link = currentLink();
      link.set("note", document.querySelector("#share [name=note]").value);
      download("report", "paribus-report.html", link);
    },
    upload() {
      const chooser = Object.assign(document.createElement("input"), { type: "file" });
      chooser.onchange = () => upload(chooser.files[0]);
      chooser.click();
    },
  };

  addEventListener("click", async (event) => {
    const report = document.getElementById("report");
    if (report && !report.contains(event.target)) report.open = false;
    const source = event.target.closest("[data-action]");
    if (!source) return;
    event.preventDefault();
    if (entering && !(await entering) && source.dataset.action === "pin") return;
    const given = JSON.parse(source.dataset.given);
    if (given !== null) actions[source.dataset.action](given, source);
  });

  addEventListener("keydown", (event) => {
    if (event.key === "Escape") document.getElementById("report").open = false;
  });

  // Without these the browser would leave the page to show the file.
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    if (Number(document.body.dataset.uploadLimit)) upload(event.dataTransfer.files[0]);
    else tell("Uploads are off while a model is being served.", 5);
  });
})();
