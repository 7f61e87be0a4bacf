// Likelihood weighting, for the questions about measurements that no formula answers.
import { sharesFromLogs, total } from "./factors.js";
import { linearMean, lineOf, stateProbabilities } from "./families.js";
import { merged } from "./mixture.js";

const COMPONENTS = 64;

// Park and Miller's generator, so that one question always gets one answer.
let randomState = 20_000_003;

function uniform() {
  randomState = (randomState * 48_271) % 2_147_483_647;
  return randomState / 2_147_483_647;
}

function standardNormal() {
  return Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

// Sets the child in `values`, unless it is observed. Returns the log likelihood of what is.
function drawChild(family, values, observed, arity) {
  const line = lineOf(family, values, arity);
  if (family.kind === "linear") {
    const [mean, deviation] = [linearMean(family, line, values), family.deviations[line]];
    if (observed !== undefined)
      return -(((observed - mean) / deviation) ** 2) / 2 - Math.log(deviation);
    values.set(family.child, mean + deviation * standardNormal());
    return 0;
  }
  const probabilities = stateProbabilities(family, line, values, arity);
  if (observed !== undefined) return Math.log(probabilities[observed]);
  let state = 0;
  for (let left = uniform(); state < probabilities.length - 1; state++) {
    left -= probabilities[state];
    if (left < 0) break;
  }
  values.set(family.child, state);
  return 0;
}

// Neighbouring draws become one component.
function asComponents(draws, weights) {
  const groups = Array.from({ length: COMPONENTS + 1 }, () => []);
  let below = 0;
  for (const draw of [...draws.keys()].sort((one, other) => draws[one] - draws[other])) {
    if (!weights[draw]) continue;
    groups[Math.floor(below * COMPONENTS)].push({
      weight: weights[draw],
      mean: draws[draw],
      deviation: 0,
    });
    below += weights[draw];
  }
  return groups.filter((group) => group.length).map(merged);
}

function asProbabilities(draws, weights, states) {
  const probabilities = new Float64Array(states);
  for (const [draw, state] of draws.entries()) probabilities[state] += weights[draw];
  return probabilities;
}

// As `exactAnswers`, for the `wanted` variables. Each answer has its effective number of `samples`.
export function sampledAnswers(families, wanted, count, evidence, arity) {
  const values = new Map(evidence);
  const draws = new Map(wanted.map((variable) => [variable, new Float64Array(count)]));
  const logWeights = new Float64Array(count);
  for (let draw = 0; draw < count; draw++) {
    for (const family of families) {
      logWeights[draw] += drawChild(family, values, evidence.get(family.child), arity);
    }
    for (const [variable, drawn] of draws) drawn[draw] = values.get(variable);
  }
  const weights = sharesFromLogs(logWeights);
  const samples = total(weights) && 1 / total(weights.map((weight) => weight ** 2));
  const answer = (drawn, states) =>
    states
      ? { samples, probabilities: asProbabilities(drawn, weights, states) }
      : { samples, components: asComponents(drawn, weights) };
  return new Map([...draws].map(([variable, drawn]) => [variable, answer(drawn, arity[variable])]));
}
