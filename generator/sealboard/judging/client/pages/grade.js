// The grade page: how relevant is this document to this query? One key answers.

import { button, h, lastWordNote, tally } from "./dom.js";

const SCROLL = 120;
const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });
const STOP_WORDS = new Set(`a about after all also am an and any are as at be because been before being between both but by
  can could did do does doing during each for from get had has have he her here him his how i if in into is it its many may me
  mean more most much must my no not of on or other our out over she should so some such than that the their them then there
  these they this those through to under up us was we were what when where whether which while who whom whose why will with
  would you your`.split(/\s+/));

// A word without its case, possessive or plural.
const stem = (word) => word.toLowerCase().replace(/['’]s$/, "").replace(/(?<=..)ies$/, "y").replace(/(?<=..[^s])s$/, "");
const isStopWord = (word) => STOP_WORDS.has(word.toLowerCase().replace(/['’]s$/, ""));

// Mark the words that carry the query. An acronym such as WHO is one, though "who" is not.
function marked(text, query) {
  const words = [...SEGMENTER.segment(query)].filter((each) => each.isWordLike).map((each) => each.segment);
  const stems = new Set(words.filter((word) => !isStopWord(word)).map(stem));
  const acronyms = new Set(query === query.toUpperCase() ? [] : words.filter((word) => /^\p{Lu}{2,}$/u.test(word)));
  const whole = document.createDocumentFragment();
  let from = 0;
  for (const { segment, index } of SEGMENTER.segment(text)) {
    if (!acronyms.has(segment) && !stems.has(stem(segment))) continue;
    whole.append(text.slice(from, index), h("mark", {}, segment));
    from = index + segment.length;
  }
  whole.append(text.slice(from));
  return whole;
}

const lookUp = (texts, id) => (Object.hasOwn(texts, id) ? texts[id] : null);
export const textsOf = (item, { texts }) => [lookUp(texts.queries, item.query), lookUp(texts.documents, item.document)];
export const lacksText = (item, page) => textsOf(item, page).includes(null);
export const gradeTitles = (page) => ({ ...page.context.grades, "dont-know": "Don’t know" });

// A topic is its title, then perhaps a description and a narrative, each after its heading.
function topicOf(query) {
  const [title, ...parts] = query.split(/(?:^|\n\n)(Description|Narrative): /);
  return title || !parts.length ? [title, parts] : [parts[1], parts.slice(2)];
}

export function gradeView(item, page, earlier) {
  const [query, text] = textsOf(item, page);
  const missing = query === null ? `Query ${item.query}` : text === null && `Document ${item.document}`;
  const [titles, [title, parts]] = [gradeTitles(page), topicOf(query ?? "")];

  const keys = {};
  const buttons = Object.entries(titles).map(([grade, name]) => {
    const key = grade === "dont-know" ? "d" : grade;
    keys[key] = () => page.submit({ grade });
    return button(name, key.toUpperCase(), keys[key], { "aria-pressed": String(earlier?.grade === grade) });
  });
  const article = h("article", { class: "document", tabindex: 0, "aria-label": "The document" },
    missing
      ? h("div", { class: "trouble" }, h("h2", {}, `${missing} is not in your media’s folder`),
        h("p", {}, "Add it there and start the command again, or hand it back with H. " +
          "If the collection has no such id, press D."))
      : [h("p", { class: "eyebrow" }, "Document ", h("span", {}, item.document)),
        text.trim() ? h("p", {}, marked(text, title)) : h("p", { class: "quiet" }, "This document is empty.")]);
  const panel = h("div", { class: "panel" },
    h("p", { class: "eyebrow" }, "Query ", h("span", {}, item.query)),
    h("div", { class: "topic", tabindex: 0, role: "group", "aria-label": "The query" },
      h("h2", { class: "query" }, title || "…"), parts.map((part, at) => h(at % 2 ? "p" : "h3", {}, part))),
    lastWordNote(item), tally(item.votes?.grade, titles),
    h("p", { class: "quiet" }, "How relevant is the document to this query?"),
    h("div", { class: "grades" }, buttons));
  const turnPage = (pages) => article.scrollBy(0, pages * 0.9 * article.clientHeight);
  return {
    element: h("section", { class: "view" }, article, panel),
    keys,
    held: {
      ArrowUp: () => article.scrollBy(0, -SCROLL), ArrowDown: () => article.scrollBy(0, SCROLL),
      PageUp: () => turnPage(-1), PageDown: () => turnPage(1), " ": ({ shiftKey }) => turnPage(shiftKey ? -1 : 1),
    },
    legend: [
      [Object.keys(page.context.grades).join(" "), "grade"], ["D", "don’t know"], ["↑ ↓", "scroll"],
      ["Space PageDown PageUp", "scroll a page"],
    ],
    // A run can name a document that does not exist, which would otherwise stay open for ever.
    blocked: ({ grade }) => Boolean(missing) && grade !== "dont-know",
  };
}
