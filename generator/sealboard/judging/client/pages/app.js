// The main loop: which item is shown, saving, undo, and keeping the next items ready.
//
// A view has an `element`, `keys`, keys that may be `held`, a `legend` for them, and may be
// `blocked` from answering. The next item is shown while an answer is being written, and if that
// fails, the page goes back to it.

import { button, h, kbd, plural } from "./dom.js";
import { evidenceView } from "./evidence.js";
import { gradeView } from "./grade.js";
import { labelView } from "./label.js";

const VIEWS = { evidence: evidenceView, label: labelView, grade: gradeView };
const AHEAD = 2;
const $ = (id) => document.getElementById(id);

const pageData = await (await fetch("data")).json();
const answers = new Map(pageData.answers);
const page = {
  ...pageData, answers, submit, hint,
  conversion: (video) => Object.hasOwn(pageData.conversions, video) && pageData.conversions[video],
};
const ready = new Map();
const undone = new Map();
const skipped = new Set();
const trail = pageData.answers.map(([ticket]) => pageData.items.find((item) => item.ticket === ticket));
let [item, view, shownAt, turn] = [null, null, 0, Promise.resolve()];

const upcoming = () => pageData.items.filter((each) => !answers.has(each.ticket) && !skipped.has(each));

function hint(text, serious = false) {
  $("message").textContent = text;
  $("message").classList.toggle("serious", serious);
}

function showProgress() {
  $("count").textContent = `${answers.size} of ${pageData.items.length}`;
  Object.assign($("progress"), { max: pageData.items.length || 1, value: answers.size });
}

function prepare(wanted) {
  if (!ready.has(wanted)) {
    const made = VIEWS[wanted.queue](wanted, page, undone.get(wanted));
    made.element.hidden = true;
    $("views").append(made.element);
    ready.set(wanted, made);
  }
  return ready.get(wanted);
}

function display(next, nextItem = null) {
  const before = view;
  before?.element.remove();
  [view, item, shownAt] = [next, nextItem, performance.now()];
  view.element.hidden = false;
  view.enter?.();
  hint("");
  $("undo").disabled = !trail.length;
  $("skip").disabled = !item;
  $("keys").replaceChildren(...(view.legend ?? []).map(([keys, what]) => h("span", {}, keys.split(" ").map(kbd), what)));
  // After the frame is painted, so that tidying and getting ready never delay what is shown.
  requestAnimationFrame(() => setTimeout(() => (before?.dispose?.(), lookAhead())));
}

function lookAhead() {
  const wanted = upcoming().filter((each) => each !== item).slice(0, AHEAD);
  for (const [other, unused] of ready) {
    if (other !== item && !wanted.includes(other)) {
      unused.element.remove();
      unused.dispose?.();
      ready.delete(other);
    }
  }
  wanted.forEach(prepare);
}

function notice(title, content, [label, action] = []) {
  const element = h("section", { class: "notice" }, h("h2", {}, title), content,
    action && button(label, "Enter", action, { class: "primary" }));
  $("views").append(element);
  display({ element, keys: action ? { Enter: action } : {} });
}

function advance(next = upcoming()[0]) {
  ready.delete(item);
  if (next) return display(prepare(next), next);
  const send = h("p", {}, "Your answers are saved on this machine. ",
    pageData.afterwards.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part)));
  if (!pageData.items.length) return notice("Nothing to judge for now", h("p", {}, "More may come with new runs."));
  if (!skipped.size) return notice("That was the last one. Thank you.", send);
  const again = () => (skipped.clear(), advance());
  return notice(`Only ${plural(skipped.size, "skipped item")} left`, send, ["Look again", again]);
}

// Resolve with why the command has not written a change to disk, or with nothing once it has.
async function write(method, { ticket }, body) {
  try {
    const reply = await fetch(`answers/${ticket}`, { method, body: JSON.stringify(body), keepalive: true });
    return reply.ok ? null : `Not saved: ${(await reply.json()).error}. Your earlier answers are safe.`;
  } catch {
    return "Not saved: sealboard has stopped. Start it again; your earlier answers are safe.";
  }
}

// Make one change at a time. One that was meant for an item that has since gone is dropped.
function inTurn(change) {
  const meant = view;
  turn = turn.then(() => view === meant && change());
}

function goBack() {
  const last = trail.pop();
  if (answers.has(last.ticket)) undone.set(last, answers.get(last.ticket));
  answers.delete(last.ticket);
  skipped.delete(last);
  advance(last);
  showProgress();
}

function submit(answer) {
  if (view.blocked(answer)) return hint("This item cannot be answered until it is shown. Press K to skip it.");
  inTurn(async () => {
    const written = write("PUT", item, { answer, seconds: (performance.now() - shownAt) / 1000 });
    answers.set(item.ticket, answer);
    trail.push(item);
    const more = upcoming().length;
    if (more) advance();
    const failure = await written;
    if (!more && !failure) advance();
    if (!failure) return showProgress();
    goBack();
    hint(failure, true);
  });
}

function skip() {
  inTurn(() => {
    if (!item) return;
    skipped.add(item);
    trail.push(item);
    advance();
  });
}

// Each press goes one further back, however quickly they follow each other.
function undo() {
  turn = turn.then(async () => {
    const last = trail.at(-1);
    const failure = last && answers.has(last.ticket) && (await write("DELETE", last));
    if (failure) hint(failure, true);
    else if (last) goBack();
  });
}

// Letters are read by Shift alone, so that Caps Lock is harmless, and digits by their place too.
function keyOf({ key, code, shiftKey }) {
  if (/^[a-z]$/i.test(key)) return shiftKey ? key.toUpperCase() : key.toLowerCase();
  return /^Digit(\d)$/.exec(code)?.[1] ?? key;
}

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  if (event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  if (event.target.matches("button") && (key === "Enter" || key === " ")) return;
  const once = { z: undo, k: skip, ...view.keys }[key];
  const action = view.held?.[key] ?? once;
  if (!action) return;
  event.preventDefault();
  if (event.repeat && action === once) return;
  if (!$("message").classList.contains("serious")) hint("");
  action(event);
});

document.addEventListener("pointerdown", () => hint(""));
// A clicked button would otherwise keep the focus, and take the next Enter for itself.
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
$("undo").addEventListener("click", undo);
$("skip").addEventListener("click", skip);
document.title = `Judging · ${pageData.title}`;
$("title").textContent = pageData.title;
$("judge").textContent = pageData.judge;
showProgress();

// A browser plays sound only after a key or a click.
if (upcoming().length) {
  const welcome = h("p", {}, "Every answer is saved at once, so you can stop whenever you like. " +
    "The keys are shown beside what they do.");
  notice(`${plural(upcoming().length, "item")} to judge`, welcome, ["Start", () => advance()]);
} else advance();
