// Which jobs run for an event, by GitHub's own parser and evaluator. The parser has no event filter.
//
// Usage: node events.mjs TOOLS, with {files, cases} as JSON on standard input. TOOLS is the folder
// that holds node_modules. It prints, for each case, the jobs that run, as WORKFLOW/JOB.
import { readFileSync } from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";

// The parser is written for bundlers: it imports JSON without saying so.
const hook = `export const load = (url, context, next) =>
  next(url, url.endsWith(".json") ? { ...context, importAttributes: { type: "json" } } : context)`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);
const library = (name) =>
  import(pathToFileURL(`${process.argv[2]}/node_modules/@actions/${name}/dist/index.js`));
const { parseWorkflow, convertWorkflowTemplate, NoOperationTraceWriter } =
  await library("workflow-parser");
const { Lexer, Parser, Evaluator, data } = await library("expressions");

const { files, cases } = JSON.parse(readFileSync(0, "utf8"));
const workflows = {};
for (const [name, content] of Object.entries(files)) {
  const { context, value } = parseWorkflow({ name, content }, new NoOperationTraceWriter());
  const workflow = await convertWorkflowTemplate(context, value);
  const errors = context.errors.getErrors();
  if (errors.length) throw new Error(errors.map((error) => error.message).join("\n"));
  const title = [...value].find((pair) => pair.key.value === "name").value.value;
  workflows[name] = { ...workflow, title };
}

function holds(condition, contexts, cancelled) {
  const results = Object.values(contexts.needs).map((need) => need.result);
  const statuses = {
    always: true,
    cancelled,
    failure: results.includes("failure"),
    success: !cancelled && results.every((result) => result === "success"),
  };
  const functions = Object.entries(statuses).map(([name, value]) => ({
    name,
    minArgs: 0,
    maxArgs: 0,
    call: () => new data.BooleanData(value),
  }));
  const { tokens } = new Lexer(`!!(${condition})`).lex();
  const tree = new Parser(tokens, Object.keys(contexts), functions).parse();
  const values = JSON.parse(JSON.stringify(contexts), data.reviver);
  return new Evaluator(tree, values, new Map(functions.map((f) => [f.name, f]))).evaluate().value;
}

function starts(workflow, { event_name, event, ref }) {
  const filter = workflow.events[event_name];
  if (!filter) return false;
  if (event_name === "schedule") return filter.some(({ cron }) => cron === event.schedule);
  if (event_name === "workflow_dispatch") return event.workflow === workflow.title;
  const [, kind, branch] = ref.match(/^refs\/(\w+)\/(.*)/);
  return Object.entries(filter).every(([key, listed]) => {
    if (key === "types") return listed.includes(event.action);
    if (key === "workflows") return listed.includes(event.workflow_run.name);
    if (key === "branches-ignore") return kind === "heads" && !listed.includes(branch);
    throw new Error(`The filter ${key} is not modelled.`);
  });
}

function* jobs(workflow, github, ends) {
  const ended = {};
  for (const job of workflow.jobs) {
    const id = job.id.value;
    const needs = Object.fromEntries((job.needs ?? []).map(({ value }) => [value, ended[value]]));
    const cancelled = Object.values(ended).some(({ result }) => result === "cancelled");
    const runs = holds(job.if.expression, { github, needs }, cancelled);
    ended[id] = { result: runs ? "success" : "skipped", outputs: {}, ...(runs && ends[id]) };
    if (runs && job.ref) yield* jobs(workflows[job.ref.value.slice(2)], github, ends);
    else if (runs) yield `${workflow.title}/${id}`;
  }
}

// A workflow that is held for approval runs no job, and does not complete.
function* run(github, options) {
  const { ends = {}, off = [], held = [] } = options;
  for (const workflow of Object.values(workflows)) {
    if ([...off, ...held].includes(workflow.title) || !starts(workflow, github)) continue;
    yield* jobs(workflow, github, ends);
    const repository = { default_branch: options.default_branch };
    const event = { action: "completed", workflow_run: { name: workflow.title }, repository };
    const ref = `refs/heads/${options.default_branch}`;
    yield* run({ event_name: "workflow_run", event, ref }, options);
  }
}

console.log(JSON.stringify(cases.map(({ github, ...options }) => [...run(github, options)])));
