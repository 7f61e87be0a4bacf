// Linear families that share unknown measurements. In each configuration of their unknown discrete
// parents, those measurements have a joint normal distribution.
import { cellCount, sharesFromLogs, total } from "./factors.js";
import { lineOf } from "./families.js";

const MOST_STEPS = 2e7;
const STEPS_TO_BEGIN = 100; // a family, beside those on its covariances

// The likelihood of the observed ones as a factor, the `unknown` ones, and their means and
// deviations in each of the factor's cells. Null if that would take too long.
export function normalFactor(families, evidence, arity) {
  const isUnknown = (variable) => !evidence.has(variable);
  const scope = [...new Set(families.flatMap(({ discrete }) => discrete))].filter(isUnknown);
  const unknown = families.map(({ child }) => child).filter(isUnknown);
  const cells = cellCount(scope, arity);
  const passes = 1 + families.length - unknown.length;
  const steps = passes * unknown.length ** 2 + STEPS_TO_BEGIN * families.length;
  if (cells * steps > MOST_STEPS) return null;
  const moments = Array.from({ length: cells }, (_, cell) => {
    const known = new Map(evidence);
    scope.reduceRight((rest, variable) => {
      known.set(variable, rest % arity[variable]);
      return Math.floor(rest / arity[variable]);
    }, cell);
    return conditioned(families, unknown, known, arity);
  });
  const values = sharesFromLogs(moments.map(({ logLikelihood }) => logLikelihood));
  return { scope, values, unknown, moments };
}

// As a Kalman filter: an unknown child is added to the distribution, and an observed one updates it.
function conditioned(families, unknown, known, arity) {
  const slot = new Map(unknown.map((variable, place) => [variable, place]));
  const means = new Float64Array(unknown.length);
  const covariances = unknown.map(() => new Float64Array(unknown.length));
  let logLikelihood = 0;
  for (const family of families) {
    const line = lineOf(family, known, arity);
    const terms = family.measured.map((parent, place) => ({
      slope: family.slopes[line * family.measured.length + place],
      at: slot.get(parent),
      value: known.get(parent) ?? means[slot.get(parent)],
    }));
    const open = terms.filter(({ at }) => at !== undefined);
    const along = (row) => open.reduce((sum, { slope, at }) => sum + slope * row[at], 0);
    const shared = covariances.map(along);
    const mean = family.intercepts[line] + total(terms.map(({ slope, value }) => slope * value));
    const variance = family.deviations[line] ** 2 + Math.max(along(shared), 0);
    const own = slot.get(family.child);
    if (own === undefined) {
      const surprise = known.get(family.child) - mean;
      logLikelihood -= (surprise ** 2 / variance + Math.log(variance)) / 2;
      covariances.forEach((row, one) => {
        const gain = shared[one] / variance;
        means[one] += gain * surprise;
        for (let other = 0; other < row.length; other++) row[other] -= gain * shared[other];
      });
    } else {
      means[own] = mean;
      shared[own] = variance;
      covariances[own].set(shared);
      for (const [other, row] of covariances.entries()) row[own] = shared[other];
    }
  }
  const deviations = covariances.map((row, place) => Math.sqrt(Math.max(row[place], 0)));
  return { means, deviations, logLikelihood };
}
