// One graph's answers: all at once if it can, and else each from the part that bears on it.
import { exactAnswers } from "./exact.js";
import { ancestry, connectedGroups } from "./relevance.js";
import { sampledAnswers } from "./sampling.js";

// Yields [variable, answer] for those of the `wanted` that it can answer, as it finds them.
// `solved` keeps exact answers by their families, which many graphs share.
export function* answersOfGraph(graph, wanted, { evidence, arity, solved }, samples) {
  const left = new Set(wanted);
  const parts = (variables) =>
    connectedGroups(
      ancestry(graph, [...variables, ...evidence.keys()]),
      (variable) => !evidence.has(variable),
    );

  function* solve(families) {
    const key = String(Uint32Array.from(families, ({ id }) => id).sort());
    if (!solved.has(key)) solved.set(key, exactAnswers(families, evidence, arity));
    for (const found of solved.get(key) ?? []) if (left.delete(found[0])) yield found;
  }

  // The evidence's own parts come first, since they tell whether it is possible.
  for (const families of [...parts([]), ...parts(wanted)]) yield* solve(families);
  // Children go first, since one answer brings those of its ancestors.
  for (const { child } of ancestry(graph, [...left]).reverse()) {
    if (!left.has(child)) continue;
    yield* solve(parts([child]).find((families) => families.includes(graph[child])));
  }
  if (!arity.includes(0)) return;
  for (const families of parts(left)) {
    const open = families.map(({ child }) => child).filter((child) => left.has(child));
    if (open.length && families.every(({ kind }) => kind)) {
      yield* sampledAnswers(families, open, samples, evidence, arity);
    }
  }
}
