// The exact distribution of every unknown variable in some families: `probabilities` for a
// discrete one, and for a measurement the normal `components` of a mixture.
import { restricted } from "./factors.js";
import { factorOf } from "./families.js";
import { marginalsOf } from "./junction.js";
import { normalFactor } from "./normal.js";
import { connectedGroups } from "./relevance.js";

// A map from variables. Null if it takes more than `mostCells`, or if no formula gives it.
export function exactAnswers(families, evidence, arity, mostCells) {
  const isUnknown = (variable) => !evidence.has(variable);
  const linear = families.filter(({ kind }) => kind === "linear");
  const others = families.filter(({ kind }) => kind !== "linear");
  if (others.some(({ kind, measured }) => !kind || measured.some(isUnknown))) return null;
  const normals = connectedGroups(linear, (each) => isUnknown(each) && !arity[each]).map((group) =>
    normalFactor(group, evidence, arity),
  );
  if (normals.includes(null)) return null;
  const tables = others.map((each) => restricted(factorOf(each, evidence, arity), evidence, arity));
  const marginal = marginalsOf([...tables, ...normals], arity, mostCells);
  if (!marginal) return null;

  const answers = new Map();
  for (const variable of others.map(({ child }) => child).filter(isUnknown)) {
    answers.set(variable, { probabilities: marginal([variable]) });
  }
  for (const { scope, unknown, moments } of normals) {
    const weights = marginal(scope);
    unknown.forEach((variable, place) => {
      const components = moments.map(({ means, deviations }, cell) => ({
        weight: weights[cell],
        mean: means[place],
        deviation: deviations[place],
      }));
      answers.set(variable, { components });
    });
  }
  return answers;
}
