// A measurement's distribution is a mixture of normal components, whose weights sum to one.
import { total } from "./factors.js";

const LEVELS = [0.025, 0.5, 0.975];
const TAIL = 7; // deviations, past which less than 1e-11 lies
const FAR = 5; // deviations, past which a value lies beyond the data, as for `query`

// Marsaglia's series (2004).
function normalBelow(z) {
  if (!(Math.abs(z) < TAIL)) return z < 0 ? 0 : 1;
  let sum = 0;
  for (let term = z, divisor = 3; Math.abs(term) > 1e-14 * Math.abs(sum); divisor += 2) {
    sum += term;
    term *= (z * z) / divisor;
  }
  return 0.5 + (sum * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
}

// The one normal component with the same weight, mean and deviation.
export function merged(components) {
  const weight = total(components.map((each) => each.weight));
  const average = (of) =>
    components.reduce((sum, each) => sum + each.weight * of(each), 0) / weight;
  const mean = average((each) => each.mean);
  const variance = average((each) => each.deviation ** 2 + (each.mean - mean) ** 2);
  return { weight, mean, deviation: Math.sqrt(variance) };
}

// By bisection. Whatever the shape, 98% lies within seven deviations of the mean.
function quantile(components, level, { mean, deviation }) {
  let [low, high] = [mean - TAIL * deviation, mean + TAIL * deviation];
  for (let step = 0; step < 32; step++) {
    const middle = (low + high) / 2;
    const share = (each) => each.weight * normalBelow((middle - each.mean) / each.deviation);
    if (total(components.map(share)) < level) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}

// On a broken line through these knots, which goes on with its mean slope.
export function alongLine(point, xs, ys) {
  const next = xs.findIndex((x) => x >= point);
  const [from, to] = next > 0 ? [next - 1, next] : [0, xs.length - 1];
  return ys[from] + ((point - xs[from]) * (ys[to] - ys[from])) / (xs[to] - xs[from]);
}

// On the original scale. A transformed measurement is skewed, and gets quantiles alone.
export function figuresOf(components, transform) {
  const { mean, deviation } = merged(components);
  const quantiles = LEVELS.map((level) => quantile(components, level, { mean, deviation }));
  const limits = [mean - FAR * deviation, mean + FAR * deviation];
  if (!transform) return { mean, deviation, quantiles, limits };
  const original = (score) => alongLine(score, transform.scores, transform.values);
  return { quantiles: quantiles.map(original), limits: limits.map(original) };
}
