// Making elements. A string always becomes a text node, so no name can become markup.

// `tag` may end in classes, as in "p.note".
export function element(tag, ...content) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes);
  made.append(...content.filter((part) => part != null));
  return made;
}

export function svgElement(tag, attributes = {}, ...content) {
  const made = document.createElementNS(document.querySelector("svg").namespaceURI, tag);
  setAttributes(made, attributes);
  made.append(...content);
  return made;
}

export function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
}

export function button(onClick, ...content) {
  return Object.assign(element("button", ...content), { type: "button", onclick: onClick });
}

// So that a right-to-left name does not reorder what stands around it.
export function isolated(text) {
  return `\u2068${text}\u2069`;
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// For the button under a list that is not yet whole.
export function offerMore(control, left, noun) {
  control.textContent = `Show more (${counted(left, noun)} not shown)`;
  control.hidden = !left;
}

// For comparing what is typed with what is shown.
export function folded(text) {
  return text.normalize("NFKC").trim().toLowerCase();
}

export function jsonIn(container) {
  return container.querySelector("script[type='application/json']").textContent;
}
