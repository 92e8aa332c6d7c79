// The box round a face: left, top, right and bottom, as fractions of the picture at any size.

import { clamp, h } from "./dom.js";

const SMALLEST = 0.02;
const CORNERS = { nw: [2, 3], ne: [0, 3], sw: [2, 1], se: [0, 1] }; // The edges that stay put.

export class Box {
  constructor(picture, { grabbed, changed }) {
    Object.assign(this, { picture, changed, edges: null });
    const corners = Object.keys(CORNERS).map((corner) => h("i", { "data-corner": corner }));
    this.element = h("div", { class: "box", hidden: true }, corners);
    picture.classList.add("drawable");
    picture.append(this.element);
    picture.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      event.preventDefault();
      document.activeElement?.blur();
      grabbed();
      this.#drag(event);
    });
  }

  set(edges) {
    this.edges = edges?.map((edge) => Math.round(clamp(edge, 0, 1) * 1e4) / 1e4) ?? null;
    this.element.hidden = !edges;
    if (edges) {
      const [left, top, right, bottom] = this.edges;
      this.element.style.inset = [top, 1 - right, 1 - bottom, left].map((edge) => `${edge * 100}%`).join(" ");
    }
    this.changed();
  }

  // Start with a box of about a face's shape, in the middle.
  place() {
    const half = (0.16 * this.picture.clientHeight) / this.picture.clientWidth;
    this.set([0.5 - half, 0.25, 0.5 + half, 0.65]);
  }

  move(across, down, from = this.edges) {
    const x = clamp(across, -from[0], 1 - from[2]);
    const y = clamp(down, -from[1], 1 - from[3]);
    this.set(from.map((edge, at) => edge + (at % 2 ? y : x)));
  }

  grow(across, down) {
    const [left, top, right, bottom] = this.edges;
    const x = Math.max(across, (SMALLEST - right + left) / 2);
    const y = Math.max(down, (SMALLEST - bottom + top) / 2);
    this.set([left - x, top - y, right + x, bottom + y]);
  }

  #point({ clientX, clientY }) {
    const { left, top, width, height } = this.picture.getBoundingClientRect();
    return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
  }

  // Dragging a corner resizes the box, its inside moves it, and anywhere else draws a new one.
  #drag(down) {
    const [start, before, moving] = [this.#point(down), this.edges, down.target === this.element];
    const [ax, ay] = CORNERS[down.target.dataset.corner]?.map((edge) => before[edge]) ?? start;
    const follow = (event) => {
      const [x, y] = this.#point(event);
      if (moving) this.move(x - start[0], y - start[1], before);
      else if (Math.abs(x - ax) >= SMALLEST && Math.abs(y - ay) >= SMALLEST) {
        this.set([Math.min(ax, x), Math.min(ay, y), Math.max(ax, x), Math.max(ay, y)]);
      }
    };
    const stop = () => this.picture.removeEventListener("pointermove", follow);
    this.picture.setPointerCapture(down.pointerId);
    this.picture.addEventListener("pointermove", follow);
    this.picture.addEventListener("lostpointercapture", stop, { once: true });
  }
}
