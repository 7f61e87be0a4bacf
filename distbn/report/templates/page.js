// A click on a column's heading sorts the table by it; a second click turns the order round.
const collator = new Intl.Collator(undefined, { numeric: true });

function compare(one, other) {
  if (one.dataset.value === undefined) return collator.compare(one.textContent, other.textContent);
  const number = (cell) => Number(cell.dataset.value || -Number.MAX_VALUE);
  return number(one) - number(other);
}

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.children) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = heading.closest("table").tBodies[0];
    const cell = (row) => row.cells[heading.cellIndex];
    body.append(...[...body.rows].sort((one, other) => sign * compare(cell(one), cell(other))));
  });
}
