// What the page says of a question as a whole, and the command that gives the same numbers.
import { counted, element } from "./dom.js";
import { FEW_ROWS } from "./parameters.js";

const NOTABLE_CHANGE = 0.005;
const NAMED_CHANGES = 3;
const NO_EVIDENCE = "No evidence yet, so these are the priors. Click a state to make it evidence.";
const SHORTFALLS = {
  sampled:
    "the network is too large or too complex for this page to answer exactly. Those answers are estimated by sampling, and differ a little from those of the command below.",
  rare: "the network is too large or too complex to answer exactly, and the evidence too unlikely for this page to estimate an answer. Remove some of it, or use the command below.",
  large:
    "a table that bears on the answer is too large for this page. The command below answers those too.",
};

function shellWord(text) {
  return /^[\w.,:=+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function valueText({ states }, value) {
  return states.length ? states[value] : String(value);
}

export function commandParts({ variables, sources }, source, evidence) {
  const given = [...evidence].map(([number, value]) => {
    const variable = variables[number];
    return `--given ${shellWord(`${variable.name}=${valueText(variable, value)}`)}`;
  });
  const words = ["distbn query RUN VARIABLE", ...given, sources[source].flag];
  const command = element("code", words.join(" ").trim());
  return ["This command gives the same numbers, where RUN is the run's folder: ", command];
}

function changedMost(variables, changes, answers) {
  const ranked = [...changes.keys()]
    .filter((number) => changes[number] >= NOTABLE_CHANGE)
    .sort((one, other) => changes[other] - changes[one]);
  if (!ranked.length && answers.some(({ failure }) => failure)) return [];
  if (!ranked.length) return ["The evidence hardly changes any other answer."];
  const names = ranked
    .slice(0, NAMED_CHANGES)
    .flatMap((number) => [", ", element("bdi.name", variables[number].name)]);
  const link = ranked.length > NAMED_CHANGES ? ", most of all" : ":";
  const count = counted(ranked.length, "answer");
  return [`The evidence changes ${count}${link} `, ...names.slice(1), "."];
}

function fewRows({ rows, variable }, variables) {
  const some = rows ? `only ${counted(rows, "row")}` : "no rows";
  return [
    "Some answers are rough: the table of ",
    element("bdi.name", variables[variable].name),
    ` has ${some} of data with this evidence.`,
  ];
}

function extrapolations(variables, evidence, priors) {
  const far = [...evidence].filter(([number, value]) => {
    const limits = priors.get(number)?.limits;
    return limits && (value < limits[0] || value > limits[1]);
  });
  return far.map(([number]) => [
    element("bdi.name", variables[number].name),
    " is far outside its usual values, so the answers are extrapolations.",
  ]);
}

// Of the answers that are not exact, or not there.
function shortfalls(answers, variables) {
  const kinds = answers.map(({ failure, error }) => failure ?? (error ? "sampled" : "exact"));
  return Object.entries(SHORTFALLS).flatMap(([kind, text]) => {
    const count = kinds.filter((each) => each === kind).length;
    const which = `${count.toLocaleString("en")} of the ${counted(variables.length, "variable")}`;
    return count ? [`For ${which}, ${text}`] : [];
  });
}

function impossible(variables, evidence) {
  const measured = [...evidence.keys()].some((number) => !variables[number].states.length);
  const chance = measured ? "0, or too small to compute with" : "0";
  return `This evidence is impossible: the network gives it a probability of ${chance}. Change or remove some of it.`;
}

export function outcomeParts(variables, evidence, question, changes, priors) {
  const warning = (...content) => element("p.warning", ...content);
  if (question.failed) return [warning("The browser could not work this out.")];
  if (question.impossible) return [warning(impossible(variables, evidence))];
  if (!question.finished) return [element("p", `Working… ${Math.floor(100 * question.done)}%`)];
  const answers = [...question.answers.values()];
  const summary = evidence.size ? changedMost(variables, changes, answers) : [NO_EVIDENCE];
  const parts = [element("p", ...summary)];
  parts.push(...extrapolations(variables, evidence, priors).map((each) => warning(...each)));
  parts.push(...shortfalls(answers, variables).map((text) => warning(text)));
  if (question.support.rows < FEW_ROWS) {
    parts.push(warning(...fewRows(question.support, variables)));
  }
  return parts;
}
