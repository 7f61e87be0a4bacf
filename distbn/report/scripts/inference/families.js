// A variable's distribution given its parents: a table, or a linear or logistic regression.
import { asShares, cellCount, sharesFromLogs } from "./factors.js";

// The lines of a table, one after another.
export function tableOf({ cells, added }, states) {
  const values = Float64Array.from(cells, (cell) => cell + added);
  for (let start = 0; start < values.length; start += states) {
    values.set(asShares(values.subarray(start, start + states)), start);
  }
  return values;
}

// A measurement has an arity of 0. The kind is null if the page had no room for the parameters.
export function readFamily(stored, id, child, arity) {
  const regression = stored.deviations ? "linear" : stored.intercepts ? "logistic" : null;
  return {
    ...stored,
    id,
    child,
    members: [...stored.parents, child],
    discrete: stored.parents.filter((parent) => arity[parent]),
    measured: stored.parents.filter((parent) => !arity[parent]),
    kind: stored.cells ? "table" : regression,
    table: stored.cells && tableOf(stored, arity[child]),
  };
}

// The number of the discrete parents' configuration. `values` maps variables to states or numbers.
export function lineOf({ discrete }, values, arity) {
  return discrete.reduce((line, parent) => line * arity[parent] + values.get(parent), 0);
}

function weightedSum({ measured, slopes }, equation, values) {
  const first = equation * measured.length;
  return measured.reduce(
    (sum, parent, place) => sum + slopes[first + place] * values.get(parent),
    0,
  );
}

export function linearMean(family, line, values) {
  return family.intercepts[line] + weightedSum(family, line, values);
}

export function logisticProbabilities(family, line, values, states) {
  const intercepts = family.intercepts.slice(line * states, (line + 1) * states);
  return sharesFromLogs(intercepts.map((each, state) => each + weightedSum(family, state, values)));
}

// For a discrete child whose measured parents are all in the evidence.
export function factorOf(family, evidence, arity) {
  const lines = { length: cellCount(family.discrete, arity) };
  const line = (_, number) => [
    ...logisticProbabilities(family, number, evidence, arity[family.child]),
  ];
  const values = family.table ?? Array.from(lines, line).flat();
  return { scope: [...family.discrete, family.child], values };
}
