// The main loop: which item is shown, saving, looking back, sending, and keeping the next items ready.
//
// A view has an `element`, `keys`, keys that may be `held`, a `legend` for them, and may be
// `blocked` from answering. The next item is shown while an answer is being written, and if that
// fails, the page goes back to it.
//
// An item's `reply` is the last that was saved. Its `answer` is null if the item was handed back.

import { answerList } from "./answers.js";
import { button, h, legend, plural } from "./dom.js";
import { evidenceView } from "./evidence.js";
import { gradeView, lacksText } from "./grade.js";
import { labelView } from "./label.js";

const VIEWS = { evidence: evidenceView, label: labelView, grade: gradeView };
const AHEAD = 2;
const $ = (id) => document.getElementById(id);

const pageData = await (await fetch("data")).json();
const { items } = pageData;
const page = {
  ...pageData, submit, hint,
  conversion: (video) => Object.hasOwn(pageData.conversions, video) && pageData.conversions[video],
};
const ready = new Map();
const skipped = new Set();
// The items that were answered or skipped, oldest first. Back and Forward move along it.
const trail = new Set();
let [item, view, shownAt, turn] = [null, null, 0, Promise.resolve()];
let [counts, sending, lastGroup, clickedIn] = [pageData.counts, false, null, null];

const upcoming = () => items.filter((each) => !each.reply && !skipped.has(each));
const lacksMedia = (each) => !each.reply && (each.video ? !page.conversion(each.video) : lacksText(each, page));
const groupOf = (each) => (each.video ? `video ${each.video}` : `query ${each.query}`);

function hint(text, serious = false) {
  $("message").textContent = text;
  $("message").classList.toggle("serious", serious);
}

// Take in what the command has saved, from this tab or another.
function noteSaved({ counts: now = counts, replies = {} }, except) {
  const answered = items.filter((each) => each !== except && replies[each.ticket]);
  for (const each of answered) each.reply = replies[each.ticket];
  for (const each of answered.sort((a, b) => a.reply.at - b.reply.at)) (trail.add(each), skipped.delete(each));
  counts = now;
  showProgress();
}

function showProgress() {
  const own = items.filter((each) => each.reply?.answer !== null);
  const done = own.filter((each) => each.reply).length;
  $("count").textContent = `${done} of ${own.length}`;
  Object.assign($("progress"), { max: own.length || 1, value: done });
  $("sent").textContent = `${counts.sent} sent · ${counts.unsent} not sent`;
  // Until a packet confirms them, sent answers can go again, in case their pull request was closed.
  $("send").textContent = sending ? "Sending…" : counts.unreceived && !counts.unsent ? "Send again" : "Send";
  $("send").disabled = sending || !counts.unreceived;
  $("send").classList.toggle("primary", counts.unsent > 0);
}

// The line above an item says where the judge is, and stands out when the query or video changes.
function showPlace() {
  const group = item ? items.filter((each) => each.queue === item.queue && groupOf(each) === groupOf(item)) : [];
  const isNew = Boolean(item) && groupOf(item) !== lastGroup;
  const change = page.final ? "The references are final." : "Answer to change that.";
  const state = item?.reply ? ` · ${item.reply.answer ? "Answered" : "Handed back"}. ${change}` : "";
  const where = item && `${isNew ? "New" : "Same"} ${groupOf(item)} · item ${group.indexOf(item) + 1} of ${group.length}`;
  $("place").textContent = item ? where + state : "";
  $("place").classList.toggle("new", isNew);
  if (item) lastGroup = groupOf(item);

  const missing = items.filter(lacksMedia).length;
  $("missing").hidden = !missing;
  $("missing").firstChild.textContent = `Hand back ${plural(missing, "item")} with missing media`;
  $("withdraw").firstChild.textContent = item?.reply?.answer ? "Withdraw" : "Hand back";
  $("withdraw").disabled = !item || item.reply?.answer === null;
  $("back").disabled = !neighbour(-1);
  $("forward").disabled = !trail.has(item);
  $("skip").disabled = !item;
}

