// The chosen runs, pair by pair: each difference with its interval, and whether the gap is real.
"use strict";
{
  const { metrics, runs, byId, figure, decimalsAt, scoreText, signed, element } = split;
  const box = document.getElementById("compare");
  const $ = (selector, within = box) => within.querySelector(selector);
  const field = $("input");
  const Z = 1.96;

  /** Returns a − b on a metric, with its 95 % interval where there is one, or null if a score is not known. */
  const gapOf = (a, b, index) => {
    const [first, second, { name, sign, worst }] = [a.cells[index], b.cells[index], metrics[index]];
    if ([first, second].some(({ score }) => score === null || score === worst)) return null;
    const decimals = Math.max(...[first, second].map(({ score }) => decimalsAt(score, metrics[index])));
    const difference = first.score - second.score;
    let ends = pairedData[a.id]?.[b.id]?.[name] ?? pairedData[b.id]?.[a.id]?.[name]?.map((end) => -end).reverse();
    const unpaired = !ends && first.spread !== null && second.spread !== null;
    if (unpaired) {
      // However two runs are correlated, their gap's standard error is at most the sum of theirs.
      const reach = Z * (first.spread + second.spread);
      ends = [difference - reach, difference + reach];
    }
    return { difference, decimals, ends, unpaired, verdict: ends ? sign * ((ends[0] > 0) - (ends[1] < 0)) : 0 };
  };

  const label = (run) => `${run.team.title} / ${run.name}`;
  const intervalText = ({ ends, decimals }) => (ends ? ends.map((end) => signed(end, decimals)).join(" to ") : "");

  const sentence = (a, b, gap) => {
    const { heading, sign, hasIntervals } = metrics[0];
    const undefinedScore = [a, b].some((run) => run.cells[0].score === null);
    if (!gap) return ["No verdict.", `${heading} is ${undefinedScore ? "undefined" : "too poor to be shown"} for one of these runs.`];
    if (hasIntervals && !gap.ends) return ["No verdict.", "There are too few items to tell a gap from noise."];
    const size = figure(Math.abs(gap.difference), gap.decimals);
    const [better, worse] = sign * gap.difference >= 0 ? [a, b] : [b, a];
    if (!hasIntervals) {
      const lead = gap.difference ? `${label(better)} is ahead on ${heading} by ${size}.` : `Both runs have the same ${heading}.`;
      return [lead, metrics.some((metric) => metric.hasIntervals) ? `${heading} has no intervals here, so there is no verdict.` : ""];
    }
    if (gap.verdict) {
      return ["The gap is real.", `${label(better)} beats ${label(worse)} on ${heading} by ${size}, which is more than noise explains.`];
    }
    return ["Too close to call.", gap.difference
      ? `${label(better)} is ahead on ${heading} by ${size}, but a gap of that size could be noise.`
      : `Both runs have the same ${heading}.`];
  };

  const makeRow = (blank, a, b, gap, index) => {
    const row = blank.cloneNode(true);
    const { heading, sign, hasIntervals } = metrics[index];
    const [name, first, second, difference, , outcome] = row.cells;
    name.textContent = `${heading} ${sign > 0 ? "↑" : "↓"}`;
    first.textContent = scoreText(a.cells[index].score, metrics[index]);
    second.textContent = scoreText(b.cells[index].score, metrics[index]);
    $("b", difference).textContent = gap ? signed(gap.difference, gap.decimals) : "–";
    $("small", difference).textContent = gap ? intervalText(gap) : "";
    if (!outcome) return row; // No metric has intervals, so the table ends here.

    outcome.textContent = !hasIntervals ? "No interval" : !gap?.ends ? "No verdict" : ["B is better", "Too close to call", "A is better"][gap.verdict + 1];
    outcome.classList.toggle("real", Boolean(gap?.verdict));

    // Metrics have different units, so each row has its own scale, with zero in the middle.
    const values = gap?.ends && [gap.difference, ...gap.ends];
    const reach = values && (Math.max(...values.map(Math.abs)) || 1);
    const shares = values && values.map((value) => 0.5 + (0.45 * sign * value) / reach);
    split.drawWhisker($(".whisker", row), shares, gap?.verdict ? "leading" : "");
    return row;
  };

  const makeComparison = (a, b) => {
    const comparison = $("template").content.cloneNode(true);
    const gaps = metrics.map((_, index) => gapOf(a, b, index));
    const named = (run, letter) => element("span", {},
      element("span", { className: "letter" }, letter), " ",
      element("a", { className: "run-link", href: split.page(run) },
        element("bdi", {}, run.team.title), " / ", element("b", {}, run.name)));
    const [verdict, reason] = sentence(a, b, gaps[0]);
    const blank = $("tbody tr", comparison);

    $("h2", comparison).append(named(a, "A"), " ", named(b, "B"));
    $(".verdict", comparison).append(element("strong", {}, verdict), ` ${reason}`);
    $("tbody", comparison).replaceChildren(...gaps.map((gap, index) => makeRow(blank, a, b, gap, index)));
    if (!gaps.some((gap) => gap?.unpaired)) $(".unpaired", comparison)?.remove();
    return comparison;
  };

  let chosen = [];

  const suggest = () => {
    const matches = split.matcher(field.value);
    const offered = runs.filter((run) => !chosen.includes(run) && matches(run)).slice(0, 50);
    $("datalist").replaceChildren(...offered.map((run) => element("option", { value: run.id }, label(run))));
    return offered;
  };

  const draw = (note = "") => {
    $(".chosen ul").replaceChildren(...chosen.map((run) => {
      const onclick = () => {
        choose(chosen.filter((other) => other !== run));
        field.focus();
      };
      return element("li", {}, element("button", { type: "button", ariaLabel: `Remove ${label(run)}`, onclick }, label(run)));
    }));
    $(".comparisons").replaceChildren(...chosen.flatMap((a, index) => chosen.slice(index + 1).map((b) => makeComparison(a, b))));
    $("[role=status]").textContent = note || (chosen.length < 2 ? "Add runs to compare them." : "");
    split.carryToTabs();
    suggest();
  };

  const choose = (some) => {
    chosen = some;
    split.remember({ runs: chosen.map((run) => run.id).join(",") });
    draw();
  };

  const add = (run) => {
    field.value = "";
    if (chosen.length === split.MOST_COMPARED) draw(`At most ${split.MOST_COMPARED} runs can be compared: remove one first.`);
    else choose([...new Set([...chosen, run])]);
  };

  /** With fewer than two runs in the address, the leaders make up the pair. */
  const start = () => {
    const asked = split.chosen();
    const wanted = new Set((new URLSearchParams(location.search).get("runs") ?? "").split(",").filter(Boolean));
    chosen = [...new Set([...asked, ...runs.slice(0, 2)])].slice(0, Math.max(asked.length, 2));
    draw([...wanted].some((id) => !byId.has(id)) ? "A run in this link has no published score on this split." : "");
  };

  field.addEventListener("input", ({ inputType }) => {
    // A typed name may be the start of a longer one, so only a picked suggestion adds at once.
    const picked = !inputType || inputType === "insertReplacementText";
    if (picked && byId.has(field.value)) add(byId.get(field.value));
    else suggest();
  });
  field.addEventListener("keydown", ({ key }) => {
    if (key !== "Enter" || !field.value.trim()) return;
    const run = byId.get(field.value.trim()) ?? suggest()[0];
    if (run) add(run);
    else $("[role=status]").textContent = "No run matches.";
  });
  addEventListener("popstate", start);
  start();
}
