// Likelihood weighting, for the questions that are too large or that no formula answers.
import { sharesFromLogs, total } from "./factors.js";
import { linearMean, logisticProbabilities } from "./families.js";
import { merged } from "./mixture.js";

const COMPONENTS = 64;

// Marsaglia's xorshift (2003), so that one question always gets one answer.
const randomState = Int32Array.of(20_000_003);

function uniform() {
  randomState[0] ^= randomState[0] << 13;
  randomState[0] ^= randomState[0] >>> 17;
  randomState[0] ^= randomState[0] << 5;
  return (randomState[0] >>> 0) / 2 ** 32;
}

function standardNormal() {
  return Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

// One column of draws for each variable, and each draw's likelihood of the evidence.
class Sample {
  columns = new Map();

  constructor(count, evidence, arity) {
    Object.assign(this, { count, evidence, arity, logWeights: new Float64Array(count) });
    for (const [variable, value] of evidence) this.#newColumn(variable).fill(value);
  }

  // After the families of its parents.
  add(family) {
    const observed = this.evidence.has(family.child);
    const column = observed ? this.columns.get(family.child) : this.#newColumn(family.child);
    if (family.kind === "linear") this.#addNumbers(family, column, observed);
    else this.#addStates(family, column, observed);
  }

  #newColumn(variable) {
    const column = new (this.arity[variable] ? Uint8Array : Float64Array)(this.count);
    this.columns.set(variable, column);
    return column;
  }

  #lines({ discrete }) {
    const lines = new Uint32Array(this.count);
    for (const parent of discrete) {
      const [states, column] = [this.arity[parent], this.columns.get(parent)];
      for (let draw = 0; draw < lines.length; draw++) {
        lines[draw] = lines[draw] * states + column[draw];
      }
    }
    return lines;
  }

  #valuesIn(draw) {
    return { get: (variable) => this.columns.get(variable)[draw] };
  }

  #addNumbers(family, column, observed) {
    this.#lines(family).forEach((line, draw) => {
      const mean = linearMean(family, line, this.#valuesIn(draw));
      const deviation = family.deviations[line];
      if (observed) {
        this.logWeights[draw] -= ((column[draw] - mean) / deviation) ** 2 / 2 + Math.log(deviation);
      } else column[draw] = mean + deviation * standardNormal();
    });
  }

  #addStates(family, column, observed) {
    const [lines, states, { table }] = [this.#lines(family), this.arity[family.child], family];
    for (let draw = 0; draw < lines.length; draw++) {
      const probabilities =
        table ?? logisticProbabilities(family, lines[draw], this.#valuesIn(draw), states);
      const first = table ? lines[draw] * states : 0;
      if (observed) this.logWeights[draw] += Math.log(probabilities[first + column[draw]]);
      else column[draw] = drawState(probabilities, first, states);
    }
  }
}

function drawState(probabilities, first, states) {
  let left = uniform();
  for (let state = 0; state < states - 1; state++) {
    left -= probabilities[first + state];
    if (left < 0) return state;
  }
  return states - 1;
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
  for (let draw = 0; draw < draws.length; draw++) probabilities[draws[draw]] += weights[draw];
  return probabilities;
}

// As `exactAnswers`, for the `wanted` variables. Each answer has its effective number of `samples`.
export function sampledAnswers(families, wanted, count, evidence, arity) {
  const sample = new Sample(count, evidence, arity);
  for (const family of families) sample.add(family);
  const weights = sharesFromLogs(sample.logWeights);
  const samples = total(weights) && 1 / total(weights.map((weight) => weight ** 2));
  const answer = (drawn, states) =>
    states
      ? { samples, probabilities: asProbabilities(drawn, weights, states) }
      : { samples, components: asComponents(drawn, weights) };
  return new Map(wanted.map((each) => [each, answer(sample.columns.get(each), arity[each])]));
}
