// The shapes that Graphviz drew, each tied to its variable or arc.
import { isolated, svgElement } from "./dom.js";
import { centreOf } from "./view.js";

export class Picture {
  arcs = [];
  #near = [];
  #boxes;

  constructor(svg, { variables, arcs, measure, highlight }) {
    this.svg = svg;
    this.layer = svg.querySelector(".graph");
    this.origin = this.layer.transform.baseVal.consolidate().matrix;
    this.measure = measure;
    // Graphviz numbers its shapes in the order in which it was given them.
    const shapes = new Map([...svg.querySelectorAll("g")].map((each) => [each.dataset.id, each]));
    this.variables = variables.map((variable, number) => {
      const shape = shapes.get(`node${number + 1}`);
      shape.prepend(svgElement("title", {}, `${variable.name}\n${variable.label}`.trim()));
      shape.classList.toggle("highlighted", number === highlight);
      return { ...variable, number, shape, arcs: [] };
    });
    for (const [number, arc] of arcs.entries()) this.addArc(arc, shapes.get(`edge${number + 1}`));
  }

  addArc(content, shape) {
    const [parent, child] = [this.variables[content.parent], this.variables[content.child]];
    const arc = { ...content, parent, child, shape };
    const lines = [
      `${isolated(parent.name)} → ${isolated(child.name)}`,
      `Direction: ${arc.direction}`,
      arc.strength && `${this.measure}: ${arc.strength}`,
      arc.shares,
    ];
    shape.prepend(svgElement("title", {}, lines.filter(Boolean).join("\n")));
    for (const list of [this.arcs, parent.arcs, child.arcs]) list.push(arc);
    return arc;
  }

  variableAt(target) {
    return this.variables.find(({ shape }) => shape.contains(target));
  }

  // Of all variables. Measuring makes the browser lay the picture out, so it is done once.
  get boxes() {
    this.#boxes ??= this.variables.map(({ shape }) => shape.getBBox());
    return this.#boxes;
  }

  // Around these variables, in the units of the view.
  boxAround(variables) {
    const boxes = variables.map(({ number }) => this.boxes[number]);
    const { e: across, f: down } = this.origin;
    const [x, y] = ["x", "y"].map((axis) => Math.min(...boxes.map((box) => box[axis])));
    const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
    const height = Math.max(...boxes.map((box) => box.y + box.height)) - y;
    return { x: x + across, y: y + down, width, height };
  }

  // Fades all but a variable and its neighbours, and returns those.
  focus(variable) {
    for (const shape of this.svg.querySelectorAll(".near"))
      shape.classList.remove("near", "chosen");
    for (const { shape } of this.#near) shape.removeAttribute("transform");
    this.svg.classList.toggle("focused", Boolean(variable));
    this.#near = [];
    if (!variable) return [];
    const arcs = variable.arcs.filter(({ hidden }) => !hidden);
    const near = [...arcs.map((arc) => otherEnd(arc, variable)), variable];
    const shapes = [...arcs, ...near].map(({ shape }) => shape);
    for (const shape of shapes) shape.classList.add("near");
    variable.shape.classList.add("chosen");
    this.layer.append(...shapes); // on top of the rest
    const boxes = near.map(({ number }) => this.boxes[number]);
    this.#near = near.map(({ shape }, at) => ({
      shape,
      ...centreOf(boxes[at]),
      most: shape === variable.shape ? Infinity : roomToGrow(boxes[at], boxes),
    }));
    return near;
  }

  // Neighbours may lie far apart in a large network, and must stay legible when all are in view.
  keepLegible(scale) {
    for (const { shape, x, y, most } of this.#near) {
      const factor = Math.max(1, Math.min(1 / scale, most));
      shape.setAttribute(
        "transform",
        `translate(${x} ${y}) scale(${factor}) translate(${-x} ${-y})`,
      );
    }
  }
}

// The factor by which a box can grow without touching another that grows as much.
function roomToGrow(box, boxes) {
  const room = (other, axis, side) =>
    (2 * Math.abs(centreOf(box)[axis] - centreOf(other)[axis])) / (box[side] + other[side]);
  const apart = (other) => Math.max(room(other, "x", "width"), room(other, "y", "height"));
  return Math.min(...boxes.filter((other) => other !== box).map(apart));
}

export function otherEnd({ parent, child }, variable) {
  return parent === variable ? child : parent;
}
