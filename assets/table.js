// One page of rows. Sorting, filtering and paging happen on the server.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const h = React.createElement;

  function Heading({ column, sort }) {
    const style = { scope: "col", className: (column.numeric ? "numeric" : "") + (column.unread ? " unread" : "") };
    const id = React.useId();
    const filter = React.useMemo(
      () => ({
        kind: "text",
        key: "filter:" + column.key,
        value: column.filter,
        default: "",
        error: column.error,
        placeholder: "filter",
        also: { page: null, ["where:" + column.key]: null },
      }),
      [column],
    );
    if (!column.key) return h("th", style, column.label);
    const direction = { [column.key]: "ascending", ["-" + column.key]: "descending" }[sort];
    // People look for the largest errors first, but for names from A.
    const largestFirst = direction ? direction === "ascending" : column.numeric;
    const onClick = () => paribus.change({ sort: (largestFirst ? "-" : "") + column.key, page: null });
    const arrow = h("span", { "aria-hidden": true }, { ascending: " ↑", descending: " ↓" }[direction]);
    return h(
      "th",
      { ...style, "aria-sort": direction },
      h("button", { onClick }, column.label, arrow),
      h(paribus.Input, { item: filter, "aria-label": `Filter ${column.label}`, "aria-describedby": column.error ? id : undefined, size: 1 }),
      column.error && h("p", { id, className: "error", role: "alert" }, column.error),
    );
  }

  function Row({ row, columns, sort }) {
    // The arrows then go on through the rows that the user was looking at.
    const order = sort && { order: sort !== "row" || columns.some((column) => column.filter) ? "rows" : null };
    const opens = row.position !== null;
    const cells = row.cells.map((cell, place) => {
      const item = cell.control;
      if (item) return h("td", { key: item.key }, h(paribus.Input, { item, "aria-label": item.label }));
      const { text, style } = typeof cell === "string" ? { text: cell, style: "" } : cell;
      const content = place === 0 && opens ? h("button", { className: "link", "aria-label": `Open row ${text}` }, text) : text;
      return h("td", { key: place, className: style + (columns[place].numeric ? " numeric" : "") }, content);
    });
    const onClick = opens ? () => getSelection().isCollapsed && paribus.openRow(row.position, order) : undefined;
    return h("tr", { className: (row.current ? "current" : "") + (opens ? " opens" : ""), onClick }, cells);
  }

  paribus.Table = ({ label, columns, rows, sort }) => {
    const region = React.useRef();
    // Other rows give the columns other widths, which must not push the one in use out of sight.
    React.useLayoutEffect(() => {
      const inUse = region.current.querySelector("th:focus-within")?.getBoundingClientRect();
      if (!inUse) return;
      const seen = region.current.getBoundingClientRect();
      region.current.scrollLeft += Math.max(inUse.right - seen.right, 0) + Math.min(inUse.left - seen.left, 0);
    }, [rows]);
    return h(
      "div",
      { ref: region, className: "table", role: "region", "aria-label": label, tabIndex: 0 },
      h(
        "table",
        null,
        h("thead", null, h("tr", null, columns.map((column, place) => h(Heading, { key: column.key || place, column, sort })))),
        h("tbody", null, rows.map((row, place) => h(Row, { key: place, row, columns, sort }))),
      ),
    );
  };
})();
