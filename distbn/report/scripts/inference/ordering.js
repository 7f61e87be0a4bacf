// The order in which to sum variables out: next, the one that joins the fewest of its neighbours.
import { cellCount } from "./factors.js";

// Each variable, followed by its neighbours at its turn. Null if they would pass `mostCells`.
export function eliminationScopes(scopes, arity, mostCells) {
  const neighbours = new Map(scopes.flat().map((variable) => [variable, new Set()]));
  for (const scope of scopes) join(scope, neighbours);
  const costs = new Map();
  const measure = (variable) => costs.set(variable, costOf(variable, neighbours, arity, mostCells));
  for (const variable of neighbours.keys()) measure(variable);
  const found = [];
  let cells = 0;
  while (costs.size) {
    const variable = cheapest(costs);
    const others = [...neighbours.get(variable)];
    found.push([variable, ...others]);
    cells += cellCount(found.at(-1), arity);
    if (cells > mostCells) return null;
    costs.delete(variable);
    for (const other of others) neighbours.get(other).delete(variable);
    join(others, neighbours);
    for (const other of others) measure(other);
  }
  return found;
}

function join(variables, neighbours) {
  for (const one of variables) {
    for (const other of variables) if (other !== one) neighbours.get(one).add(other);
  }
}

// The new edges, each weighted by its cells. Its own cells break ties.
function costOf(variable, neighbours, arity, mostCells) {
  const others = [...neighbours.get(variable)];
  const cells = cellCount(others, arity);
  if (cells > mostCells) return Infinity;
  let cost = cells / mostCells;
  for (const one of others) {
    const joined = neighbours.get(one);
    for (const other of others) {
      if (one < other && !joined.has(other)) cost += arity[one] * arity[other];
    }
  }
  return cost;
}

function cheapest(costs) {
  let best;
  let least = Infinity;
  for (const [variable, cost] of costs) if (cost <= least) [best, least] = [variable, cost];
  return best;
}
