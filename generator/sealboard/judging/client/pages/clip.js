// A shot of a local video, looping. Its picture is exactly the video's, with no bars inside it.

import { button, clamp, h } from "./dom.js";

const videoAddress = (id) => `video?id=${encodeURIComponent(id)}`;
const rates = new Map();
let muted = false;

function frameRate(id) {
  if (!rates.has(id)) rates.set(id, fetch(`rate?id=${encodeURIComponent(id)}`).then((reply) => reply.json()));
  return rates.get(id);
}

// Resolve with whether the frame at `time` could be loaded.
export function load(video, id, time) {
  return new Promise((resolve) => {
    video.addEventListener("error", () => resolve(false), { once: true });
    video.addEventListener("seeked", () => resolve(time < video.duration), { once: true });
    video.addEventListener("loadedmetadata", () => (video.currentTime = time), { once: true });
    video.src = videoAddress(id);
  });
}

export function release(video) {
  video.removeAttribute("src");
  video.load();
}

const clock = (time) => `${Math.floor(time / 60)}:${(time % 60).toFixed(2).padStart(5, "0")}`;

export class Clip {
  constructor(item, conversion) {
    this.item = item;
    this.margin = 0;
    this.rate = 25;
    this.onmove = () => {};
    this.video = h("video", { preload: "auto", playsinline: true, "aria-label": "The shot" });
    this.picture = h("div", { class: "picture" }, this.video);
    this.time = h("span", { class: "quiet time" });
    this.slider = h("input", {
      type: "range", step: "any", tabindex: -1, "aria-label": "Time in the shot",
      input: () => this.seek(this.slider.valueAsNumber),
    });
    this.playButton = button("Pause", null, () => this.toggle(), { class: "play" });
    this.soundButton = button("Mute", null, () => this.mute(), { class: "play" });
    const screen = h("div", { class: "screen" }, this.picture);
    const controls = h("div", { class: "controls" }, this.playButton, this.slider, this.time, this.soundButton);
    this.element = h("div", { class: "clip" }, screen, controls);
    for (const event of ["timeupdate", "play", "pause", "ended"]) {
      this.video.addEventListener(event, () => this.#follow());
    }
    this.ready = conversion ? load(this.video, item.video, this.start) : Promise.resolve(false);
    this.ready.then((loaded) => {
      this.broken = !loaded || !this.video.videoWidth;
      if (this.broken) return screen.replaceChildren(this.#trouble(conversion));
      this.picture.style.setProperty("--ratio", this.video.videoWidth / this.video.videoHeight);
      frameRate(item.video).then((rate) => (this.rate = rate), () => {});
    });
  }

  // A little inside the shot, so that no frame of its neighbours is shown.
  get start() {
    return Math.max(0, this.item.start - this.margin) + 0.005;
  }

  get end() {
    return Math.min(this.item.end + this.margin, this.video.duration || Infinity) - 0.02;
  }

  async play() {
    this.wanted = true;
    await this.ready;
    if (!this.wanted || this.broken) return;
    this.video.muted = muted;
    this.video.play().catch(() => this.#follow());
    const tick = () => {
      this.#follow();
      if (this.wanted) this.frame = requestAnimationFrame(tick);
    };
    cancelAnimationFrame(this.frame);
    tick();
  }

  pause() {
    this.wanted = false;
    this.video.pause();
  }

  toggle() {
    return this.video.paused ? this.play() : this.pause();
  }

  mute() {
    this.video.muted = muted = !muted;
    this.#follow();
  }

  seek(time) {
    this.pause();
    this.video.currentTime = clamp(time, this.start, Math.max(this.start, this.end));
    this.onmove();
  }

  // Aim at the middle of a frame, where rounding cannot pick its neighbour.
  step(frames) {
    this.seek((Math.floor(this.video.currentTime * this.rate) + frames + 0.5) / this.rate);
  }

  dispose() {
    this.pause();
    release(this.video);
  }

  #follow() {
    const { video, slider, start, end } = this;
    if (this.wanted && !video.seeking && (video.currentTime >= end || video.ended)) {
      video.currentTime = start;
      video.play().catch(() => {});
    }
    Object.assign(slider, { min: start, max: end, value: video.currentTime });
    this.time.textContent = clock(video.currentTime);
    this.playButton.textContent = video.paused ? "Play" : "Pause";
    this.soundButton.textContent = muted ? "Unmute" : "Mute";
    this.picture.classList.toggle("playing", !video.paused);
  }

  #trouble(conversion) {
    const short = this.video.duration <= this.start;
    const [title, advice] = !conversion
      ? ["is not in your media’s folder", "Add it there, and start the command again."]
      : short
        ? ["ends before this shot", "Obtain the whole video, and start the command again."]
        : ["will not play here", "Convert it with this line, and start the command again."];
    return h("div", { class: "trouble" },
      h("h2", {}, `${this.item.video} ${title}`),
      h("p", {}, `${advice} Or hand its items back, with H.`),
      conversion && !short && h("code", {}, conversion));
  }
}
