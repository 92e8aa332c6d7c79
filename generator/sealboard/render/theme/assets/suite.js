// A suite's leaderboard under the visitor's own choice of parts and weights, which the address keeps
// as `?weights=part:2,other:0`. It is worked out from the published scores, so it has no intervals.
"use strict";
{
  const { scoreText, element, number } = split;
  const runs = [...split.runs, ...split.unranked];
  const [overall, ...parts] = split.metrics;
  const box = document.getElementById("suite");
  const $ = (selector, within = box) => within.querySelector(selector);
  const $$ = (selector, within = box) => [...within.querySelectorAll(selector)];
  const [table, search, panel, opener] = ["table", "[name=q]", "#weights", "[aria-controls]"].map((selector) => $(selector));
  const [show, hide] = $$("[name=reported]");
  const controls = $$("li", panel).map((item) => $$("input", item));
  const official = controls.map(([, weight]) => Number(weight.defaultValue));
  const officialBodies = $$("tbody");
  const blank = $("tr[data-run], tr[data-unranked]").cloneNode(true);
  const noOverall = table.classList.contains("no-overall");
  const byRank = box.dataset.overall === "mean-rank";
  const borrowed = JSON.parse(box.dataset.borrowed);
  const STEP = 100;
  let limit = STEP;

  const isKnown = ({ score, capped }, { worst }) => score !== null && !(capped ?? score === worst);
  const bestFirst = (a, b) => (a.score === null) - (b.score === null) || overall.sign * (b.score - a.score);
  const ordinals = new Intl.PluralRules("en", { type: "ordinal" });
  const ordinal = (rank) => number(rank) + ({ one: "st", two: "nd", few: "rd" }[ordinals.select(rank)] ?? "th");
  const ends = parts.map((part, index) => {
    const gains = runs.filter((run) => !run.baseline).map((run) => run.cells[index + 1]).filter((cell) => isKnown(cell, part)).map(({ score }) => part.sign * score);
    return [Math.min(...gains), Math.max(...gains)];
  });
  const heat = (cell, index) => {
    const [worst, best] = ends[index];
    if (!isKnown(cell, parts[index])) return 0;
    const share = best > worst ? (parts[index].sign * cell.score - worst) / (best - worst) : 0.5;
    return Math.round(10 + 90 * Math.min(Math.max(share, 0), 1));
  };

  /** Returns a function that counts how many of these numbers are above a value, and how many are equal to it. */
  const counter = (values) => {
    const sorted = Float64Array.from(values).sort();
    const firstWhere = (test) => {
      let [low, high] = [0, sorted.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (test(sorted[middle])) high = middle;
        else low = middle + 1;
      }
      return low;
    };
    return (value) => {
      const [from, to] = [firstWhere((other) => other >= value), firstWhere((other) => other > value)];
      return [sorted.length - to, to - from];
    };
  };

  /** Returns every run with its overall score and rank under these weights, best first. */
  const ownStandings = (weights) => {
    const chosen = [...parts.keys()].filter((index) => weights[index] > 0);
    const total = weights.reduce((sum, weight) => sum + weight);
    const has = (run, index) => (byRank ? run.cells[index + 1].score !== null : isKnown(run.cells[index + 1], parts[index]));
    const complete = new Set(runs.filter((run) => chosen.length && !(byRank && run.kind) && chosen.every((index) => has(run, index))));
    const competes = (run) => complete.has(run) && !run.baseline && !run.kind && (box.dataset.ranked !== "primary" || Boolean(run.primary));
    const valuesOf = chosen.map((index) => {
      const gain = (run) => parts[index].sign * run.cells[index + 1].score;
      if (!byRank) return (run) => run.cells[index + 1].score;
      const count = counter(runs.filter(competes).map(gain));
      return (run) => {
        const [better, equal] = count(gain(run));
        return 1 + better + (equal - competes(run)) / 2;
      };
    });
    const lines = runs.map((run) => {
      if (!complete.has(run)) return { run, score: null, note: `${chosen.filter((index) => has(run, index)).length} of ${split.plural(chosen.length, "part")}` };
      const mean = chosen.reduce((sum, index, at) => sum + (weights[index] / total) * valuesOf[at](run), 0);
      const { rank } = run.cells[0];
      return { run, score: Number(mean.toFixed(Math.max(overall.decimals, 0))), note: rank ? `officially ${ordinal(rank)}` : "" };
    });
    lines.sort(bestFirst);
    const teams = new Set();
    const ranked = lines.filter(({ run }) => competes(run) && (box.dataset.ranked !== "best" || (!teams.has(run.team) && teams.add(run.team))));
    const count = counter(ranked.map(({ score }) => overall.sign * score));
    for (const line of ranked) line.rank = 1 + count(overall.sign * line.score)[0];
    return lines;
  };

  const officialStandings = () => runs.map((run) => {
    const { score, low, high, rank, best, worst, text, interval, would } = run.cells[0];
    if (run.kind) return { run, score, text, note: interval, range: would ? `would be ${ordinal(would)}` : "" };
    const note = low === null ? "" : [low, high].map((end) => scoreText(score, overall, end)).join(" to ");
    return { run, score, rank, note, range: best < worst ? `${number(best)}–${number(worst)}` : "" };
  }).sort(bestFirst);

  const fill = (cell, figure, note) => {
    $("b", cell).textContent = figure;
    $("small", cell).textContent = note ?? "";
  };

  const makeRow = ({ run, score, text, rank, range, note }, weights) => {
    const row = element("tr", { className: run.kind ?? "" }, ...blank.cloneNode(true).children);
    const [place, name, mean] = row.cells;
    const link = (className, href, words) => element("a", { className, href }, words);
    Object.assign(row.dataset, run.kind ? { unranked: "" } : { run: run.id });
    fill(place, rank ? number(rank) : "–", range);
    name.replaceChildren(...(run.kind ? split.unrankedName(run) : [
      link("team", run.team.page, run.team.title), " ", element("i", {}, "/"), " ", link("name", split.page(run), run.name),
    ]));
    fill(mean, text ?? scoreText(score, overall), note);
    $$(".rating", row).forEach((cell, index) => (cell.textContent = run.values[index] === null ? "–" : number(run.values[index])));
    $$(".part", row).forEach((cell, index) => {
      const own = run.cells[index + 1];
      const mark = borrowed[run.id]?.includes(parts[index].name) ? "†" : "";
      fill(cell, (own.text ?? scoreText(own.score, parts[index])) + mark, own.rank && ordinal(own.rank));
      cell.style.setProperty("--heat", heat(own, index));
      cell.hidden = !weights[index];
    });
    return row;
  };

  const makeGroup = (lines, weights, title) => {
    const heading = element("th", { scope: "rowgroup", colSpan: 3 + weights.filter(Boolean).length + $$("thead .rating").length }, element("span", {}, title ?? ""));
    const head = title ? [element("tr", { className: "group" }, heading)] : [];
    return lines.length ? [element("tbody", {}, ...head, ...lines.map((line) => makeRow(line, weights)))] : [];
  };

  const weightsInAddress = () => {
    const pairs = (new URLSearchParams(location.search).get("weights") ?? "").split(",").map((pair) => pair.split(":"));
    const given = new Map(pairs.map(([name, weight]) => [name, Number.parseFloat(weight)]));
    return parts.map(({ name }, index) => (given.get(name) >= 0 && given.get(name) <= 1e9 ? given.get(name) : official[index]));
  };

  const draw = () => {
    const [weights, query] = [weightsInAddress(), new URLSearchParams(location.search).get("q") ?? ""];
    const own = weights.some((weight, index) => weight !== official[index]);
    const chosen = weights.filter(Boolean);
    const lines = (own ? ownStandings(weights) : officialStandings());
    const matches = split.matcher(query);
    const hiding = Boolean(hide?.checked);
    const found = lines.filter(({ run }) => matches(run) && !(hiding && run.kind === "reported"));
    const competitors = found.filter(({ run }) => !run.baseline && run.kind !== "late");
    const [shown, anyOverall] = [competitors.slice(0, limit), lines.some(({ score }) => score !== null)];
    const drawn = own || Boolean(query) || hiding;

    $$("tbody").forEach((body) => body.remove());
    table.append(...(!drawn ? officialBodies : [
      ...makeGroup(shown.filter(({ score }) => score !== null), weights),
      ...makeGroup(shown.filter(({ score }) => score === null), weights, anyOverall && "Without an overall score"),
      ...makeGroup(found.filter(({ run }) => run.baseline), weights, "Baselines"),
      ...makeGroup(found.filter(({ run }) => run.kind === "late"), weights, "Late runs"),
    ]));
    table.classList.toggle("no-overall", own ? !anyOverall : noOverall);
    $$("thead .part").forEach((head, index) => {
      head.hidden = !weights[index];
      $(".weight", head).textContent = new Set(chosen).size > 1 ? `weight ${number(weights[index])}` : "";
    });
    $$(".own").forEach((part) => (part.hidden = !own));
    $$(".official, .downloads").forEach((part) => (part.hidden = own));
    $(".notice span").textContent =
      !chosen.length ? "Tick at least one part."
      : !anyOverall ? "No run has a score in all the parts that you chose."
      : `It counts ${chosen.length} of ${parts.length} parts, from their scores as they are shown.`;
    $(".no-match").hidden = found.length > 0;
    $(".more").hidden = !drawn || competitors.length <= limit;
    $$("nav.pager").forEach((pager) => (pager.hidden = drawn));
    split.carryToTabs();
  };

  const start = () => {
    const weights = weightsInAddress();
    controls.forEach(([tick, weight], index) => {
      tick.checked = weights[index] > 0;
      weight.value = weights[index] || official[index];
      weight.disabled = !tick.checked;
    });
    if (hide) (new URLSearchParams(location.search).get("reported") === "hide" ? hide : show).checked = true;
    search.value = new URLSearchParams(location.search).get("q") ?? "";
    draw();
  };

  /** A weight that is half typed, or is no weight, counts as the official one. */
  const readControls = ({ replace }) => {
    const changed = controls.flatMap(([tick, input], index) => {
      input.disabled = !tick.checked;
      const weight = !tick.checked ? 0 : input.valueAsNumber >= 0 ? input.valueAsNumber : official[index];
      return weight === official[index] ? [] : [`${parts[index].name}:${weight}`];
    });
    split.remember({ weights: changed.join(","), q: search.value.trim(), reported: hide?.checked ? "hide" : "" }, { replace });
    limit = STEP;
    draw();
  };

  const showPanel = (open) => {
    panel.hidden = !open;
    opener.ariaExpanded = open;
  };

  box.addEventListener("input", ({ target }) => readControls({ replace: !["checkbox", "radio"].includes(target.type) }));
  opener.addEventListener("click", () => showPanel(panel.hidden));
  $$("button", panel).forEach((button) => button.addEventListener("click", () => {
    for (const [tick] of controls) tick.checked = button.value === "all";
    readControls({ replace: false });
  }));
  $(".notice button").addEventListener("click", () => {
    split.remember({ weights: "" });
    start();
    opener.focus();
  });
  $(".more button").addEventListener("click", () => {
    limit += STEP;
    draw();
  });
  addEventListener("popstate", start);
  split.watchWidth(table);
  start();
  box.dataset.ready = "";
}
