// The grade page: how relevant is this document to this query? One key answers.

import { button, h, lastWordNote, tally } from "./dom.js";

const WORDS = /([\p{L}\p{N}]{4,})/u;
const SCROLL = 120;

// Mark the query's longer words in the document.
function marked(text, query) {
  const wanted = new Set(query.toLowerCase().split(WORDS).filter((_, at) => at % 2));
  const whole = document.createDocumentFragment();
  for (const part of text.split(WORDS)) whole.append(wanted.has(part.toLowerCase()) ? h("mark", {}, part) : part);
  whole.normalize();
  return whole;
}

export function gradeView(item, page, earlier) {
  const lookUp = (texts, id) => (Object.hasOwn(texts, id) ? texts[id] : null);
  const [query, text] = [lookUp(page.texts.queries, item.query), lookUp(page.texts.documents, item.document)];
  const missing = query === null ? `Query ${item.query}` : text === null && `Document ${item.document}`;
  const titles = { ...page.context.grades, "dont-know": "Don’t know" };

  const keys = {};
  const buttons = Object.entries(titles).map(([grade, title]) => {
    const key = grade === "dont-know" ? "d" : grade;
    keys[key] = () => page.submit({ grade });
    return button(title, key.toUpperCase(), keys[key], { "aria-pressed": earlier?.grade === grade });
  });
  const article = h("article", { class: "document", tabindex: 0, "aria-label": "The document" },
    missing
      ? h("div", { class: "trouble" }, h("h2", {}, `${missing} is not in your media’s folder`),
        h("p", {}, "Add it there, and start the command again. Until then, skip it with K. " +
          "If the collection has no such id, press D."))
      : [h("p", { class: "eyebrow" }, "Document ", h("span", {}, item.document)),
        text.trim() ? h("p", {}, marked(text, query)) : h("p", { class: "quiet" }, "This document is empty.")]);
  const panel = h("div", { class: "panel" },
    h("p", { class: "eyebrow" }, "Query ", h("span", {}, item.query)),
    h("h2", { class: "query" }, query || "…"),
    lastWordNote(item), tally(item.votes?.grade, titles),
    h("p", { class: "quiet" }, "How relevant is the document to this query?"),
    h("div", { class: "grades" }, buttons));
  return {
    element: h("section", { class: "view" }, article, panel),
    keys,
    held: { ArrowUp: () => article.scrollBy(0, -SCROLL), ArrowDown: () => article.scrollBy(0, SCROLL) },
    legend: [[Object.keys(page.context.grades).join(" "), "grade"], ["D", "don’t know"], ["↑ ↓", "scroll"]],
    // A run can name a document that does not exist, which would otherwise stay open for ever.
    blocked: ({ grade }) => Boolean(missing) && grade !== "dont-know",
  };
}
