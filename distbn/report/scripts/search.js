// Finding a variable by its name or label.
import { element, folded } from "./dom.js";

let suggestionLists = 0;

export function mentions({ name, label }, text) {
  return folded(`${name}\n${label}`).includes(folded(text));
}

function bestMatch(variables, text) {
  const wanted = folded(text);
  return (
    variables.find(({ name }) => name === text) ??
    variables.find(({ name }) => folded(name) === wanted) ??
    variables.find(({ name }) => folded(name).includes(wanted)) ??
    variables.find((variable) => mentions(variable, text))
  );
}

// `onFound` gets a variable, or null once the text is cleared. `onMissed` gets the text.
export function setUpSearch(input, variables, onFound, onMissed) {
  const list = element("datalist", ...variables.map(({ name, label }) => new Option(label, name)));
  list.id = `variables-${++suggestionLists}`;
  input.after(list);
  input.setAttribute("list", list.id);

  function find() {
    const found = input.value.trim() ? bestMatch(variables, input.value) : null;
    if (found === undefined) onMissed(input.value);
    else onFound(found);
  }

  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    find();
  });
  input.addEventListener("input", ({ inputType = "insertReplacementText" }) => {
    const isSuggestion = inputType === "insertReplacementText";
    if (isSuggestion || !input.value) find();
  });
}
