// A mugshot is a video, a time and a box. It is drawn here, from the judge's own copy.

import { load, release } from "./clip.js";
import { h } from "./dom.js";

const SIZE = 256;
const drawn = new Map();
let last = Promise.resolve();

// Fit the box into the canvas without stretching it.
export function crop(canvas, video, [left, top, right, bottom]) {
  const [width, height] = [(right - left) * video.videoWidth, (bottom - top) * video.videoHeight];
  const scale = SIZE / Math.max(width, height);
  const context = canvas.getContext("2d");
  context.setTransform(1, 0, 0, 1, 0, 0);
  context.clearRect(0, 0, SIZE, SIZE);
  context.save();
  context.translate((SIZE - width * scale) / 2, (SIZE - height * scale) / 2);
  context.scale(scale, scale);
  context.beginPath();
  context.rect(0, 0, width, height);
  context.clip();
  context.drawImage(video, -left * video.videoWidth, -top * video.videoHeight, video.videoWidth, video.videoHeight);
  context.restore();
}

export const blank = () => h("canvas", { class: "mugshot", width: SIZE, height: SIZE, "aria-hidden": "true" });

async function draw({ video: id, time, box }) {
  const video = h("video", { preload: "metadata" });
  const canvas = (await load(video, id, time)) && video.videoWidth ? blank() : null;
  if (canvas) crop(canvas, video, box);
  release(video);
  return canvas;
}

// Return a person's picture, which fills in once drawn. One is drawn at a time, in the order asked.
export function mugshot(source, conversions) {
  const absent = (why) => h("span", { class: "mugshot absent" }, why);
  if (!source) return absent("No mugshot");
  if (!Object.hasOwn(conversions, source.video)) return absent("Video missing");
  const key = JSON.stringify(source);
  if (!drawn.has(key)) drawn.set(key, (last = last.then(() => draw(source))));
  const canvas = blank();
  canvas.classList.add("loading");
  drawn.get(key).then((picture) => {
    if (!picture) return canvas.replaceWith(absent("Will not play"));
    canvas.getContext("2d").drawImage(picture, 0, 0);
    canvas.classList.remove("loading");
  });
  return canvas;
}
