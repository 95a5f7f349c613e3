// Form fields. Each shows what the server last said, unless the user has changed it since.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const h = React.createElement;
  const MAX_LISTED = 40;

  // A field that loses focus to a press of the mouse waits for the release. An answer that came between
  // the two could move the button from under the pointer.
  let atRelease = null;
  function release() {
    const waiting = atRelease || [];
    atRelease = null;
    for (const finish of waiting) finish();
  }
  function press({ button, target }) {
    release();
    // A menu that opens keeps the release to itself.
    if (button === 0 && !target.closest?.("select")) atRelease = [];
  }
  addEventListener("mousedown", press, true);
  for (const type of ["mouseup", "dragend", "keydown"]) addEventListener(type, release, true);

  function useListener(type, listener) {
    React.useEffect(() => {
      addEventListener(type, listener);
      return () => removeEventListener(type, listener);
    });
  }

  function useValue(item) {
    const [draft, setDraft] = React.useState(null);
    const typing = React.useRef(false);
    const sent = React.useRef(null);
    const discard = () => {
      typing.current = false;
      setDraft(null);
    };
    React.useEffect(() => void (typing.current || discard()), [item]);
    // After Back or a reset the server may have nothing new to send, so the link decides.
    useListener("paribus:link", () => {
      const linked = new URLSearchParams(paribus.query()).getAll(item.key);
      if (!typing.current && JSON.stringify(linked) !== sent.current) discard();
    });
    useListener("popstate", discard);
    const commit = (value, gesture) => {
      const linked = value === item.default ? [] : [value].flat();
      typing.current = false;
      sent.current = JSON.stringify(linked);
      setDraft(value);
      paribus.change({ ...item.also, [item.key]: linked }, gesture);
    };
    const type = (value) => {
      typing.current = true;
      setDraft(value);
    };
    return { value: draft === null ? item.value : draft, commit, type, typing, discard };
  }

  function Text({ item, shared, refuse }) {
    const { value, commit, type, typing, discard } = useValue(item);
    const list = React.useId();
    const enter = (text) => {
      typing.current = false;
      if (text.trim() && text !== item.value) paribus.enter(item.entry, text).then(() => typing.current || discard(), refuse);
      else discard();
    };
    const finish = ({ target }) => typing.current && (item.entry ? enter : commit)(target.value);
    const input = h(item.kind === "paste" ? "textarea" : "input", {
      ...shared,
      value,
      placeholder: item.placeholder,
      readOnly: item.read_only,
      autoComplete: "off",
      spellCheck: false,
      list: item.suggestions && list,
      onChange(event) {
        type(event.target.value);
        refuse?.(null);
        if (item.kind === "paste" && event.nativeEvent.inputType === "insertFromPaste") finish(event);
      },
      onBlur: (event) => (atRelease ? atRelease.push(() => finish(event)) : finish(event)),
      onKeyDown(event) {
        if (event.key === "Escape") {
          discard();
          refuse?.(null);
        }
        if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
        event.preventDefault();
        if (item.entry) enter(event.target.value);
        else finish(event);
      },
    });
    const options = item.suggestions?.map((level) => h("option", { key: level, value: level }));
    return h(React.Fragment, null, input, options && h("datalist", { id: list }, options));
  }

  // Only the link of an earlier release brings a note with it.
  function Note({ item, shared }) {
    const key = "paribusNote " + item.about;
    const [, redraw] = React.useReducer((count) => count + 1, 0);
    const onChange = (event) => redraw((paribus.storage("sessionStorage")[key] = event.target.value));
    return h("textarea", { ...shared, value: paribus.storage("sessionStorage")[key] ?? item.value, maxLength: item.max, onChange });
  }

  function Select({ item, shared }) {
    const { value, commit, type, typing } = useValue(item);
    const isBrowsing = React.useRef(false);
    React.useEffect(() => {
      if (item.leads_to && !paribus.linkedCase().length) paribus.change(item.leads_to, "amendment");
    }, [item]);
    const finish = () => typing.current && commit(value);
    const handlers = {
      onChange: (event) => (isBrowsing.current ? type : commit)(event.target.value),
      onKeyDown(event) {
        isBrowsing.current = item.costly && !["Enter", " "].includes(event.key) && !event.altKey;
        if (event.key !== "Enter" || !typing.current) return;
        event.preventDefault();
        finish();
      },
      onMouseDown: () => (isBrowsing.current = false),
      onBlur() {
        isBrowsing.current = false;
        finish();
      },
    };
    const options = item.options.map(([option, label]) => h("option", { key: option, value: option }, label));
    return h("select", { ...shared, value, ...handlers }, options);
  }

  function Switch({ item, shared }) {
    const { value, commit } = useValue(item);
    const on = item.on || "1";
    const onChange = (event) => commit(event.target.checked ? on : item.default);
    return h("input", { ...shared, type: "checkbox", checked: value === on, onChange });
  }

  function Range({ item, shared }) {
    const { value, commit, type } = useValue(item);
    const pause = React.useRef();
    const onChange = ({ target }) => {
      type(target.value);
      clearTimeout(pause.current);
      pause.current = setTimeout(commit, 60, target.value, item.key);
    };
    const slider = h("input", { ...shared, type: "range", min: item.min, max: item.max, value, onChange });
    return h(React.Fragment, null, slider, h("span", { className: "amount", "aria-hidden": true }, value));
  }

  // Long lists show their first matches only, however many there are.
  function useSearch(all, text, placeholder) {
    const [search, setSearch] = React.useState("");
    const found = all.filter((one) => text(one).toLowerCase().includes(search.trim().toLowerCase()));
    const onChange = (event) => setSearch(event.target.value);
    const box = placeholder && h("input", { type: "search", value: search, placeholder, "aria-label": placeholder, onChange });
    // An edit or an error is never out of sight.
    const first = found.filter((one, place) => place < MAX_LISTED || one.was || one.error);
    const hidden = found.length - first.length;
    const remark = hidden > 0 ? `${hidden.toLocaleString("en")} more: search to find them` : "Nothing matches";
    const rest = placeholder && (hidden > 0 || !found.length) && h("p", { className: "small" }, remark);
    return { box, rest, shown: placeholder ? first : all };
  }

  function Checklist({ item }) {
    const { value, commit } = useValue(item);
    const options = item.options.map((one) => (Array.isArray(one) ? one : [one, one]));
    const many = item.options.length > 12;
    const { box, rest, shown } = useSearch(options, (pair) => pair.join(" "), many && `Search ${item.options.length} variables`);
    const boxes = shown.map(([name, label]) => {
      const checked = value.includes(name);
      const onChange = () => commit(checked ? value.filter((other) => other !== name) : [...value, name]);
      const disabled = !checked && value.length >= item.max;
      const input = h("input", { type: "checkbox", name: item.key, value: name, checked, disabled, onChange });
      return h("label", { key: name, title: label }, input, h("span", null, label));
    });
    const legend = h("legend", { className: item.titled ? "" : "unseen" }, item.label);
    return h("fieldset", null, legend, box, h("div", { className: many ? "ticks scrolls" : "ticks" }, boxes, rest));
  }

  const INPUTS = { text: Text, paste: Text, note: Note, select: Select, switch: Switch, range: Range };

  paribus.Input = ({ item, refuse, ...rest }) =>
    h(INPUTS[item.kind], { item, refuse, shared: { name: item.key, "aria-invalid": Boolean(item.error), ...rest } });

  function Field({ item }) {
    const id = React.useId();
    // Why the server refused an entry. That never reaches the link, so the field remembers it.
    const [refusal, refuse] = React.useState(null);
    React.useEffect(() => refuse(null), [item]);
    useListener("paribus:link", () => refuse(null));
    if (item.kind === "checklist") return h(Checklist, { item });
    const error = refusal?.message || item.error;
    const remark = error || (item.was && `was ${item.was}`) || item.hint;
    const remove = item.remove && { className: "step", "aria-label": `Unpin ${item.value}`, onClick: () => paribus.change(item.remove) };
    return h(
      "div",
      { className: `field ${item.kind} ${item.was ? "edited" : ""} ${item.typical ? "typical" : ""}` },
      h("label", { htmlFor: id, title: item.label }, item.label),
      h(paribus.Input, { item, id, refuse, "aria-invalid": Boolean(error), "aria-describedby": remark ? id + "remark" : undefined }),
      remove && h("button", remove, "×"),
      remark && h("p", { id: id + "remark", role: refusal ? "alert" : undefined, className: error ? "error" : item.was ? "was" : "hint" }, remark),
    );
  }

  paribus.Controls = ({ name, items, search }) => {
    const { box, rest, shown } = useSearch(items, (item) => `${item.label} ${item.key.replace(/^\w+\./, "")}`, search);
    const fields = shown.map((item) => h(Field, { key: item.key, item }));
    return h("div", { id: name + "-controls", className: "controls" }, box, h("div", { className: search ? "fields scrolls" : "fields" }, fields, rest));
  };
})();
