// Sorting a table by a click on a heading, and filtering a long one.
import { counted, element, folded } from "./dom.js";

const MOST_ROWS_WITHOUT_FILTER = 12;
const collator = new Intl.Collator(undefined, { numeric: true });

function compareCells(one, other) {
  if (one.dataset.value === undefined) return collator.compare(one.textContent, other.textContent);
  const number = (cell) => Number(cell.dataset.value || -Number.MAX_VALUE);
  return number(one) - number(other);
}

function sortBy(heading, body) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const cell = (row) => row.cells[heading.cellIndex];
  body.append(...[...body.rows].sort((one, other) => sign * compareCells(cell(one), cell(other))));
}

// A whole name finds that variable alone, and not x10 beside x1.
function rowsMatching(rows, text) {
  const having = (matches) => rows.filter((row) => [...row.cells].some(matches));
  const exact = having((cell) => text && folded(cell.firstChild?.textContent ?? "") === text);
  return exact.length ? exact : having((cell) => folded(cell.textContent).includes(text));
}

function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  const input = Object.assign(element("input"), { type: "search", placeholder: "Filter the rows" });
  input.setAttribute("aria-label", input.placeholder);
  const status = element("span.note", counted(rows.length, "row"));
  status.setAttribute("role", "status");
  input.addEventListener("input", () => {
    const kept = new Set(rowsMatching(rows, folded(input.value)));
    for (const row of rows) row.hidden = !kept.has(row);
    const some = kept.size < rows.length ? `${kept.size.toLocaleString("en")} of ` : "";
    status.textContent = some + counted(rows.length, "row");
  });
  table.parentElement.before(element("div.tools.filter", input, status));
}

export function setUpTable(table) {
  const [body] = table.tBodies;
  for (const heading of table.tHead.querySelectorAll("th")) {
    heading.addEventListener("click", () => sortBy(heading, body));
  }
  if (body.rows.length > MOST_ROWS_WITHOUT_FILTER) addFilter(table);
}
