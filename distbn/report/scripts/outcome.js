// What the page says of a question as a whole, and the command that gives the same numbers.
import { counted, element } from "./dom.js";
import { FEW_ROWS } from "./parameters.js";

const NOTABLE_CHANGE = 0.005;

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
  return ["The same numbers, from the run's folder: ", element("code", words.join(" ").trim())];
}

function changedMost(variables, changes) {
  const ranked = [...changes.keys()]
    .filter((number) => changes[number] >= NOTABLE_CHANGE)
    .sort((one, other) => changes[other] - changes[one]);
  if (!ranked.length) return ["No other answer here changes by as much as half a point."];
  const names = ranked
    .slice(0, 3)
    .flatMap((number) => [", ", element("bdi.name", variables[number].name)]);
  return [
    `The evidence changes ${counted(ranked.length, "variable")}, most of all `,
    ...names.slice(1),
    ".",
  ];
}

export function outcomeParts(variables, evidence, question, changes) {
  const warning = (...content) => element("p.warning", ...content);
  if (question.failed) return [warning("The browser could not work this out.")];
  if (question.impossible) {
    const measured = [...evidence.keys()].some((number) => !variables[number].states.length);
    const chance = measured ? "0, or too small to compute with" : "0";
    return [
      warning(
        `This evidence is impossible: the network gives it a probability of ${chance}. Change or remove some of it.`,
      ),
    ];
  }
  if (!question.finished) return [element("p", `Working… ${Math.floor(100 * question.done)}%`)];
  const opening = ["No evidence yet, so these are the priors. Click a state to make it evidence."];
  const parts = [element("p", ...(evidence.size ? changedMost(variables, changes) : opening))];
  const failures = [...question.answers.values()].filter(({ failure }) => failure === "large");
  if (failures.length) {
    const which = `${failures.length.toLocaleString("en")} of the ${counted(variables.length, "variable")}`;
    parts.push(
      warning(
        `For ${which}, the part of the network that bears on the answer is too large for this page. The command below answers those too.`,
      ),
    );
  }
  const { rows, variable } = question.support;
  if (rows < FEW_ROWS) {
    const name = element("bdi.name", variables[variable].name);
    parts.push(
      warning(
        "Few rows agree with this evidence: ",
        String(rows),
        " in the table of ",
        name,
        ". Answers that rest on it are rough.",
      ),
    );
  }
  return parts;
}
