// The Submit page's form. It seals in the browser and sends nothing: the visitor takes the file that
// it makes to GitHub. board/form.py describes that file, and board/sealing.py the archive in it.
import { Encrypter, armor } from "age-encryption";
import { strToU8, zipSync } from "fflate";
import { nameFault, plainName } from "./names.js";

const MIB = 2 ** 20;
const LARGEST_PASTE = MIB / 4;
const LARGEST_UPLOAD = 25 * MIB; // GitHub's limit in a browser.

const byId = (id) => document.getElementById(id);
const form = byId("form");
const board = JSON.parse(byId("form-data").textContent);
const field = (name) => form.elements.namedItem(name);
const text = (name) => field(name)?.value.trim() ?? "";
const folderOf = (name) => plainName(text(name), board.names);
const knownTeam = () => (Object.hasOwn(board.teams, folderOf("team")) ? board.teams[folderOf("team")] : null);
const listed = (name, separator) => text(name).split(separator).map((each) => each.trim()).filter(Boolean);
const json = (value) => strToU8(JSON.stringify(value));
const size = (bytes) => `${Math.round(bytes / MIB)} MiB`;

/** Something that the visitor can put right. */
class Refusal extends Error {}

function seal(label, files, recipients, { notes = {}, level = 6 } = {}) {
  const manifest = { format: 1, benchmark: "", team: "", run: "", split: "", version: "", ...label, notes };
  const members = Object.fromEntries(files.map(([name, data]) => [`files/${name}`, data]));
  const encrypter = new Encrypter();
  for (const recipient of new Set(recipients)) encrypter.addRecipient(recipient);
  return encrypter.encrypt(zipSync({ "sealed.json": json(manifest), ...members }, { level }));
}

/** Returns the keys that age can seal to, so that one member's bad key stops nobody else. */
async function usable(keys) {
  const tried = await Promise.allSettled(keys.map(async (key) => seal({}, [], [key])));
  return keys.filter((_, index) => tried[index].status === "fulfilled");
}

