// Zoom, pan and search in the picture. Names reach the page as text nodes only, never as markup.
const viewer = document.querySelector(".viewer");
const part = (selector) => viewer.querySelector(selector);
const [canvas, svg, panel, search, status] =
  [".canvas", ".canvas svg", "aside", "input", "[role=status]"].map(part);
const { variables, arcs, measure } = JSON.parse(part("script").textContent);
const HINT = "Click a variable. Drag to move; Ctrl and the wheel, or a pinch, to zoom.";
const LARGEST_FIT = 1.5; // pixels to a unit of the picture

function element(tag, ...content) {
  const made = document.createElement(tag);
  made.append(...content);
  return made;
}

// The view: the point of the picture at the canvas's centre, and the scale.

const { width, height } = svg.viewBox.baseVal;
const whole = { x: 0, y: 0, width, height };
let view;

function scaleToFit(box) {
  return Math.min(LARGEST_FIT, canvas.clientWidth / box.width, canvas.clientHeight / box.height);
}

function look(x, y, scale) {
  const within = (value, most) => Math.min(Math.max(value, 0), most);
  view = { x: within(x, width), y: within(y, height), scale };
  const [across, down] = [canvas.clientWidth / scale, canvas.clientHeight / scale];
  svg.setAttribute("viewBox", `${view.x - across / 2} ${view.y - down / 2} ${across} ${down}`);
  // Neighbours may lie far apart in a large network, and must stay legible when all are in view.
  if (!panel.hidden) svg.style.setProperty("--magnified", Math.max(1, 1 / scale));
}

function fit(box) {
  look(box.x + box.width / 2, box.y + box.height / 2, scaleToFit(box));
}

function inPicture(clientX, clientY) {
  return new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
}

function zoom(factor, anchor = view) {
  const scale = Math.min(Math.max(view.scale * factor, scaleToFit(whole) / 1.5), 5);
  const kept = view.scale / scale;
  look(anchor.x + (view.x - anchor.x) * kept, anchor.y + (view.y - anchor.y) * kept, scale);
}

function boxAround(shapes) {
  const boxes = shapes.map((shape) => shape.getBoundingClientRect());
  const extreme = (pick, side) => pick(...boxes.map((box) => box[side]));
  const from = inPicture(extreme(Math.min, "left"), extreme(Math.min, "top"));
  const to = inPicture(extreme(Math.max, "right"), extreme(Math.max, "bottom"));
  const [across, down] = [to.x - from.x, to.y - from.y];
  const margin = 20 + 0.08 * Math.max(across, down);
  return { x: from.x - margin, y: from.y - margin, width: across + 2 * margin, height: down + 2 * margin };
}

// Choosing a variable.

function choose(variable) {
  for (const shape of svg.querySelectorAll(".near")) shape.classList.remove("near", "chosen");
  svg.classList.toggle("focused", Boolean(variable));
  panel.hidden = !variable;
  search.value = variable?.name ?? "";
  status.textContent = HINT;
  if (!variable) return look(view.x, view.y, view.scale);
  const links = [...variable.parents, ...variable.children];
  const nodes = [...links.map((link) => link.other.shape), variable.shape];
  const shapes = [...links.map((link) => link.arc.shape), ...nodes];
  for (const shape of shapes) shape.classList.add("near");
  part(".graph").append(...shapes); // on top of the rest
  svg.style.setProperty("--magnified", 1);
  variable.shape.classList.add("chosen");
  panel.replaceChildren(
    element("h3", variable.name),
    ...(variable.label ? [element("p", variable.label)] : []),
    ...neighbours("Parents", variable.parents),
    ...neighbours("Children", variable.children),
    ...(variable.regression ? coefficients(variable.regression) : probabilities(variable)),
  );
  fit(boxAround(shapes));
}

function neighbours(title, links) {
  if (!links.length) return [element("h4", `No ${title.toLowerCase()}`)];
  const items = links.map(({ other, arc }) => {
    const button = Object.assign(element("button", other.name), { title: other.label });
    button.addEventListener("click", () => choose(other));
    return element("li", button, Object.assign(element("span", arc.strength), { title: measure }));
  });
  return [element("h4", title), element("ul", ...items)];
}

