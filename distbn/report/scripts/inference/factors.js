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

let scratch = new Uint32Array(1);

// For each cell over `scope`, the cell over `other` that agrees with it, and with `evidence`.
// The next call overwrites the list.
function matchingCells(scope, other, arity, evidence = new Map()) {
  const steps = strides(other, arity);
  const count = cellCount(scope, arity);
  if (scratch.length < count) scratch = new Uint32Array(count);
  const cells = scratch.subarray(0, count);
  cells[0] = 0;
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

// Where the divisor is 0, so is what it divides.
export function divide(values, divisors) {
  for (let cell = 0; cell < values.length; cell++) values[cell] /= divisors[cell] || 1;
}

export function total(values) {
  let sum = 0;
  for (let cell = 0; cell < values.length; cell++) sum += values[cell];
  return sum;
}

// Zeros stay zeros.
export function asShares(values) {
  const sum = total(values) || 1;
  const shares = new Float64Array(values);
  for (let cell = 0; cell < shares.length; cell++) shares[cell] /= sum;
  return shares;
}

export function sharesFromLogs(logs) {
  const largest = logs.reduce((most, each) => Math.max(most, each), -Number.MAX_VALUE);
  return asShares(logs.map((each) => Math.exp(each - largest)));
}
