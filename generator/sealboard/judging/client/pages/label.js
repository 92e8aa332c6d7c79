// The label page: sort each mugshot by what that person does in the looping shot.

import { Clip } from "./clip.js";
import { button, clamp, h, lastWordNote, spoken, tally } from "./dom.js";
import { mugshot } from "./mugshot.js";
import { nameField } from "./names.js";

export const STATES = { speaking: "Speaking face", silent: "Silent face", "no-face": "No face", "dont-know": "Don’t know" };
const ROOMY = 2; // With more people than this, each takes one line.

export function labelView(item, page, earlier) {
  const clip = new Clip(item, page.conversion(item.video));
  const people = new Map(Object.entries(page.context.people));
  const picture = (name) => mugshot(people.get(name), page.conversions);
  const list = h("ul", { class: "people", scroll: noteSeen });
  const [cards, place] = [[], h("span")];
  let [cursor, unknown] = [0, earlier?.unknown ?? false];

  function add(name, state) {
    const card = { name, state };
    card.buttons = Object.entries(STATES).map(([each, title], at) =>
      button(title, `${at + 1}`, () => sort(each, cards.indexOf(card)), { "data-state": each }));
    card.element = h("li", { "data-name": name }, picture(name),
      h("div", {}, h("h3", {}, spoken(name)), tally(item.votes?.[name], { ...STATES, speaking: "speaking", silent: "silent" }),
        h("div", { class: "states", role: "group", "aria-label": spoken(name) }, card.buttons)));
    cards.push(card);
    list.append(card.element);
  }

  function render() {
    list.classList.toggle("crowded", cards.length > ROOMY);
    cards.forEach((card, at) => {
      card.element.setAttribute("aria-current", at === cursor);
      for (const each of card.buttons) each.setAttribute("aria-pressed", each.dataset.state === card.state);
    });
    place.textContent = cards.length > 1 ? `person ${cursor + 1} of ${cards.length}` : "";
    flag.setAttribute("aria-pressed", unknown);
    const left = cards.filter((card) => !card.state).length;
    save.firstChild.textContent = left && started() ? `Save, with ${left} as no face` : "Save";
  }

  // In a small window the list scrolls, and nobody may be saved as "no face" without being seen.
  function noteSeen() {
    const { top, bottom } = list.getBoundingClientRect();
    for (const card of cards) {
      const box = card.element.getBoundingClientRect();
      card.seen ||= box.top + box.height / 4 >= top && box.bottom - box.height / 4 <= bottom;
    }
  }

  function select(at) {
    noteSeen();
    cursor = clamp(at, 0, cards.length - 1);
    cards[cursor].seen = true;
    render();
    cards[cursor].element.scrollIntoView({ block: "nearest" });
  }

  function sort(state, at = cursor) {
    cards[at].state = state;
    select(at + 1);
  }

  // One key must be pressed before Enter, so that a double Enter answers nothing.
  const started = () => unknown || cards.some((card) => card.state);

  function submit() {
    if (!started()) return page.hint("Sort a face first, with 1 to 4.");
    noteSeen();
    const unseen = cards.findIndex((card) => !card.state && !card.seen);
    if (unseen >= 0) return (select(unseen), page.hint("More people were out of view. Sort them, then save."));
    const states = Object.fromEntries(cards.map((card) => [card.name, card.state ?? "no-face"]));
    page.submit({ states, unknown });
  }

  const field = nameField({
    label: "Add a known person",
    names: () => [...people.keys()].filter((name) => !cards.some((card) => card.name === name)),
    row: (name) => [picture(name), spoken(name)],
    done(name) {
      if (!name && field.input.value) page.hint("Nobody was added: known names are in Latin letters. For a speaker who is not known, press U.");
      field.input.value = "";
      if (name) (add(name, "speaking"), select(cards.length - 1));
    },
  });
  const toggleUnknown = () => ((unknown = !unknown), render());
  const flag = button("Someone else’s face is speaking", "U", toggleUnknown, { class: "flag" });
  const save = button("Save", "Enter", submit, { class: "primary" });
  for (const name of new Set([...item.names, ...Object.keys(earlier?.states ?? {})])) {
    add(name, earlier && Object.hasOwn(earlier.states, name) ? earlier.states[name] : undefined);
  }
  render();

  const keys = { Enter: submit, u: toggleUnknown, a: () => field.input.focus(), " ": () => clip.toggle(), m: () => clip.mute() };
  Object.keys(STATES).forEach((state, at) => (keys[at + 1] = () => sort(state)));
  const panel = h("div", { class: "panel" },
    h("p", { class: "eyebrow" }, "Label ", place),
    h("h2", {}, "Whose face is speaking in this shot?"),
    lastWordNote(item), list, flag,
    tally(item.votes?.["?unknown?"], { speaking: "Someone else", "no-face": "Nobody else" }),
    h("div", { class: "row upwards" }, field.element, button("Add", "A", keys.a)),
    h("div", { class: "actions" }, save));
  return {
    element: h("section", { class: "view" }, clip.element, panel),
    keys,
    held: {
      ArrowUp: () => select(cursor - 1), ArrowDown: () => select(cursor + 1),
      ArrowLeft: () => clip.step(-1), ArrowRight: () => clip.step(1),
    },
    legend: [["1 2 3 4", "sort this person"], ["↑ ↓", "person"], ["U", "someone else"], ["A", "add"], ["Enter", "save"], ["Space", "play"], ["← →", "frame"], ["M", "mute"]],
    blocked: () => clip.broken !== false,
    enter: () => clip.play(),
    dispose: () => clip.dispose(),
  };
}
