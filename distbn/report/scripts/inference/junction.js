// Every marginal of a product of factors, by one pass up a junction tree and one down.
import { asShares, cellCount, divide, multiplyInto, summedOnto, total } from "./factors.js";
import { eliminationScopes } from "./ordering.js";

export class Impossible extends Error {}

// A function from the scope of any factor, or a part of it, to its distribution. Null if the tree
// would have more than `mostCells`.
export function marginalsOf(factors, arity, mostCells) {
  const scopes = eliminationScopes(
    factors.map(({ scope }) => scope),
    arity,
    mostCells,
  );
  if (!scopes) return null;
  const turn = new Map(scopes.map(([variable], place) => [variable, place]));
  const clusters = scopes.map((scope) => ({
    scope,
    values: new Float64Array(cellCount(scope, arity)).fill(1),
  }));
  const root = { scope: [], values: new Float64Array([1]) };
  const holding = (scope) => clusters[Math.min(...scope.map((each) => turn.get(each)))] ?? root;
  const absorb = ({ scope, values }) => {
    if (!total(values)) throw new Impossible();
    multiplyInto(holding(scope), { scope, values: asShares(values) }, arity);
  };

  factors.forEach(absorb);
  for (const cluster of clusters) {
    cluster.sent = summedOnto(cluster.scope.slice(1), cluster, arity);
    absorb(cluster.sent);
  }
  const marginal = (scope) => asShares(summedOnto(scope, holding(scope), arity).values);
  for (const cluster of [...clusters].reverse()) {
    const { scope } = cluster.sent;
    const values = marginal(scope);
    divide(values, cluster.sent.values);
    multiplyInto(cluster, { scope, values }, arity);
  }
  return marginal;
}
