// The evidence page: does this shot prove this name, and which face is the person's?

import { Box } from "./box.js";
import { Clip } from "./clip.js";
import { button, h, spoken } from "./dom.js";
import { blank, crop, mugshot } from "./mugshot.js";
import { nameField, normalise } from "./names.js";

const NUDGE = 0.01;
const CONTEXT_SECONDS = 5;
const LATIN = "Write the name in Latin letters first: press E.";
const DIRECTIONS = { a: [-1, 0], d: [1, 0], w: [0, -1], s: [0, 1] };

// Add the people who were proven since the page opened, and so are not yet in the packet.
function knownPeople({ context, items }) {
  const people = new Map(Object.entries(context.people));
  for (const item of items) {
    const answer = item.queue === "evidence" && item.reply?.answer;
    if (answer?.name && !people.get(answer.name)) {
      people.set(answer.name, answer.mugshot && { video: item.video, ...answer.mugshot });
    }
  }
  return people;
}

export function evidenceView(item, page, earlier) {
  const clip = new Clip(item, page.conversion(item.video));
  let name = earlier?.name ?? normalise(item.name);
  let time = earlier?.mugshot?.time;
  let people = knownPeople(page);

  const [preview, face, heading] = [blank(), h("div", { class: "face" }), h("strong")];
  const field = nameField({
    label: "Spelling", free: true,
    names: () => [...new Set([...people.keys(), ...page.context.spellings.map(normalise)])],
    row: (each) => [each, people.has(each) && h("span", { class: "tag" }, "proven")],
    done(chosen) {
      name = chosen ?? name;
      if (chosen === "") page.hint(LATIN, true);
      else if (chosen) page.hint("");
      render();
    },
  });
  const box = new Box(clip.picture, { grabbed: () => clip.pause(), changed: pin });

  // The box belongs to the frame that is shown when it is drawn, or stepped to afterwards.
  function pin() {
    time = clip.video.currentTime;
    render();
  }

  function render() {
    const known = people.get(name);
    heading.textContent = spoken(name || item.name);
    if (name && document.activeElement !== field.input) field.input.value = name;
    if (box.edges && clip.video.currentTime === time) crop(preview, clip.video, box.edges);
    const [picture, title, advice] = box.edges
      ? [preview, "New mugshot", "Step to a frame where the face is clear."]
      : known
        ? [mugshot(known, page.conversions), "Has a mugshot", "Draw a box only to offer a larger one."]
        : [mugshot(null), "Needs a mugshot", "Drag a box round the face, or press B."];
    face.replaceChildren(picture, h("p", {}, h("b", {}, title), h("span", { class: "quiet" }, advice)));
  }

  function adjust(change) {
    if (clip.broken) return;
    if (box.edges && !clip.video.paused) clip.seek(time);
    clip.pause();
    change();
  }

  function toggle() {
    if (box.edges && !clip.video.paused) clip.seek(time);
    else clip.toggle();
  }

  function prove(faceless = false) {
    if (!name) return page.hint(LATIN, true);
    if (!box.edges && !people.get(name) && !faceless) {
      return page.hint("Draw a box round the face first. If no face is shown, press Shift+Y.");
    }
    page.submit({ name, mugshot: box.edges && { time, box: box.edges } });
  }

  const reject = () => page.submit({ name: null });
  const edit = () => (field.input.focus(), field.input.select());
  const keys = {
    y: () => prove(), Y: () => prove(true), n: reject, e: edit, " ": toggle,
    b: () => adjust(() => (box.edges ? box.set(null) : box.place())),
    m: () => clip.mute(),
    c: () => {
      clip.margin = clip.margin ? 0 : CONTEXT_SECONDS;
      clip.video.currentTime = clip.start;
      clip.play();
      page.hint(clip.margin ? `Playing ${CONTEXT_SECONDS} seconds either side of the shot.` : "");
    },
  };
  const held = {
    ArrowLeft: (event) => clip.step(event.shiftKey ? -10 : -1),
    ArrowRight: (event) => clip.step(event.shiftKey ? 10 : 1),
  };
  for (const [key, [x, y]] of Object.entries(DIRECTIONS)) {
    held[key] = () => adjust(() => (box.edges ? box.move(x * NUDGE, y * NUDGE) : box.place()));
    held[key.toUpperCase()] = () => adjust(() => (box.edges ? box.grow(x * NUDGE, -y * NUDGE) : box.place()));
  }

  clip.onmove = () => box.edges && pin();
  clip.video.addEventListener("seeked", () => box.edges && render());
  clip.ready.then((loaded) => {
    if (loaded && earlier?.mugshot) (clip.seek(earlier.mugshot.time), box.set(earlier.mugshot.box));
  });
  render();

  const panel = h("div", { class: "panel" },
    h("p", { class: "eyebrow" }, "Evidence"),
    h("h2", {}, "Does this shot prove the name ", heading, "?"),
    h("p", { class: "quiet" }, item.source === "audio" ? "Listen: the name should be spoken." : "Look: the name should be written on screen."),
    item.confirm && h("p", { class: "note" }, "Another organiser said no, and nothing else proves this name. You have the last word."),
    h("div", { class: "row" }, field.element, button("Edit", "E", edit)),
    face,
    earlier && h("p", { class: "note" }, earlier.name ? `You said that it proves ${spoken(earlier.name)}.` : "You said that it does not."),
    h("div", { class: "actions" }, button("Proves it", "Y", () => prove(), { class: "primary" }), button("Does not", "N", reject)),
    button("Proves it, but shows no face", "Shift+Y", keys.Y));
  return {
    element: h("section", { class: "view" }, clip.element, panel),
    keys, held,
    legend: [
      ["Y Shift+Y N", "answer"], ["E", "name"], ["Space", "play"], ["← →", "frame (Shift: 10)"], ["B", "box"],
      ["W A S D", "move it (Shift: resize)"], ["C", "context"], ["M", "mute"],
    ],
    blocked: () => clip.broken !== false,
    enter() {
      people = knownPeople(page);
      render();
      if (!earlier?.mugshot) clip.play();
    },
    dispose: () => clip.dispose(),
  };
}
