// Moving the view with a mouse, fingers or keys.

export const ZOOM_STEP = 1.5;
const KEY_STEP = 60; // pixels
const LONGEST_CLICK = 5; // pixels, past which it is a drag
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TAKING_KEYS = ".canvas, .tools > button, aside > h3"; // elsewhere, arrows have another use
const ZOOMS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };

export function followPointers(view, onClick) {
  const pointers = new Map();
  let travelled = 0;
  view.canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 0) pointers.set(event.pointerId, event);
    travelled = 0;
  });
  addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    pointers.set(event.pointerId, event);
    const [across, down] = [event.clientX - before.clientX, event.clientY - before.clientY];
    travelled += Math.hypot(across, down);
    const other = [...pointers.values()].find((each) => each !== event);
    if (!other) return view.pan(-across, -down);
    const gap = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
    view.zoom(gap(event) / gap(before), view.inPicture(other));
  });
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, (event) => pointers.delete(event.pointerId));
  }
  view.canvas.addEventListener("click", ({ target }) => {
    if (travelled < LONGEST_CLICK) onClick(target);
  });
  view.canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // the wheel alone scrolls the page
    event.preventDefault();
    const notches = Math.min(Math.max(event.deltaY / 30, -1), 1);
    view.zoom(1.3 ** -notches, view.inPicture(event));
  });
}

export function followKeys(view, container) {
  container.addEventListener("keydown", (event) => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    if (ctrlKey || metaKey || altKey || !target.matches(TAKING_KEYS)) return;
    if (key in ARROWS) view.pan(...ARROWS[key].map((sign) => sign * KEY_STEP));
    else if (key in ZOOMS) view.zoom(ZOOMS[key]);
    else if (key === "0") view.fit(view.whole);
    else return;
    event.preventDefault();
  });
}

// The first click of two may move what lies under the pointer, and the second would hit something else.
export function ignoreSecondClicks(container) {
  const ignore = (event) => {
    if (event.detail > 1 && !event.target.closest(".tools")) event.stopPropagation();
  };
  container.addEventListener("click", ignore, { capture: true });
}
