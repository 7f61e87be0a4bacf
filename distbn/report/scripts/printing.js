// Paper can be neither unfolded nor scrolled.

const LONGEST_WHOLE_WORD = 20; // letters
const LETTER = 0.68; // em, generously
const PADDING = 1.7; // em, with room for a short word of wide letters

function longestWord(cell) {
  const words = [...cell.childNodes].flatMap((part) => part.textContent.split(/\s/));
  return Math.min(Math.max(0, ...words.map((word) => word.length)), LONGEST_WHOLE_WORD);
}

// The style sheet then takes a font in which every column fits, without breaking a short word.
function measureColumns(table) {
  const headings = [...table.tHead.rows[0].cells];
  const rows = [...table.rows].filter(({ cells }) => cells.length === headings.length);
  let width = 0;
  headings.forEach((heading, column) => {
    const letters = rows.reduce((most, { cells }) => Math.max(most, longestWord(cells[column])), 1);
    heading.style.setProperty("--least-width", `${LETTER * letters + PADDING}em`);
    width += LETTER * letters + PADDING;
  });
  table.style.setProperty("--width-in-em", width);
}

export function prepareForPaper() {
  document.querySelectorAll("table").forEach(measureColumns);
  const closed = document.querySelectorAll("details:not([open])");
  for (const each of closed) each.open = true;
  const closeAgain = () => {
    for (const each of closed) each.open = false;
  };
  addEventListener("afterprint", closeAgain, { once: true });
}
