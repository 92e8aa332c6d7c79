// The list of a judge's answers, from which any can be opened again.

import { button, h, spoken } from "./dom.js";
import { gradeTitles, textsOf } from "./grade.js";
import { STATES } from "./label.js";

const SHOWN = 200;
const shot = ({ video, start }) => `${video} at ${Math.floor(start / 60)}:${`${Math.floor(start % 60)}`.padStart(2, "0")}`;

// For each queue: what an item is about, and an answer to it in words.
const WORDS = {
  grade: {
    about(item, page) {
      const [query, text] = textsOf(item, page);
      return `${item.query} ${(query ?? "").split("\n")[0].slice(0, 50)} · ${item.document} ${(text ?? "").slice(0, 70)}`;
    },
    answer: ({ grade }, page) => gradeTitles(page)[grade] ?? grade,
  },
  evidence: {
    about: (item) => `${shot(item)} · ${spoken(item.name)}`,
    answer: ({ name }) => (name ? `Proves ${spoken(name)}` : "Does not prove it"),
  },
  label: {
    about: shot,
    answer: ({ states, unknown }) => [
      ...Object.entries(states).map(([name, state]) => `${spoken(name)}: ${STATES[state].toLowerCase()}`),
      ...(unknown ? ["someone else is speaking"] : []),
    ].join(", "),
  },
};

export function answerList(items, page, open) {
  const rows = items.map((item) => {
    const { about, answer } = WORDS[item.queue];
    return { item, about: about(item, page), answer: item.reply.answer ? answer(item.reply.answer, page) : "Handed back" };
  });
  const [list, summary] = [h("ul", { class: "answers" }), h("p", { class: "quiet" })];
  const search = h("input", { type: "search", "aria-label": "Find an answer", placeholder: "Find an answer", input: render });

  function render() {
    const found = rows.filter(({ about, answer }) => `${about} ${answer}`.toLowerCase().includes(search.value.toLowerCase()));
    list.replaceChildren(...found.slice(0, SHOWN).map(({ item, about, answer }) =>
      h("li", {}, button([h("span", {}, about), h("b", {}, answer)], null, () => open(item)))));
    summary.textContent = !found.length ? "There are none." : found.length > SHOWN
      ? `The newest ${SHOWN} of ${found.length}. Search to find the others.`
      : "Newest first. Open one to change or withdraw it.";
  }

  render();
  return [search, summary, list];
}
