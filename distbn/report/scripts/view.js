// What part of a picture is in view: the point at the canvas's centre, and the scale.

const LARGEST_FIT = 1.5; // pixels to a unit of the picture
const LARGEST_SCALE = 5;
const MARGIN = 16; // pixels

function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

export function centreOf({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

export class View {
  x = 0;
  y = 0;
  scale = 1;
  kept = null; // a box that zooming must not lose
  #fitted; // the box that fills the canvas, until the reader moves the view
  #size = { width: 1, height: 1 };

  constructor(canvas, onChange) {
    this.canvas = canvas;
    this.svg = canvas.querySelector("svg");
    this.onChange = onChange;
    const { width, height } = this.svg.viewBox.baseVal;
    this.whole = { x: 0, y: 0, width, height };
    this.#fitted = this.whole;
    canvas.parentElement.style.setProperty("--aspect", height / width);
    canvas.parentElement.style.setProperty("--tallest", `${height * LARGEST_FIT}px`);
    new ResizeObserver(() => this.resize()).observe(canvas);
  }

  get box() {
    const [width, height] = [this.#size.width / this.scale, this.#size.height / this.scale];
    return { x: this.x - width / 2, y: this.y - height / 2, width, height };
  }

  resize() {
    if (!this.canvas.clientWidth) return; // it is hidden
    this.#size = { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
    if (this.#fitted) this.fit(this.#fitted);
    else this.look(this.x, this.y, this.scale);
  }

  look(x, y, scale) {
    this.#fitted = null;
    this.x = clamp(x, 0, this.whole.width);
    this.y = clamp(y, 0, this.whole.height);
    this.scale = scale;
    this.svg.setAttribute("viewBox", Object.values(this.box).join(" "));
    this.onChange(scale);
  }

  fit(box) {
    const { x, y } = centreOf(box);
    this.look(x, y, this.#scaleToFit(box));
    this.#fitted = box;
  }

  // By so many pixels.
  pan(across, down) {
    this.look(this.x + across / this.scale, this.y + down / this.scale, this.scale);
  }

  // The `anchor` stays where it is on the screen.
  zoom(factor, anchor = this.#holds(this.kept) ? centreOf(this.kept) : this) {
    const keeps = this.#holds(this.kept);
    const scale = clamp(this.scale * factor, this.#scaleToFit(this.whole) / 1.5, LARGEST_SCALE);
    const ratio = this.scale / scale;
    const towards = (axis) => anchor[axis] + (this[axis] - anchor[axis]) * ratio;
    this.look(towards("x"), towards("y"), scale);
    if (keeps) this.#reveal(this.kept);
  }

  inPicture({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  #holds(box) {
    if (!box) return false;
    const [{ x, y }, { width, height }] = [centreOf(box), this.box];
    return Math.abs(x - this.x) <= width / 2 && Math.abs(y - this.y) <= height / 2;
  }

  // Moves as little as it can.
  #reveal(box) {
    const [centre, visible] = [centreOf(box), this.box];
    const nearest = (axis, side) => {
      const room = Math.max((visible[side] - box[side]) / 2 - MARGIN / this.scale, 0);
      return clamp(this[axis], centre[axis] - room, centre[axis] + room);
    };
    this.look(nearest("x", "width"), nearest("y", "height"), this.scale);
  }

  #scaleToFit({ width, height }) {
    return Math.min(LARGEST_FIT, this.#size.width / width, this.#size.height / height);
  }
}
