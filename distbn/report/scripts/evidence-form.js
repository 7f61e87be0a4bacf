// Adding evidence from lists, and the evidence so far, each piece with a button that removes it.
import { button, element, isolated } from "./dom.js";
import { valueText } from "./outcome.js";

export function setUpEvidenceForm(form, variables, observe) {
  const { variable: names, state: states, number: amount } = form.elements;
  const options = variables.map(
    ({ name, label }, number) => new Option(label ? `${name}: ${label}` : name, number),
  );
  names.append(...options);

  function offerValues() {
    const variable = variables[names.value];
    states.replaceChildren(
      ...variable.order.map((state) => new Option(variable.states[state], state)),
    );
    states.hidden = !variable.states.length;
    Object.assign(amount, { hidden: !states.hidden, required: states.hidden, value: "" });
  }

  names.addEventListener("change", offerValues);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    observe(Number(names.value), states.hidden ? amount.valueAsNumber : Number(states.value));
  });
  offerValues();
}

// `remove` takes the numbers of variables.
export function evidenceItems(variables, evidence, remove) {
  const items = [...evidence].map(([number, value]) => {
    const [{ name }, text] = [variables[number], valueText(variables[number], value)];
    const chip = button(() => remove([number]), element("bdi", name), " = ", element("bdi", text));
    chip.setAttribute("aria-label", `Remove ${isolated(name)} = ${isolated(text)}`);
    return element("li", chip);
  });
  const clear = element(
    "li.clear",
    button(() => remove([...evidence.keys()]), "Clear all"),
  );
  return items.length > 1 ? [...items, clear] : items;
}