function probabilities({ states, table, rows: behind, parents }) {
  if (!table) {
    const reason = `Its table is too large to show. States: ${states.join(", ")}.`;
    return [element("h4", "Probabilities"), element("p", reason)];
  }
  const configurations = parents.reduce(
    (rows, { other }) => rows.flatMap((row) => other.states.map((state) => [...row, state])),
    [[]],
  );
  const rows = configurations.map((given, row) => {
    const cells = states.map((_, state) => {
      const probability = table[row * states.length + state];
      const cell = element("td", probability.toFixed(3));
      cell.style.background = `rgb(0 114 178 / ${0.4 * probability})`;
      return cell;
    });
    if (behind) cells.unshift(Object.assign(element("td", behind[row].toLocaleString("en")), { className: "rows" }));
    return element("tr", ...given.map((state) => element("th", state)), ...cells);
  });
  const names = [...parents.map(({ other }) => other.name), ...(behind ? ["Rows"] : []), ...states];
  const head = element("thead", element("tr", ...names.map((name) => element("th", name))));
  const scroller = element("div", element("table", head, element("tbody", ...rows)));
  scroller.className = "scroller";
  return [element("h4", parents.length ? "Probabilities, given its parents" : "Probabilities"), scroller];
}

function coefficients({ note, equations }) {
  const head = element("thead", element("tr", ...["", "Estimate", "Error"].map((name) => element("th", name))));
  const bodies = equations.map(({ heading, terms }) => {
    const title = Object.assign(element("th", heading), { colSpan: 3, title: heading });
    title.style.cssText = "font-weight: 600; max-width: none; white-space: normal";
    const rows = terms.map(([term, ...numbers]) =>
      element("tr", element("th", term), ...numbers.map((number) => element("td", number))),
    );
    return element("tbody", element("tr", title), ...rows);
  });
  const scroller = Object.assign(element("div", element("table", head, ...bodies)), { className: "scroller" });
  return [element("h4", "Coefficients"), ...(note ? [element("p", note)] : []), scroller];
}

function find(text) {
  const wanted = text.trim().toLowerCase();
  const found =
    variables.find(({ name }) => name === text) ??
    variables.find(({ name }) => name.toLowerCase() === wanted) ??
    variables.find(({ name }) => name.toLowerCase().includes(wanted)) ??
    variables.find(({ label }) => label.toLowerCase().includes(wanted));
  if (!wanted) choose(null);
  else if (found) choose(found);
  else status.textContent = `No variable's name contains “${text}”.`;
}

// Graphviz numbers its shapes in the order in which it was given them.

const shapeById = new Map([...svg.querySelectorAll("g")].map((shape) => [shape.id, shape]));
variables.forEach((variable, place) => {
  Object.assign(variable, { shape: shapeById.get(`node${place + 1}`), parents: [], children: [] });
  variable.shape.querySelector("title").textContent = variable.name + (variable.label && `\n${variable.label}`);
  part("datalist").append(new Option(variable.label, variable.name));
});
arcs.forEach((arc, place) => {
  const [parent, child] = [variables[arc.parent], variables[arc.child]];
  arc.shape = shapeById.get(`edge${place + 1}`);
  arc.shape.querySelector("title").textContent =
    `${parent.name} → ${child.name}\nDirection: ${arc.direction}` +
    (arc.strength && `\n${measure}: ${arc.strength}`);
  parent.children.push({ other: child, arc });
  child.parents.push({ other: parent, arc });
});
svg.querySelector(".graph > title").remove();

// Mouse, fingers and keys.

const pointers = new Map();
let travelled = 0;

canvas.addEventListener("pointerdown", (event) => {
  pointers.set(event.pointerId, event);
  travelled = 0;
});
addEventListener("pointermove", (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  pointers.set(event.pointerId, event);
  const [across, down] = [event.clientX - before.clientX, event.clientY - before.clientY];
  travelled += Math.hypot(across, down);
  const other = [...pointers.values()].find((each) => each !== event);
  if (!other) return look(view.x - across / view.scale, view.y - down / view.scale, view.scale);
  const apart = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
  zoom(apart(event) / apart(before), inPicture(other.clientX, other.clientY));
});
for (const end of ["pointerup", "pointercancel"]) {
  addEventListener(end, (event) => pointers.delete(event.pointerId));
}
canvas.addEventListener("click", ({ target }) => {
  if (travelled < 5) choose(variables.find(({ shape }) => shape.contains(target)));
});
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return; // the wheel alone scrolls the page
  event.preventDefault();
  const notches = Math.min(Math.max(event.deltaY / 30, -1), 1);
  zoom(1.3 ** -notches, inPicture(event.clientX, event.clientY));
});
search.addEventListener("change", () => find(search.value));
search.addEventListener("input", () => search.value || choose(null));
addEventListener("keydown", ({ key }) => key === "Escape" && choose(null));
part("[name=in]").addEventListener("click", () => zoom(1.5));
part("[name=out]").addEventListener("click", () => zoom(1 / 1.5));
part("[name=all]").addEventListener("click", () => {
  choose(null);
  fit(whole);
});

viewer.classList.add("live");
viewer.style.setProperty("--height", `${height * Math.min(LARGEST_FIT, canvas.clientWidth / width)}px`);
status.textContent = HINT;
fit(whole);
addEventListener("resize", () => look(view.x, view.y, view.scale));
