// Form fields. Each shows what the server last said, unless the user has changed it since.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const h = React.createElement;
  const MAX_LISTED = 40;

  function useValue(item) {
    const [draft, setDraft] = React.useState(null);
    const typing = React.useRef(false);
    React.useEffect(() => void (typing.current || setDraft(null)), [item]);
    const commit = (value, gesture) => {
      typing.current = false;
      setDraft(value);
      paribus.change({ ...item.also, [item.key]: value === item.default ? null : value }, gesture);
    };
    const type = (value) => {
      typing.current = true;
      setDraft(value);
    };
    return { value: draft === null ? item.value : draft, commit, type, typing };
  }

  function Text({ item, shared }) {
    const { value, commit, type, typing } = useValue(item);
    const list = React.useId();
    const finish = () => typing.current && commit(value);
    const isNote = item.kind === "note";
    const input = h(isNote ? "textarea" : "input", {
      ...shared,
      value,
      placeholder: item.placeholder,
      maxLength: item.max,
      autoComplete: "off",
      spellCheck: isNote,
      list: item.suggestions && list,
      onChange: (event) => type(event.target.value),
      onBlur: finish,
      onKeyDown: (event) => event.key === "Enter" && !isNote && finish(),
    });
    const options = item.suggestions?.map((level) => h("option", { key: level, value: level }));
    return h(React.Fragment, null, input, options && h("datalist", { id: list }, options));
  }

  function Select({ item, shared }) {
    const { value, commit } = useValue(item);
    const options = item.options.map(([option, label]) => h("option", { key: option, value: option }, label));
    return h("select", { ...shared, value, onChange: (event) => commit(event.target.value) }, options);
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
    const hidden = found.length - MAX_LISTED;
    const remark = hidden > 0 ? `${hidden.toLocaleString("en")} more: search to find them` : "Nothing matches";
    const rest = placeholder && (hidden > 0 || !found.length) && h("p", { className: "small" }, remark);
    return { box, rest, shown: placeholder ? found.slice(0, MAX_LISTED) : all };
  }

  function Checklist({ item }) {
    const { value, commit } = useValue(item);
    const many = item.options.length > 12;
    const { box, rest, shown } = useSearch(item.options, String, many && `Search ${item.options.length} variables`);
    const boxes = shown.map((name) => {
      const checked = value.includes(name);
      const onChange = () => commit(checked ? value.filter((other) => other !== name) : [...value, name]);
      const disabled = !checked && value.length >= item.max;
      const input = h("input", { type: "checkbox", name: item.key, value: name, checked, disabled, onChange });
      return h("label", { key: name, title: name }, input, h("span", null, name));
    });
    const legend = h("legend", { className: item.titled ? "" : "unseen" }, item.label);
    return h("fieldset", null, legend, box, h("div", { className: many ? "ticks scrolls" : "ticks" }, boxes, rest));
  }

  const INPUTS = { text: Text, note: Text, select: Select, switch: Switch, range: Range };

  paribus.Input = ({ item, ...rest }) =>
    h(INPUTS[item.kind], { item, shared: { name: item.key, "aria-invalid": Boolean(item.error), ...rest } });

  function Field({ item }) {
    const id = React.useId();
    if (item.kind === "checklist") return h(Checklist, { item });
    const remark = item.error || (item.was && `was ${item.was}`) || item.hint;
    const remove = item.remove && { className: "step", "aria-label": `Unpin ${item.value}`, onClick: () => paribus.change(item.remove) };
    return h(
      "div",
      { className: `field ${item.kind} ${item.was ? "edited" : ""}` },
      h("label", { htmlFor: id, title: item.label }, item.label),
      h(paribus.Input, { item, id, "aria-describedby": remark ? id + "remark" : undefined }),
      remove && h("button", remove, "×"),
      remark && h("p", { id: id + "remark", className: item.error ? "error" : item.was ? "was" : "hint" }, remark),
    );
  }

  paribus.Controls = ({ name, items, search }) => {
    const { box, rest, shown } = useSearch(items, (item) => item.label, search);
    const fields = shown.map((item) => h(Field, { key: item.key, item }));
    return h("div", { id: name + "-controls", className: "controls" }, box, h("div", { className: search ? "fields scrolls" : "fields" }, fields, rest));
  };
})();
