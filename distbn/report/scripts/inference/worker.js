// Answers one question, in a thread of its own so that the page never waits.
import { Average } from "./average.js";
import { readFamily } from "./families.js";
import { answersOfGraph } from "./graph.js";
import { Impossible } from "./junction.js";
import { alongLine } from "./mixture.js";
import { weakestSupport } from "./support.js";

const SAMPLES = 50_000;
const LEAST_SAMPLES_OF_A_GRAPH = 2_000;
const MILLISECONDS_BETWEEN_MESSAGES = 200;

function onModelScale(known, variables) {
  const scaled = (value, transform) =>
    transform ? alongLine(value, transform.values, transform.scores) : value;
  return new Map([...known].map(([at, value]) => [at, scaled(value, variables[at].transform)]));
}

// Each message has the `answers` that are whole by then, and the share of the work that is `done`.
function answerAll({ variables, families, sources }, source, known) {
  const { graphs, weights } = sources[source];
  const arity = variables.map(({ states }) => states.length);
  const question = { evidence: onModelScale(known, variables), arity, solved: new Map() };
  const read = [];
  const familyAt = (id, child) => {
    read[id] ??= readFamily(families[id], id, child, arity);
    return read[id];
  };
  const unknown = [...variables.keys()].filter((variable) => !known.has(variable));
  const averages = variables.map(() => new Average());
  const answers = new Map();
  let told = performance.now();
  graphs.forEach((ids, number) => {
    const wanted = unknown.filter((variable) => averages[variable].graphs === number);
    const samples = Math.max(Math.round(SAMPLES * weights[number]), LEAST_SAMPLES_OF_A_GRAPH);
    for (const [variable, found] of answersOfGraph(ids.map(familyAt), wanted, question, samples)) {
      const average = averages[variable];
      average.add(found, weights[number]);
      if (average.graphs === graphs.length) {
        answers.set(variable, average.answer(variables[variable].transform));
      }
      if (performance.now() - told < MILLISECONDS_BETWEEN_MESSAGES) continue;
      postMessage({ answers, done: (number + answers.size / variables.length) / graphs.length });
      told = performance.now();
    }
  });
  for (const variable of unknown) {
    if (!answers.has(variable)) answers.set(variable, { failure: "large" });
  }
  // The first families are those of the network in the picture.
  const own = variables.map((_, child) => familyAt(child, child));
  return { answers, support: weakestSupport(own, question.evidence, arity) };
}

addEventListener("message", ({ data: { model, source, evidence } }) => {
  try {
    postMessage({ ...answerAll(JSON.parse(model), source, evidence), finished: true });
  } catch (error) {
    if (!(error instanceof Impossible)) throw error;
    postMessage({ answers: new Map(), impossible: true, finished: true });
  }
});
