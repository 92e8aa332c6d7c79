// Making elements. Text is always added as text, so no name or document can become markup.

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const kbd = (key) => h("kbd", {}, key);

export function button(label, key, click, attributes = {}) {
  return h("button", { type: "button", click, ...attributes }, label, key && kbd(key));
}

const KEYS = { "↑": "ArrowUp", "↓": "ArrowDown", "←": "ArrowLeft", "→": "ArrowRight", Space: " " };
const keyNamed = (name) => KEYS[name] ?? (name.length === 1 ? name.toLowerCase() : name.replace("Shift+", ""));

// Each key in the legend is a button too, so that the mouse can do all that the keyboard can.
export function legend(entries, press) {
  const control = (name, what) => button(null, name, () => press(keyNamed(name)), { "aria-label": `${name}: ${what}`, tabindex: -1 });
  return entries.map(([names, what]) => h("span", {}, names.split(" ").map((name) => control(name, what)), what));
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const spoken = (name) =>
  name.replaceAll("_", " ").replace(/(^| )\p{L}/gu, (start) => start.toUpperCase());

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// What an organiser is told of an item that the judges could not settle.
export function lastWordNote(item) {
  return item.votes && h("p", { class: "note" }, "No consensus: you have the last word.");
}

export function tally(votes, titles) {
  if (!votes) return null;
  const counts = Object.entries(votes).map(([state, count]) => `${count} ${titles[state].toLowerCase()}`);
  return h("span", { class: "quiet tally" }, `Votes: ${counts.join(" · ")}`);
}
