// Sorts and filters the table of skills.
function enliven(table) {
  const FIRST_ROWS = 25;
  const headers = [...table.tHead.rows[0].cells];
  const worstFirst = [...table.tBodies[0].rows];
  const fields = [...byId("filters").querySelectorAll("input, select")];
  const folds = [...document.querySelectorAll("details[id]")];
  const fold = (text) => text.normalize("NFKC").toLowerCase();
  const names = new Intl.Collator(document.documentElement.lang, { numeric: true });
  let rows = worstFirst;

  function remember() {
    choice.fields = Object.fromEntries(fields.map((field) => [field.id, field.value]));
    choice.open = folds.filter((each) => each.open).map((each) => each.id);
    history.replaceState(choice, "");
  }

  function filter() {
    const words = fold(byId("by-name").value).split(/\s+/);
    const state = byId("by-state").value;
    const place = byId("by-place")?.value;
    const limit = choice.all ? Infinity : FIRST_ROWS;
    let matches = 0;
    for (const row of rows) {
      const name = fold(`${row.cells[0].dataset.key} ${row.dataset.declared}`);
      const wanted =
        words.every((word) => name.includes(word)) &&
        (!state || row.dataset.states.split(" ").includes(state)) &&
        (!place || row.dataset.place === place);
      row.hidden = !wanted || ++matches > limit;
    }
    const shown = Math.min(matches, limit);
    const counter = byId("shown");
    counter.textContent = shown < rows.length ? counter.dataset.form.replace("#", shown) : shown;
    byId("no-match").hidden = matches > 0;
    byId("reset").hidden = !choice.column && !fields.some((field) => field.value);
    byId("show-all").hidden = matches <= limit;
    remember();
  }

  // Without a column, the worst skills come first.
  function sort(column, order) {
    const index = headers.findIndex((header) => header.dataset.column === column);
    Object.assign(choice, { column: index < 0 ? null : column, order });
    const sign = order === "ascending" ? 1 : -1;
    for (const each of headers) each.removeAttribute("aria-sort");
    headers[index]?.setAttribute("aria-sort", order);
    rows = [...worstFirst].sort((...pair) => {
      const [a, b] = pair.map((row) => row.cells[index]?.dataset.key);
      // What was not measured is neither high nor low, so it comes last both ways.
      if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
      return sign * (index ? a - b : names.compare(a, b));
    });
    table.tBodies[0].append(...rows);
  }

  for (const header of headers) {
    const flipped = { ascending: "descending", descending: "ascending" };
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.addEventListener("click", () => {
      sort(header.dataset.column, flipped[header.getAttribute("aria-sort")] ?? header.dataset.first);
      filter();
    });
    header.append(button);
  }
  for (const link of document.querySelectorAll("[data-filter]")) {
    link.addEventListener("click", () => {
      for (const field of fields) field.value = "";
      byId("by-state").value = link.dataset.filter;
      choice.all = true;
      sort(link.dataset.sort, "descending");
      filter();
    });
  }
  byId("show-all").addEventListener("click", () => {
    choice.all = true;
    filter();
    // The button is gone, so the focus moves to the first row that it brought.
    rows.filter((row) => !row.hidden)[FIRST_ROWS].querySelector("a").focus();
  });
  byId("reset").addEventListener("click", () => {
    for (const field of fields) field.value = "";
    sort(null);
    filter();
    byId("by-name").focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || fields.includes(event.target)) return;
    event.preventDefault();
    byId("skills").scrollIntoView();
    byId("by-name").focus();
  });
  byId("filters").addEventListener("input", filter);
  // A link within the page starts a history entry of its own.
  addEventListener("hashchange", remember);
  for (const each of folds) {
    each.open = choice.open.includes(each.id);
    each.addEventListener("toggle", remember);
  }
  for (const field of fields) {
    field.value = choice.fields[field.id] ?? "";
    // The page may have been drawn again without that option.
    if (field.selectedIndex < 0) field.selectedIndex = 0;
  }
  byId("filters").hidden = byId("find").hidden = false;
  table.classList.add("sortable");
  sort(choice.column, choice.order);
  filter();
}

if (byId("skill-table")) enliven(byId("skill-table"));