/** Returns the names and contents of the files that the board stores for one benchmark. */
async function stored(slug, chosen) {
  const part = board.parts[slug];
  if (chosen.length > part.files) throw new Refusal(`A run has at most ${part.files} files.`);
  if (chosen.reduce((sum, file) => sum + file.size, 0) > part.runBytes) {
    throw new Refusal(`The run is over the limit of ${size(part.runBytes)}.`);
  }
  let files = [];
  for (const file of chosen) {
    if (!file.size) throw new Refusal(`${file.name} is empty.`);
    const data = await file.arrayBuffer().catch(() => {
      throw new Refusal(`${file.name} cannot be read. If it has changed, choose it again.`);
    });
    files.push([file.name.normalize("NFC").replace(/[\\:*?"<>|]/g, "_"), new Uint8Array(data)]);
  }
  if (new Set(files.map(([name]) => name.toLowerCase())).size < files.length) {
    throw new Refusal("Two files have the same name. Rename one.");
  }
  if (part.runs !== "plain") {
    const label = { kind: "run", benchmark: slug, team: folderOf("team"), run: folderOf("run") };
    const readers = await usable(knownTeam()?.keys ?? []);
    const consent = part.runs === "sealed-until-retired" ? "open" : "keep sealed";
    const notes = { "on-retirement": consent, files: "as chosen", readers: readers.join("\n") };
    files = [["run.zip.age", await seal(label, files, [...board.recipients, ...readers], { notes })]];
  }
  if (files.some(([, data]) => data.length > part.sealedBytes)) {
    throw new Refusal(`Stored, the run is over the limit of ${size(part.sealedBytes)}. Use fewer rows or fewer digits.`);
  }
  return files.map(([name, data]) => [`runs/${slug}/${name}`, data]);
}

function runAnswers() {
  const fields = [...form.querySelectorAll("[data-field]")].map((input) => [input.dataset.field, input.value.trim()]);
  return {
    run: text("run"),
    suite: board.suite,
    details: {
      description: text("description"),
      authors: listed("authors", "\n"),
      paper: text("paper") || null,
      code: text("code") || null,
      primary: field("primary").checked,
      fields: Object.fromEntries(fields.filter(([, value]) => value)),
      submitted: new Date().toISOString().replace(/\.\d+/, ""),
    },
  };
}

async function sealedForm(withRun) {
  const files = [];
  if (withRun) {
    if (Date.now() > Date.parse(board.deadline)) throw new Refusal("By this device’s clock, the deadline has passed.");
    for (const input of form.querySelectorAll("[data-part]")) {
      if (input.files.length) files.push(...(await stored(input.dataset.part, [...input.files])));
    }
    if (!files.length) throw new Refusal("Choose a file for at least one part.");
  }
  const answers = {
    format: 1,
    team: text("team"),
    affiliation: text("affiliation"),
    anonymous: board.anonymous,
    members: listed("members", /[\s,@]+/),
    accepts: field("accept")?.checked ? board.accepts : [],
    email: text("email").padEnd(text("email") && 254), // The file's size is public.
    ...(withRun && runAnswers()),
  };
  const sealed = await seal({ kind: "form" }, [["form.json", json(answers)], ...files], board.recipients, { level: 0 });
  if (sealed.length > LARGEST_UPLOAD) {
    throw new Refusal(`Sealed, this is over the ${size(LARGEST_UPLOAD)} that GitHub takes from a browser. Use the command below.`);
  }
  return sealed;
}

function handOver(sealed) {
  const random = crypto.getRandomValues(new Uint16Array(1))[0];
  const name = `submission-${new Date().toISOString().replace(/\D/g, "")}-${random}.age`;
  const small = sealed.length <= LARGEST_PASTE;
  byId("armored").value = small ? armor.encode(sealed) : "";
  byId("copy").textContent = "Copy the sealed text";
  byId("new-file").href = `https://github.com/${board.repository}/new/main?filename=${name}`;
  URL.revokeObjectURL(byId("download").href);
  Object.assign(byId("download"), { href: URL.createObjectURL(new Blob([sealed])), download: name });
  byId("paste").hidden = !small;
  byId("upload").open = !small;
  byId("sealed").hidden = false;
  byId("sealed").focus();
}

/** Says what the names stand for, and asks a team only for what the board does not have yet. */
function follow() {
  const team = knownTeam();
  for (const name of ["team", "run"]) field(name).setCustomValidity(field(name).value && nameFault(folderOf(name), board.names));
  byId("team-hint").textContent =
    team ? `This is the team ${team.title}, and only its members can submit for it. If yours is another, choose another name.`
    : folderOf("team") ? `A new team, in the folder ${folderOf("team")}. Whoever opens the pull request is its first member.`
    : "A new name registers a team.";
  field("email").required = board.contact && !team?.contact;
  if (field("accept")) field("accept").required = !team?.accepted;
  for (const input of form.querySelectorAll("[required]:is([type=text], textarea):not([name=team], [name=run])")) {
    input.setCustomValidity(input.value && !input.value.trim() ? "Fill in this field." : "");
  }
  byId("sealed").hidden = true; // What was sealed is no longer what the form shows.
}

form.addEventListener("input", follow);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const withRun = event.submitter?.id !== "register";
  const asked = [...form.querySelectorAll(`${withRun ? "" : "#team-fields "}:is(input, textarea, select)`)];
  if (!asked.every((input) => input.reportValidity())) return;
  byId("sealed").hidden = true;
  byId("form-status").textContent = "Sealing…";
  try {
    handOver(await sealedForm(withRun));
    byId("form-status").textContent = "";
  } catch (error) {
    byId("form-status").textContent = error instanceof Refusal ? error.message : `This browser could not seal it (${error.message}). Use the command below.`;
  }
});
byId("copy").addEventListener("click", async () => {
  byId("armored").select();
  await navigator.clipboard?.writeText(byId("armored").value).then(() => (byId("copy").textContent = "Copied"), () => {});
});

follow();
form.hidden = false;
byId("no-form").hidden = true;
