// One variable's distribution with the evidence, beside its prior.
import { button, element } from "./dom.js";

const LONGEST_STATE_BESIDE_A_BAR = 10; // letters
const NOISE = 2; // times an answer's error: four standard errors of an even chance
const FAILURES = {
  large: "Too large to work out in this page.",
  rare: "The evidence is too unlikely for this page to estimate an answer.",
};

function percent(probability) {
  if (probability === undefined) return "";
  if (probability < 0.0005) return probability ? "<0.1%" : "0%";
  if (probability > 0.9995) return probability < 1 - 1e-12 ? ">99.9%" : "100%";
  return `${(100 * probability).toFixed(1)}%`;
}

// With the digits that matter beside a spread of this `width`.
function rounded(number, width) {
  const digits = Math.max(2 - Math.floor(Math.log10(width || 1)), 0);
  if (digits > 8) return number.toExponential(2);
  return number.toLocaleString("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

function bar(kind, from, to) {
  const made = element(`i.bar.${kind}`);
  Object.assign(made.style, { marginLeft: `${100 * from}%`, width: `${100 * (to - from)}%` });
  return made;
}

// From 0 to 1: the probability that moved, or how far a measurement's quantiles did for their span.
// What sampling alone could have moved does not count.
export function changeOf(now, prior) {
  if (!now || !prior || now.failure || prior.failure) return 0;
  const key = now.probabilities ? "probabilities" : "quantiles";
  const moved = now[key].reduce((sum, each, at) => sum + Math.abs(each - prior[key][at]), 0);
  const span = now.quantiles ? prior.quantiles[2] - prior.quantiles[0] : 1;
  return Math.max(moved / 2 / span - NOISE * Math.hypot(now.error, prior.error), 0);
}

class States {
  constructor({ states, order }, observe) {
    this.rows = order.map((state) => {
      const cells = ["span.bars", "b.now", "span.prior"].map((tag) => element(tag));
      const toggle = () => observe(state === this.observed ? undefined : state);
      return { state, cells, row: button(toggle, element("bdi", states[state]), ...cells) };
    });
    this.element = element("div.states", ...this.rows.map(({ row }) => row));
    const isLong = (state) => state.length > LONGEST_STATE_BESIDE_A_BAR;
    this.element.classList.toggle("long", states.some(isLong));
  }

  show({ observed, now, prior, hasEvidence }) {
    this.observed = observed;
    for (const { state, row, cells } of this.rows) {
      const [bars, nowCell, priorCell] = cells;
      const after = observed === undefined ? now?.probabilities?.[state] : +(state === observed);
      const before = hasEvidence ? prior?.probabilities?.[state] : undefined;
      bars.replaceChildren(bar(hasEvidence ? "now" : "prior", 0, after ?? 0));
      if (hasEvidence) bars.append(bar("prior", 0, before ?? 0));
      Object.assign(nowCell, { textContent: percent(after), title: after ?? "" });
      Object.assign(priorCell, { textContent: percent(before), title: before ?? "" });
      row.setAttribute("aria-pressed", state === observed);
    }
  }
}

class Measurement {
  constructor({ name }, observe) {
    this.input = Object.assign(element("input"), {
      type: "number",
      step: "any",
      placeholder: "unknown",
    });
    this.input.setAttribute("aria-label", `The value of ${name}`);
    this.input.onchange = () => observe(this.input.value ? this.input.valueAsNumber : undefined);
    this.spreads = element("div");
    this.element = element(
      "div.measurement",
      this.spreads,
      element("label.tools", "Its value", this.input),
    );
  }

  show({ observed, now, prior, hasEvidence }) {
    if (document.activeElement !== this.input) this.input.value = observed ?? "";
    const found = Object.entries(hasEvidence ? { now, prior } : { prior }).filter(
      ([, answer]) => answer?.quantiles,
    );
    const ends = found.flatMap(([, { quantiles }]) => quantiles);
    const [least, most] = [Math.min(...ends), Math.max(...ends)];
    const along = (number) => (number - least) / (most - least || 1);
    const spreads = found.map(([kind, { mean, deviation, quantiles }]) => {
      const [low, median, high] = quantiles;
      const figure = (number) =>
        Object.assign(element("b", rounded(number, high - low)), { title: number });
      const range = bar(kind, along(low), along(high));
      range.style.setProperty("--median", `${(100 * (median - low)) / (high - low)}%`);
      const moments =
        mean === undefined
          ? []
          : ["; mean ", figure(mean), ", standard deviation ", figure(deviation)];
      const text = [
        kind === "prior" ? "Prior median " : "Median ",
        figure(median),
        ", 95% from ",
        figure(low),
        " to ",
        figure(high),
        ...moments,
      ];
      return element(`div.spread.${kind}`, element("span.bars", range), element("p", ...text));
    });
    this.spreads.replaceChildren(...spreads);
  }
}

function remarkOn(variable, { observed, now: answer, isSlow }) {
  if (!answer && observed === undefined && isSlow) return "Working…";
  if (answer?.failure) return FAILURES[answer.failure];
  if (!answer?.error) return "";
  const error = variable.states.length
    ? `at most ${Number((50 * answer.error).toPrecision(1))} percentage points`
    : `about ${Number((100 * answer.error).toPrecision(1))}% of the standard deviation`;
  return `Estimated by sampling, with a standard error of ${error}.`;
}

export class Card {
  // `observe` takes a state or a number, or undefined to take the evidence back.
  constructor(variable, observe) {
    this.variable = variable;
    this.body = new (variable.states.length ? States : Measurement)(variable, observe);
    this.remark = element("p.note");
    const label = variable.label ? element("p.label", element("bdi", variable.label)) : null;
    const heading = element("h3", element("bdi", variable.name));
    this.element = element("div.card", heading, label, this.body.element, this.remark);
  }

  show(state) {
    this.body.show(state);
    this.element.classList.toggle("observed", state.observed !== undefined);
    this.element.classList.toggle("compared", state.hasEvidence);
    this.remark.textContent = remarkOn(this.variable, state);
  }
}
