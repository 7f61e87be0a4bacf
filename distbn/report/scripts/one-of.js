// One part of several at a time. Rows and points anywhere on the page may bring one up.

export function setUpOneOf(container) {
  const select = container.querySelector("select");
  const parts = [...container.querySelectorAll(":scope > [data-part]")];
  const names = new Set(parts.map((part) => part.dataset.part));
  const triggers = [...document.querySelectorAll("[data-shows]")].filter((each) =>
    names.has(each.dataset.shows),
  );

  function show(name) {
    select.value = name;
    for (const part of parts) part.hidden = part.dataset.part !== name;
    for (const each of triggers) each.setAttribute("aria-current", each.dataset.shows === name);
  }

  for (const trigger of triggers) {
    const bringUp = () => {
      show(trigger.dataset.shows);
      container.scrollIntoView({ block: "nearest" });
    };
    trigger.tabIndex = 0;
    // The first click of two scrolls the page, so the second may land on another trigger.
    trigger.addEventListener("click", ({ detail }) => detail < 2 && bringUp());
    trigger.addEventListener("keydown", ({ key }) => key === "Enter" && bringUp());
  }
  select.addEventListener("change", () => show(select.value));
  show(select.value);
}
