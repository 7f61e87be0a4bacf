// How many rows agree with the evidence.
import { restricted, total } from "./factors.js";

// The table that has the fewest, of those that the evidence touches.
export function weakestSupport(graph, evidence, arity) {
  let weakest = { rows: Infinity };
  for (const { child, members, cells, added, table, rows: behind } of graph) {
    if (!behind || !members.some((member) => evidence.has(member))) continue;
    const counted = (probability, cell) => probability * behind[Math.floor(cell / arity[child])];
    const counts = { scope: members, values: added ? cells : table.map(counted) };
    const rows = Math.round(total(restricted(counts, evidence, arity).values));
    if (rows < weakest.rows) weakest = { rows, variable: child };
  }
  return weakest;
}
