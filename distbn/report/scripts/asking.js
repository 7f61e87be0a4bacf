// The section in which the reader chooses evidence: what is asked, and which answers are shown.
import { Card, changeOf } from "./card.js";
import { jsonIn, offerMore } from "./dom.js";
import { evidenceItems, setUpEvidenceForm } from "./evidence-form.js";
import { ignoreSecondClicks } from "./gestures.js";
import { commandParts, outcomeParts } from "./outcome.js";
import { Question } from "./question.js";
import { mentions } from "./search.js";

const CARDS_AT_FIRST = 20;
const FURTHER_CARDS = 120;

export class Asking {
  #evidence = new Map();
  #source = 0;
  #priors = []; // a question for each source
  #question = null; // while there is evidence
  #cards = [];
  #beside = null; // the card beside the picture
  #mostCards = CARDS_AT_FIRST;
  #listeners = [];

  constructor(container) {
    this.container = container;
    const script = new Blob([this.#part("[type='text/plain']").textContent], {
      type: "text/javascript",
    });
    this.solver = { url: URL.createObjectURL(script), model: jsonIn(container) };
    this.model = JSON.parse(this.solver.model);
    setUpEvidenceForm(this.#part("form"), this.model.variables, (...given) =>
      this.#observe(...given),
    );
    ignoreSecondClicks(container);
    this.#part("[type=checkbox]").checked = this.model.variables.length > CARDS_AT_FIRST;
    this.#part("[type=checkbox]").onchange = () => this.#show();
    this.#part("[type=search]").oninput = () => this.#show();
    this.#part("[name=more]").onclick = () => {
      this.#mostCards += FURTHER_CARDS;
      this.#show();
    };
    this.#part("[name=source]")?.addEventListener("change", ({ target }) => {
      this.#source = target.selectedIndex;
      this.#ask();
    });
    this.#ask();
  }

  onEvidence(listener) {
    this.#listeners.push(listener);
  }

  // It is kept up to date until the next is asked for.
  cardBeside(number) {
    this.#beside = { number, card: this.#newCard(number) };
    this.#beside.card.show(this.#stateOf(number));
    return this.#beside.card.element;
  }

  #part(selector) {
    return this.container.querySelector(selector);
  }

  #newCard(number) {
    return new Card(this.model.variables[number], (value) => this.#observe(number, value));
  }

  #observe(number, value) {
    if (value === undefined) this.#evidence.delete(number);
    else this.#evidence.set(number, value);
    this.#ask();
  }

  #remove(numbers) {
    for (const number of numbers) this.#evidence.delete(number);
    this.#ask();
    this.#part("[name=variable]").focus({ preventScroll: true });
  }

  #ask() {
    const [source, evidence] = [this.#source, this.#evidence];
    const ask = (given) => new Question(this.solver, source, given, () => this.#show());
    this.#priors[source] ??= ask(new Map());
    this.#question?.stop();
    this.#question = evidence.size ? ask(evidence) : null;
    const items = evidenceItems(this.model.variables, evidence, (numbers) => this.#remove(numbers));
    this.#part(".evidence").replaceChildren(...items);
    this.#part(".command").replaceChildren(...commandParts(this.model, source, evidence));
    for (const listener of this.#listeners) listener(evidence);
    this.#show();
  }

  #stateOf(number) {
    const prior = this.#priors[this.#source];
    const question = this.#question ?? prior;
    return {
      observed: this.#evidence.get(number),
      now: question.answers.get(number),
      prior: prior.answers.get(number),
      hasEvidence: this.#evidence.size > 0,
      isSlow: !question.finished && question.done > 0,
    };
  }

  #show() {
    const { variables } = this.model;
    const prior = this.#priors[this.#source];
    const question = this.#question ?? prior;
    const states = variables.map((_, number) => this.#stateOf(number));
    const changes = states.map((state) => changeOf(state.now, state.prior));
    const slowest = question.finished && !prior.finished && !question.impossible ? prior : question;
    this.container.setAttribute("aria-busy", !slowest.finished);
    this.#part(".outcome").replaceChildren(
      ...outcomeParts(variables, this.#evidence, slowest, changes, prior.answers),
    );
    this.#beside?.card.show(states[this.#beside.number]);
    this.#showCards(states, changes);
  }

  #showCards(states, changes) {
    const { variables } = this.model;
    const filter = this.#part("[type=search]").value;
    const numbers = [...variables.keys()].filter((number) => mentions(variables[number], filter));
    if (this.#part("[type=checkbox]").checked) {
      const rank = (number) =>
        this.#evidence.has(number) ? Number.MAX_VALUE : changes[number].toFixed(9);
      numbers.sort((one, other) => rank(other) - rank(one));
    }
    const cards = numbers.slice(0, this.#mostCards).map((number) => {
      this.#cards[number] ??= this.#newCard(number);
      this.#cards[number].show(states[number]);
      return this.#cards[number].element;
    });
    const [list, focused] = [this.#part(".cards"), document.activeElement];
    if (
      cards.length !== list.children.length ||
      cards.some((card, at) => card !== list.children[at])
    ) {
      list.replaceChildren(...cards);
      if (list.contains(focused)) focused.focus();
    }
    offerMore(this.#part("[name=more]"), numbers.length - cards.length, "variable");
  }
}
