// The slider that sets how strong a pair must be to be drawn. The variables stay where they are.
import { counted, svgElement } from "./dom.js";
import { centreOf } from "./view.js";

const ADDED_COLOUR = "#0072b2";
const BEND = 0.12; // of an arc's length, so that it does not hide behind a row of variables
const HEAD = "M0 0l-7 2.6v-5.2z";

// Where the line from a box's centre to `point` leaves the box.
function exitPoint(box, point) {
  const { x, y } = centreOf(box);
  const [across, down] = [point.x - x, point.y - y];
  const share = Math.min(box.width / 2 / Math.abs(across), box.height / 2 / Math.abs(down), 1);
  return { x: x + share * across, y: y + share * down };
}

function curveBetween(fromBox, toBox, { share, undetermined }) {
  const [from, to] = [centreOf(fromBox), centreOf(toBox)];
  const bend = {
    x: (from.x + to.x) / 2 - BEND * (to.y - from.y),
    y: (from.y + to.y) / 2 + BEND * (to.x - from.x),
  };
  const [start, end] = [exitPoint(fromBox, bend), exitPoint(toBox, bend)];
  const line = svgElement("path", {
    d: `M${start.x} ${start.y}Q${bend.x} ${bend.y} ${end.x} ${end.y}`,
    fill: "none",
    "stroke-width": 0.5 + 2.5 * share,
    "stroke-dasharray": undetermined ? "5 2" : "none",
  });
  const degrees = (Math.atan2(end.y - bend.y, end.x - bend.x) * 180) / Math.PI;
  const head = svgElement("path", {
    d: HEAD,
    transform: `translate(${end.x} ${end.y}) rotate(${degrees})`,
  });
  const style = { class: "edge added", stroke: ADDED_COLOUR, fill: ADDED_COLOUR };
  return svgElement("g", style, line, ...(undetermined ? [] : [head]));
}

function addPairs(picture, pairs) {
  const boxes = picture.variables.map(({ shape }) => shape.getBBox());
  for (const pair of pairs) {
    const shape = curveBetween(boxes[pair.parent], boxes[pair.child], pair);
    picture.layer.querySelector(":scope > g").before(shape);
    const direction = pair.undetermined ? "undetermined" : "by the vote";
    picture.addArc({ ...pair, direction, added: true }, shape);
  }
}

function describeThreshold(value, own, arcs) {
  const drawn = arcs.filter(({ hidden }) => !hidden);
  const total = arcs.filter(({ added }) => !added).length;
  const at = `At ${Number(value.toPrecision(3))}`;
  if (value === own) {
    return `${at}: the network's ${counted(total, "arc")}. A pair of variables is drawn if its strength, the share of the graphs that join it, is above the threshold.`;
  }
  const found =
    value > own
      ? `${drawn.length} of the network's ${counted(total, "arc")}`
      : `the network's ${counted(total, "arc")}, and ${counted(drawn.length - total, "further pair")}`;
  return `${at}: ${found}. Only the picture changes. For tables and answers too, repeat the run's command with --resume --threshold ${value}.`;
}

export function setUpThreshold(viewer, picture, { threshold, others }, onChange) {
  const slider = viewer.querySelector("[type=range]");
  const reset = viewer.querySelector("[name=reset]");
  const own = threshold.value;
  let undrawn = others;

  function apply(value) {
    // Nothing is above 1, so there it stands for a unanimous vote.
    const passes = ({ share }) => share > value || share === 1;
    if (value < own) {
      addPairs(picture, undrawn.filter(passes));
      undrawn = undrawn.filter((pair) => !passes(pair));
    }
    for (const arc of picture.arcs) {
      arc.hidden = arc.added ? value >= own || !passes(arc) : value > own && !passes(arc);
      arc.shape.toggleAttribute("hidden", arc.hidden);
    }
    slider.value = value;
    reset.disabled = value === own;
    viewer.querySelector(".legend .added").hidden = value >= own;
    viewer.querySelector(".threshold .note").textContent = describeThreshold(
      value,
      own,
      picture.arcs,
    );
    onChange();
  }

  slider.addEventListener("input", () => apply(slider.valueAsNumber));
  reset.addEventListener("click", () => {
    apply(own);
    slider.focus();
  });
  apply(own);
}
