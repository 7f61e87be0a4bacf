// A factor has a `scope` of discrete variables, and `values` in which the last varies fastest.
// `arity` gives each variable's number of states.

export function cellCount(scope, arity) {
  return scope.reduce((cells, variable) => cells * arity[variable], 1);
}

function strides(scope, arity) {
  return new Map(
    scope.map((variable, axis) => [variable, cellCount(scope.slice(axis + 1), arity)]),
  );
}

// For each cell over `scope`, the cell over `other` that agrees with it, and with `evidence`.
export function matchingCells(scope, other, arity, evidence = new Map()) {
  const steps = strides(other, arity);
  const cells = new Uint32Array(cellCount(scope, arity));
  for (const [variable, step] of steps) cells[0] += step * (evidence.get(variable) ?? 0);
  let filled = 1;
  for (const variable of [...scope].reverse()) {
    const step = steps.get(variable) ?? 0;
    const end = filled * arity[variable];
    for (let cell = filled; cell < end; cell++) cells[cell] = cells[cell - filled] + step;
    filled = end;
  }
  return cells;
}

export function restricted(factor, evidence, arity) {
  const scope = factor.scope.filter((variable) => !evidence.has(variable));
  const cells = matchingCells(scope, factor.scope, arity, evidence);
  return { scope, values: Float64Array.from(cells, (cell) => factor.values[cell]) };
}

export function multiplyInto({ scope, values }, factor, arity) {
  const cells = matchingCells(scope, factor.scope, arity);
  for (let cell = 0; cell < cells.length; cell++) values[cell] *= factor.values[cells[cell]];
}

export function summedOnto(scope, factor, arity) {
  const values = new Float64Array(cellCount(scope, arity));
  const cells = matchingCells(factor.scope, scope, arity);
  for (let cell = 0; cell < cells.length; cell++) values[cells[cell]] += factor.values[cell];
  return { scope, values };
}

export function total(values) {
  return values.reduce((sum, value) => sum + value, 0);
}

// Zeros stay zeros.
export function asShares(values) {
  const sum = total(values) || 1;
  return values.map((value) => value / sum);
}

export function sharesFromLogs(logs) {
  const largest = logs.reduce((most, each) => Math.max(most, each), -Number.MAX_VALUE);
  return asShares(logs.map((each) => Math.exp(each - largest)));
}