function prepare(wanted) {
  if (!ready.has(wanted)) {
    const made = VIEWS[wanted.queue](wanted, page, wanted.reply?.answer);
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
  showPlace();
  $("keys").replaceChildren(...legend(view.legend ?? [], (key) => actionOf(key)({})));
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

function notice(title, content, [label, action] = [], kind = "notice") {
  ready.delete(item);
  const element = h("section", { class: kind }, h("h2", {}, title), content,
    action && button(label, "Enter", action, { class: "primary" }));
  $("views").append(element);
  display({ element, keys: action ? { Enter: action } : {} });
}

function advance(next = upcoming()[0]) {
  ready.delete(item);
  if (next) return display(prepare(next), next);
  if (!items.length) return notice("Nothing to judge for now", h("p", {}, "More may come with new runs."));
  const advice = h("p", {}, pageData.keeping);
  if (!skipped.size) return notice("That was the last one. Thank you.", advice, ["See your answers", listAnswers]);
  const again = () => (skipped.clear(), advance());
  return notice(`Only ${plural(skipped.size, "skipped item")} left`, advice, ["Look again", again]);
}

function listAnswers() {
  const answered = items.filter((each) => each.reply).sort((a, b) => b.reply.at - a.reply.at);
  notice("Your answers", answerList(answered, page, advance), ["Go on judging", () => advance()], "notice wide");
}

// Resolve with what the command answers. It has an `error` unless the command did as it was asked.
async function request(method, path, body) {
  let response;
  try {
    response = await fetch(path, { method, body: JSON.stringify(body), keepalive: true });
  } catch {
    return { error: "sealboard has stopped. Start it again if you have not, and go on at the new address that it prints" };
  }
  if (response.status === 403) return { error: "sealboard was started again. Close this tab, and go on at the new address that it printed" };
  return response.json().catch(() => ({ error: "sealboard failed, and its terminal says why" }));
}

// Save an answer, or null to withdraw. Resolve with why it was not saved, or with nothing.
async function save(target, answer, seconds = 0) {
  const before = target.reply;
  target.reply = { answer, at: Infinity };
  const result = await request("PUT", `answers/${target.ticket}`, { answer, seconds, replaces: before?.at });
  target.reply = before;
  noteSaved(result);
  return result.error && `Not saved: ${result.error}. Your earlier answers are safe.`;
}

// Make one change at a time. One that was meant for an item that has since gone is dropped.
function inTurn(change) {
  const meant = view;
  turn = turn.then(() => view === meant && change());
}

function reply(answer) {
  inTurn(async () => {
    const target = item;
    const written = save(target, answer, (performance.now() - shownAt) / 1000);
    const more = upcoming().length;
    if (more) (trail.add(target), advance());
    const failure = await written;
    if (failure) (advance(target), hint(failure, true));
    else if (!more) advance();
  });
}

function submit(answer) {
  if (view.blocked(answer)) return hint("This item cannot be answered until it is shown. Press K to skip it, or H to hand it back.");
  reply(answer);
}

function withdraw() {
  if (item && item.reply?.answer !== null) reply(null);
}

function handBackMissing() {
  inTurn(async () => {
    const missing = items.filter(lacksMedia);
    if (!missing.length) return;
    let failure;
    for (const each of missing) failure ||= await save(each, null);
    advance();
    hint(failure || `Handed back ${plural(missing.length, "item")}. Other judges get them once you send.`, Boolean(failure));
  });
}

function skip() {
  inTurn(() => {
    if (!item) return;
    if (!item.reply) skipped.add(item);
    trail.add(item);
    advance();
  });
}

function neighbour(step) {
  const seen = [...trail];
  return seen[(trail.has(item) ? seen.indexOf(item) : seen.length) + step];
}

// Each press goes one further, however quickly they follow each other. It changes no answer.
function look(step) {
  turn = turn.then(() => (neighbour(step) || (step > 0 && trail.has(item))) && advance(neighbour(step)));
}

async function send() {
  sending = true;
  showProgress();
  await turn;
  const result = await request("POST", "send");
  sending = false;
  noteSaved(result);
  hint(result.error ? `Not sent: ${result.error}` : result.done, Boolean(result.error));
}

// Another tab, or the command, may have saved or sent answers meanwhile. The item that is shown
// stays as it is, since the click that brought this tab forward may be meant for it.
async function catchUp() {
  const result = await request("GET", "answers");
  if (result.error) return hint(`${result.error}.`, true);
  noteSaved(result, item);
  lookAhead();
}

const COMMON = [
  ["back", "z", () => look(-1)], ["forward", "x", () => look(1)], ["skip", "k", skip],
  ["withdraw", "h", withdraw], ["missing", "H", handBackMissing], ["list", "l", () => inTurn(listAnswers)],
];
const actionOf = (key) => view.held?.[key] ?? view.keys[key] ?? COMMON.find((each) => each[1] === key)?.[2];

// Letters are read by Shift alone, so that Caps Lock is harmless. Digits, and the letters of another
// script, are read by their place on the keyboard.
function keyOf({ key, code, shiftKey }) {
  const letter = /^[a-z]$/i.test(key) ? key : /^\p{L}$/u.test(key) && /^Key(.)$/.exec(code)?.[1];
  if (letter) return shiftKey ? letter.toUpperCase() : letter.toLowerCase();
  return /^Digit(\d)$/.exec(code)?.[1] ?? key;
}

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  if (event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  if (event.target.matches("input[type=search]")) return;
  if (event.target.matches("button") && (key === "Enter" || key === " ")) return;
  const action = actionOf(key);
  if (!action) return;
  event.preventDefault();
  if (event.repeat && !view.held?.[key]) return;
  if (!$("message").classList.contains("serious")) hint("");
  action(event);
});

document.addEventListener("pointerdown", () => hint(""));
document.addEventListener("click", (event) => {
  const pressed = event.target.closest("button");
  // A clicked button would otherwise keep the focus, and take the next Enter for itself.
  if (event.detail) pressed?.blur();
  // The second half of a double click must not land on an item that the first half brought up.
  if (event.detail <= 1) clickedIn = view;
  else if (clickedIn !== view && !pressed?.matches("#back, #forward")) (event.stopPropagation(), event.preventDefault());
}, { capture: true });
addEventListener("focus", () => inTurn(catchUp));
for (const [id, , action] of COMMON) $(id).addEventListener("click", action);
$("send").addEventListener("click", send);
document.title = `Judging · ${pageData.title}`;
$("title").textContent = pageData.title;
$("judge").textContent = pageData.judge;
noteSaved(pageData);

// A browser plays sound only after a key or a click.
if (upcoming().length) {
  const welcome = h("p", {}, pageData.keeping, " The keys are shown beside what they do.");
  notice(`${plural(upcoming().length, "item")} to judge`, welcome, ["Start", () => advance()]);
} else advance();
