// A picture of a network with its tools, and what happens when a variable is chosen.
import { jsonIn } from "./dom.js";
import { followKeys, followPointers, ignoreSecondClicks, ZOOM_STEP } from "./gestures.js";
import { panelParts } from "./panel.js";
import { parameterParts } from "./parameters.js";
import { Picture } from "./picture.js";
import { savePng, saveSvg } from "./save.js";
import { setUpSearch } from "./search.js";
import { setUpThreshold } from "./threshold.js";
import { View } from "./view.js";

const HINT = "Click a variable. Drag, or use the arrow keys, to move.";

function withMargin({ x, y, width, height }) {
  const margin = 30 + 0.1 * Math.max(width, height);
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}

// `asking` is the page's `Asking`, if that is about this network.
export function setUpViewer(viewer, asking) {
  const part = (selector) => viewer.querySelector(selector);
  const [panel, parameters, search] = ["aside", ".parameters", "[type=search]"].map(part);
  const content = JSON.parse(jsonIn(viewer));
  const picture = new Picture(part(".canvas svg"), content);
  const view = new View(part(".canvas"), (scale) => picture.keepLegible(scale));
  const tell = (text) => part("[role=status]").replaceChildren(text);
  let chosen = null;

  function showNeighbours() {
    const near = picture.focus(chosen);
    picture.keepLegible(view.scale);
    const card = chosen && asking?.cardBeside(chosen.number);
    const parts = chosen ? panelParts(chosen, content.measure, choose, { card, parameters }) : [];
    panel.replaceChildren(...parts);
    return near;
  }

  function choose(variable) {
    const hadFocus = panel.contains(document.activeElement);
    chosen = variable;
    panel.hidden = !variable;
    parameters.hidden = !(variable && asking);
    parameters.replaceChildren(
      ...(parameters.hidden ? [] : parameterParts(variable, asking.model)),
    );
    search.value = variable?.name ?? "";
    tell(HINT);
    const near = showNeighbours();
    view.resize();
    view.kept = variable && picture.boxAround([variable]);
    if (variable) view.fit(withMargin(picture.boxAround(near)));
    if (hadFocus) (panel.querySelector("h3") ?? view.canvas).focus({ preventScroll: true });
  }

  const actions = {
    in: () => view.zoom(ZOOM_STEP),
    out: () => view.zoom(1 / ZOOM_STEP),
    all: () => {
      choose(null);
      view.fit(view.whole);
    },
    svg: () => saveSvg(view, part(".legend")),
    png: () => savePng(view, part(".legend")),
  };
  for (const [name, act] of Object.entries(actions)) part(`[name=${name}]`).onclick = act;
  setUpSearch(search, picture.variables, choose, (text) => tell(`No name or label has “${text}”.`));
  followPointers(view, (target) => choose(picture.variableAt(target) ?? null));
  followKeys(view, viewer);
  ignoreSecondClicks(viewer);
  viewer.addEventListener("keydown", ({ key }) => key === "Escape" && choose(null));
  if (content.threshold) setUpThreshold(viewer, picture, content, showNeighbours);
  asking?.onEvidence((evidence) => {
    part(".evidence-key").hidden = !evidence.size;
    for (const { number, shape } of picture.variables) {
      shape.classList.toggle("observed", evidence.has(number));
    }
  });
  tell(HINT);
  view.resize();
}
