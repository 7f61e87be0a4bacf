// Brings each part of a page to life. Without scripts, the page is a still picture with its tables.
import { Asking } from "./asking.js";
import { setUpOneOf } from "./one-of.js";
import { prepareForPaper } from "./printing.js";
import { setUpTable } from "./tables.js";
import { setUpViewer } from "./viewer.js";

const all = (selector) => [...document.querySelectorAll(selector)];

document.body.classList.add("live");
all(".sortable").forEach(setUpTable);
all(".one-of").forEach(setUpOneOf);
const [pageAsking] = all(".ask").map((container) => new Asking(container));
for (const viewer of all(".viewer")) {
  setUpViewer(viewer, "asked" in viewer.dataset ? pageAsking : null);
}
addEventListener("beforeprint", prepareForPaper);
