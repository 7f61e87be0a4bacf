// A curve between two variables that Graphviz did not draw, bent so as to miss the others.
import { svgElement } from "./dom.js";
import { centreOf } from "./view.js";

const BENDS = [0.12, -0.12, 0.25, -0.25, 0.4, -0.4, 0.6, -0.6, 0.9, -0.9]; // of its length
const CHECKED_POINTS = 24;
const MOST_BOXES_TO_MISS = 120; // among more, no curve misses them all
const CLEARANCE = 3;
const HEAD = "M0 0l-7 2.6v-5.2z";

// Where the line from a box's centre to `point` leaves the box.
function exitPoint(box, point) {
  const { x, y } = centreOf(box);
  const [across, down] = [point.x - x, point.y - y];
  const share = Math.min(box.width / 2 / Math.abs(across), box.height / 2 / Math.abs(down), 1);
  return { x: x + share * across, y: y + share * down };
}

// The three points of a quadratic Bézier curve.
function bent(fromBox, toBox, bend) {
  const [from, to] = [centreOf(fromBox), centreOf(toBox)];
  const control = {
    x: (from.x + to.x) / 2 - bend * (to.y - from.y),
    y: (from.y + to.y) / 2 + bend * (to.x - from.x),
  };
  return [exitPoint(fromBox, control), control, exitPoint(toBox, control)];
}

function isNear(box, point) {
  const { x, y } = centreOf(box);
  const [across, down] = [Math.abs(point.x - x), Math.abs(point.y - y)];
  return across < box.width / 2 + CLEARANCE && down < box.height / 2 + CLEARANCE;
}

function obstructedPoints([start, control, end], obstacles, bounds) {
  const points = Array.from({ length: CHECKED_POINTS }, (_, step) => {
    const t = (step + 0.5) / CHECKED_POINTS;
    const along = (axis) =>
      (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * control[axis] + t ** 2 * end[axis];
    return { x: along("x"), y: along("y") };
  });
  const isFree = (point) => isNear(bounds, point) && !obstacles.some((box) => isNear(box, point));
  return points.filter((point) => !isFree(point)).length;
}

function clearestCurve(from, to, boxes, bounds) {
  if (boxes.length > MOST_BOXES_TO_MISS) return bent(from, to, BENDS[0]);
  const obstacles = boxes.filter((box) => box !== from && box !== to);
  const curves = BENDS.map((bend) => bent(from, to, bend));
  const costs = curves.map((curve) => obstructedPoints(curve, obstacles, bounds));
  return curves[costs.indexOf(Math.min(...costs))];
}

// `boxes` are those of all variables, and `bounds` that of the picture.
export function curveOf({ parent, child, share, undetermined }, boxes, bounds) {
  const [start, control, end] = clearestCurve(boxes[parent], boxes[child], boxes, bounds);
  const line = svgElement("path", {
    d: `M${start.x} ${start.y}Q${control.x} ${control.y} ${end.x} ${end.y}`,
    fill: "none",
    "stroke-width": 0.5 + 2.5 * share,
    "stroke-dasharray": undetermined ? "5 2" : "none",
  });
  const degrees = (Math.atan2(end.y - control.y, end.x - control.x) * 180) / Math.PI;
  const transform = `translate(${end.x} ${end.y}) rotate(${degrees})`;
  return undetermined ? [line] : [line, svgElement("path", { d: HEAD, transform })];
}
