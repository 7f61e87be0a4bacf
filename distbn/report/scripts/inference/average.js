// One variable's answers from several graphs, each with its share of the weight.
import { figuresOf } from "./mixture.js";

const FEWEST_SAMPLES = 100;

export class Average {
  graphs = 0;
  #probabilities;
  #components = [];
  #variance = 0; // of sampling, for a quantity whose own is 1

  add({ probabilities, components = [], samples = Infinity }, share) {
    this.graphs++;
    this.#variance += share ** 2 / samples;
    this.#probabilities = probabilities?.map(
      (each, state) => share * each + (this.#probabilities?.[state] ?? 0),
    );
    for (const each of components) this.#components.push({ ...each, weight: share * each.weight });
  }

  answer(transform) {
    if (this.#variance > 1 / FEWEST_SAMPLES) return { failure: "rare" };
    const found = this.#probabilities
      ? { probabilities: [...this.#probabilities] }
      : figuresOf(this.#components, transform);
    return { ...found, error: Math.sqrt(this.#variance) };
  }
}
