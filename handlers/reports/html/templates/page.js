"use strict";
// Every page reads well without this. It adds copying, sorting and filtering.
const byId = (id) => document.getElementById(id);

for (const button of document.querySelectorAll(".copy")) {
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    const code = button.previousElementSibling;
    let outcome = document.body.dataset.copied;
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      getSelection().selectAllChildren(code);
      outcome = document.body.dataset.selected;
    }
    button.textContent = byId("spoken").textContent = outcome;
    setTimeout(() => {
      button.textContent = label;
      byId("spoken").textContent = "";
    }, 2000);
  });
}

function enliven(table) {
  const FIRST_ROWS = 25;
  const headers = [...table.tHead.rows[0].cells];
  const worstFirst = [...table.tBodies[0].rows];
  const fold = (text) => text.normalize("NFKC").toLowerCase();
  const names = new Intl.Collator(document.documentElement.lang, { numeric: true });
  let rows = worstFirst;
  let limit = FIRST_ROWS;

  function filter() {
    const words = fold(byId("by-name").value).split(/\s+/);
    const state = byId("by-state").value;
    const home = byId("by-home")?.value;
    let matches = 0;
    for (const row of rows) {
      const name = fold(row.cells[0].dataset.key);
      const wanted =
        words.every((word) => name.includes(word)) &&
        (!state || row.dataset.states.split(" ").includes(state)) &&
        (!home || row.dataset.home === home);
      row.hidden = !wanted || ++matches > limit;
    }
    const shown = Math.min(matches, limit);
    const counter = byId("shown");
    counter.textContent = shown < rows.length ? counter.dataset.form.replace("#", shown) : shown;
    byId("no-match").hidden = matches > 0;
    byId("show-all").hidden = matches <= limit;
  }

  function sort(header, column) {
    const flipped = { ascending: "descending", descending: "ascending" };
    const order = flipped[header.getAttribute("aria-sort")] ?? header.dataset.first ?? "ascending";
    const sign = order === "ascending" ? 1 : -1;
    for (const each of headers) each.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", order);
    rows = [...worstFirst].sort((...pair) => {
      const [a, b] = pair.map((row) => row.cells[column].dataset.key);
      // What was not measured is neither high nor low, so it comes last both ways.
      if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
      return sign * (column ? a - b : names.compare(a, b));
    });
    table.tBodies[0].append(...rows);
    filter();
  }

  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.addEventListener("click", () => sort(header, column));
    header.append(button);
  });
  byId("show-all").addEventListener("click", () => {
    limit = Infinity;
    filter();
    // The button is gone, so the focus moves to the first row that it brought.
    rows.filter((row) => !row.hidden)[FIRST_ROWS].querySelector("a").focus();
  });
  byId("filters").addEventListener("input", filter);
  byId("filters").hidden = false;
  table.classList.add("sortable");
  // Going back restores the fields only after this script has run.
  addEventListener("pageshow", () => setTimeout(filter));
  filter();
}

if (byId("skill-table")) enliven(byId("skill-table"));
