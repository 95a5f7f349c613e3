// Leads to a card or to a variable's panel, from any tab.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const GLOW = [{ boxShadow: "0 0 0 3px var(--accent)" }, { boxShadow: "0 0 0 3px var(--accent)", offset: 0.6 }, {}];
  let gestures = 0;
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => gestures++, { capture: true, passive: true });

  // Waits until the card and those above it have their final size. False if the user has moved on meanwhile.
  async function isReady(card) {
    const start = gestures;
    const cards = [...card.parentElement.children];
    const above = cards.slice(0, cards.indexOf(card) + 1);
    const isWaiting = () => document.body.dataset.busy === "all" || above.some((one) => one.matches(".pending"));
    do await new Promise(requestAnimationFrame);
    while (gestures === start && (isWaiting() || paribus.isDrawing()));
    return gestures === start;
  }

  function scrollTo(element) {
    const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth";
    element.scrollIntoView({ block: element.offsetHeight < innerHeight ? "center" : "start", behavior });
  }

  function open(id, change) {
    paribus.change({ tab: null, ...change });
    paribus.showTab("prediction");
    const card = document.getElementById(id);
    card.focus({ preventScroll: true });
    return card;
  }

  function pointAt(element) {
    scrollTo(element);
    element.animate(GLOW, 2200);
  }

  async function showEvidence(id) {
    // The profiles are evidence only with the neighbours' curves.
    const card = open(id, id === "profiles" ? { alone: null } : {});
    scrollTo(card);
    if (await isReady(card)) pointAt(card);
  }

  // Adds the panel if it isn't shown.
  paribus.showVariable = async (variable) => {
    const card = open("profiles");
    const find = () => paribus.panelsIn(card).find((panel) => panel.variable === variable);
    if (!(await isReady(card))) return;
    if (!find()) {
      const shown = paribus.panelsIn(card).map((panel) => panel.variable);
      const most = card.querySelector(".js-plotly-plot")?.layout.meta.maxPanels ?? 1;
      paribus.change({ var: [...shown.slice(0, most - 1), variable] });
      if (!(await isReady(card))) return;
    }
    // Without a panel, the card says why there is none.
    pointAt(find()?.element ?? card);
    find()?.handle.focus({ preventScroll: true });
  };

  function onClick(event) {
    const source = event.target.closest?.("[data-check], [data-panel]");
    if (!source) return;
    event.preventDefault();
    event.stopPropagation();
    if (source.dataset.check) showEvidence(source.getAttribute("href").slice(1));
    else paribus.showVariable(source.dataset.panel);
  }
  addEventListener("click", onClick, { capture: true });
})();
