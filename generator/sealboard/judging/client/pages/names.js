// A text field that suggests names, for the keyboard first.

import { h } from "./dom.js";

const SHOWN = 5;
let lists = 0;

const LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i" };

// "Jean-François Dupont" becomes jean_francois_dupont. A name that is valid is left as it is.
// One with letters of another script gives nothing, rather than what is left without them.
export function normalise(text) {
  if (/^[a-z0-9][a-z0-9_]*$/.test(text)) return text;
  const plain = text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
  const latin = plain.replace(/[^a-z0-9]/g, (other) => LETTERS[other] ?? other);
  return /(?![a-z]|\p{Lm})\p{L}/u.test(latin) ? "" : latin.replace(/[^a-z0-9]+/g, " ").trim().replaceAll(" ", "_");
}

const pairs = (text) => new Set(Array.from(`_${text}`, (_, at) => `_${text}_`.slice(at, at + 2)));

// The names that hold the text, then those that share enough pairs of letters with it.
function alike(text, names) {
  const typed = pairs(text);
  const score = (name) => {
    const own = pairs(name);
    const shared = [...typed].filter((pair) => own.has(pair)).length;
    return (name.includes(text) ? 1 : 0) + (2 * shared) / (typed.size + own.size);
  };
  const scored = names.map((name) => [name, score(name)]).filter(([, value]) => value > 0.45);
  return scored.sort((a, b) => b[1] - a[1]).slice(0, SHOWN).map(([name]) => name);
}

// With `free`, what was typed is taken unless a suggestion is chosen. `done` gets null on Escape,
// and an empty name if what was typed cannot be written as one.
export function nameField({ label, names, row, done, free = false }) {
  const list = h("ul", { role: "listbox", id: `names-${++lists}`, "aria-label": "Suggestions", hidden: true });
  const input = h("input", {
    type: "text", role: "combobox", "aria-label": label, "aria-controls": list.id, "aria-expanded": "false",
    autocomplete: "off", spellcheck: "false", maxlength: 200, placeholder: label,
  });
  const none = h("p", { class: "quiet none", hidden: true }, "No other known person matches.");
  let [found, chosen, open] = [[], -1, false];

  function mark() {
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === chosen));
    input.setAttribute("aria-activedescendant", list.children[chosen]?.id ?? "");
  }

  function suggest() {
    const text = normalise(input.value);
    const others = input.value.trim() && !text ? [] : names().filter((name) => !free || name !== text);
    [found, chosen, open] = [alike(text, others), free ? -1 : 0, true];
    list.replaceChildren(...found.map((name, at) => {
      const mousedown = (event) => (event.preventDefault(), close(name));
      return h("li", { role: "option", id: `${list.id}-${at}`, mousedown }, row(name));
    }));
    list.hidden = !found.length;
    none.hidden = free || !list.hidden;
    input.setAttribute("aria-expanded", !list.hidden);
    mark();
  }

  function close(name) {
    if (!open) return;
    [open, list.hidden, none.hidden] = [false, true, true];
    input.setAttribute("aria-expanded", false);
    input.removeAttribute("aria-activedescendant");
    input.blur();
    done(name);
  }

  const typed = () => (free && input.value.trim() ? normalise(input.value) : null);
  input.addEventListener("focus", suggest);
  input.addEventListener("input", suggest);
  input.addEventListener("blur", () => close(typed()));
  input.addEventListener("keydown", (event) => {
    event.stopPropagation();
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) chosen = Math.min(Math.max(chosen + move, free ? -1 : 0), found.length - 1);
    else if (event.key === "Enter" && !event.isComposing) close(found[chosen] ?? typed());
    else if (event.key === "Escape") close(null);
    else return;
    event.preventDefault();
    if (open) mark();
  });
  return { input, element: h("div", { class: "names" }, input, list, none) };
}
