// The slider that sets how strong a pair must be to be drawn. The variables stay where they are.
import { curveOf } from "./curve.js";
import { counted, svgElement } from "./dom.js";

const ADDED = { class: "edge added", stroke: "#0072b2", fill: "#0072b2" };

// On top, since a curve that went behind a variable would seem to end there.
function addPairs(picture, pairs) {
  const bounds = picture.layer.querySelector("polygon").getBBox(); // the background
  for (const pair of pairs) {
    const shape = svgElement("g", ADDED, ...curveOf(pair, picture.boxes, bounds));
    picture.layer.append(shape);
    const direction = pair.undetermined ? "undetermined" : "by the vote";
    picture.addArc({ ...pair, direction, added: true }, shape);
  }
}

function describeThreshold(value, { value: own, settable }, arcs) {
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
  const refit = ` For tables and answers too, repeat the run's command with --resume --threshold ${value}.`;
  return `${at}: ${found}. Only the picture changes.${settable ? refit : ""}`;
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
      threshold,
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
