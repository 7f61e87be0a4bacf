// Saving what is in view, with its legend, as a file that needs no style sheet.
import { element, setAttributes, svgElement } from "./dom.js";

const PAINT = ["fill", "stroke", "stroke-width", "fill-opacity", "stroke-opacity"];
const LEGEND = { line: 18, indent: 40, letter: 5.6, size: 11 };
const PIXELS_TO_A_UNIT = 3;
const MOST_PIXELS = 16e6; // past which some browsers draw nothing

function overlap(one, other) {
  const [x, y] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
  const width = Math.min(one.x + one.width, other.x + other.width) - x;
  return { x, y, width, height: Math.min(one.y + one.height, other.y + other.height) - y };
}

function paintedCopy(layer, scale) {
  const copy = layer.cloneNode(true);
  const [shapes, copies] = [layer, copy].map((each) => each.querySelectorAll("g :not(title)"));
  shapes.forEach((shape, place) => {
    const style = getComputedStyle(shape);
    for (const name of PAINT) copies[place].setAttribute(name, style.getPropertyValue(name));
    if (shape.matches("text")) copies[place].style.unicodeBidi = style.unicodeBidi;
    if (style.vectorEffect !== "none") {
      copies[place].setAttribute("stroke-width", Number.parseFloat(style.strokeWidth) / scale);
    }
  });
  for (const part of copy.querySelectorAll("[hidden], title")) part.remove();
  return copy;
}

function legendLine(item, place, top) {
  const y = top + place * LEGEND.line;
  const key = item.querySelector("svg")?.cloneNode(true) ?? svgElement("g");
  setAttributes(key, { x: 8, y });
  const style = { x: LEGEND.indent, y: y + 13, "font-size": LEGEND.size, fill: "#5b6875" };
  return [key, svgElement("text", style, item.textContent.trim())];
}

// The document, and its size in units at which the legend is as large as the names.
function figureOf(view, legend) {
  const layer = view.svg.querySelector(".graph");
  const drawn = layer.getBoundingClientRect();
  const corner = view.inPicture({ clientX: drawn.left, clientY: drawn.top });
  const extent = {
    ...corner.toJSON(),
    width: drawn.width / view.scale,
    height: drawn.height / view.scale,
  };
  const box = overlap(view.box, extent);
  const enlarged = Math.max(1, view.scale / 1.5);
  const size = { width: box.width * enlarged, height: box.height * enlarged };
  const items = [...legend.children].filter((item) => !item.hidden);
  const widths = items.map(
    (item) => LEGEND.indent + LEGEND.letter * item.textContent.trim().length,
  );
  const width = Math.ceil(Math.max(size.width, ...widths));
  const height = Math.ceil(size.height + (items.length + 0.5) * LEGEND.line);
  const place = { ...size, x: (width - size.width) / 2, viewBox: Object.values(box).join(" ") };
  const svg = svgElement(
    "svg",
    {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      "font-family": "Helvetica, Arial, sans-serif",
    },
    svgElement("rect", { width, height, fill: "white" }),
    svgElement("svg", place, paintedCopy(layer, view.scale)),
    ...items.flatMap((item, number) => legendLine(item, number, size.height + 4)),
  );
  return { source: new XMLSerializer().serializeToString(svg), width, height };
}

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function saveSvg(view, legend) {
  download(new Blob([figureOf(view, legend).source], { type: "image/svg+xml" }), "network.svg");
}

export async function savePng(view, legend) {
  const { source, width, height } = figureOf(view, legend);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(source)}`;
  await image.decode();
  const factor = Math.min(PIXELS_TO_A_UNIT, Math.sqrt(MOST_PIXELS / (width * height)));
  const canvas = Object.assign(element("canvas"), {
    width: width * factor,
    height: height * factor,
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(blob, "network.png"));
}
