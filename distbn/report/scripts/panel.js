// What stands beside the picture for the chosen variable.
import { button, element } from "./dom.js";
import { otherEnd } from "./picture.js";

function neighbourList(title, arcs, variable, measure, choose) {
  if (!arcs.length) return [];
  const items = arcs.map((arc) => {
    const other = otherEnd(arc, variable);
    const label = other.label ? element("small", other.label) : null;
    const link = button(() => choose(other), element("bdi", other.name), label);
    return element("li", link, element("span", arc.strength));
  });
  const heading = element(
    "h4",
    element("span", title),
    element("span", arcs[0].strength && measure),
  );
  return [heading, element("ul.neighbours", ...items)];
}

// The table lies below the picture, and often out of sight.
function linkTo(parameters, { regression }) {
  const show = () => {
    parameters.querySelector(".scroller")?.focus({ preventScroll: true });
    parameters.scrollIntoView({ block: "nearest" });
  };
  const text = regression ? "Its coefficients ↓" : "Its table of probabilities ↓";
  return Object.assign(button(show, text), { className: "to-parameters" });
}

// A page that can be asked has the variable's `card`, and an element with its `parameters`.
export function panelParts(variable, measure, choose, { card, parameters }) {
  const arcs = variable.arcs.filter(({ hidden }) => !hidden);
  const own = arcs.filter(({ added }) => !added);
  const groups = {
    "Parents: arcs in": own.filter(({ child }) => child === variable),
    "Children: arcs out": own.filter(({ parent }) => parent === variable),
    "Not in the network": arcs.filter(({ added }) => added),
  };
  const close = Object.assign(
    button(() => choose(null), "×"),
    { className: "close" },
  );
  close.setAttribute("aria-label", "Close");
  return [
    close,
    Object.assign(element("h3", element("bdi", variable.name)), { tabIndex: -1 }),
    variable.label && element("p.label", element("bdi", variable.label)),
    card && element("h4", "Choose a value to make it evidence"),
    card,
    card && linkTo(parameters, variable),
    !arcs.length && element("p", "It has no arcs."),
    ...Object.entries(groups).flatMap((group) =>
      neighbourList(...group, variable, measure, choose),
    ),
  ].filter(Boolean);
}
