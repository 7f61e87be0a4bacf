// One graph's answers: all at once if it can, or else each from the part that bears on it, or else
// by sampling.
import { exactAnswers } from "./exact.js";
import { ancestry, connectedGroups } from "./relevance.js";
import { sampledAnswers } from "./sampling.js";

// In the tables of one junction tree. The most take 64 MB.
const FEW_CELLS = 2 ** 16;
const MOST_CELLS_AT_ONCE = 2 ** 21;
const MOST_CELLS = 2 ** 23;

// Yields [variable, answer] for those of the `wanted` that it can answer, as it finds them.
// `solved` keeps exact answers by their families, which many graphs share.
export function* answersOfGraph(graph, wanted, { evidence, arity, solved }, samples) {
  const left = new Set(wanted);
  const parts = (variables) =>
    connectedGroups(
      ancestry(graph, [...variables, ...evidence.keys()]),
      (variable) => !evidence.has(variable),
    );

  // Returns whether it could.
  function* solve(families, mostCells) {
    const key = `${mostCells} ${Uint32Array.from(families, ({ id }) => id).sort()}`;
    if (!solved.has(key)) solved.set(key, exactAnswers(families, evidence, arity, mostCells));
    for (const found of solved.get(key) ?? []) if (left.delete(found[0])) yield found;
    return solved.get(key) !== null;
  }

  // The evidence's own parts come first, since they tell whether it is possible. One that is too
  // large is so in every part that holds it.
  const tooLarge = new Set();
  for (const families of parts([])) {
    if (!(yield* solve(families, MOST_CELLS))) tooLarge.add(families[0]);
  }
  for (const families of parts(left)) yield* solve(families, MOST_CELLS_AT_ONCE);
  // Quick answers go first, and children before parents, since one brings those of its ancestors.
  for (const mostCells of [FEW_CELLS, MOST_CELLS]) {
    for (const { child } of ancestry(graph, [...left]).reverse()) {
      if (!left.has(child)) continue;
      const own = parts([child]).find((families) => families.includes(graph[child]));
      if (!own.some((family) => tooLarge.has(family))) yield* solve(own, mostCells);
    }
  }
  for (const families of parts(left)) {
    const open = families.map(({ child }) => child).filter((child) => left.has(child));
    if (open.length && families.every(({ kind }) => kind)) {
      yield* sampledAnswers(families, open, samples, evidence, arity);
    }
  }
}
