// The chosen runs, pair by pair: each difference with its interval, and whether the gap is real.
"use strict";
{
  const { metrics, runs, byId, figure, decimalsAt, scoreText, signed, element } = split;
  const box = document.getElementById("compare");
  const $ = (selector, within = box) => within.querySelector(selector);
  const field = $("input");
  const [REAL, PAIR_ALONE, TOO_CLOSE] = ["real", "real for this pair alone", "too close to call"];

  /** Returns a − b on a metric. This is the twin of `Verdicts.gap` in results/verdicts.py. */
  const gapOf = (a, b, index) => {
    const [first, second, metric] = [a.cells[index], b.cells[index], metrics[index]];
    const unknown = { difference: null, ends: null, verdict: null, ahead: 0 };
    if (first.score === null || second.score === null) return unknown;
    const ahead = metric.sign * Math.sign(first.score - second.score);
    const [better, worse] = ahead > 0 ? [first, second] : [second, first];
    const ranged = Boolean(better.best && worse.best);
    const apart = Boolean(ahead) && ranged && better.worst <= worse.best;
    if ([first.score, second.score].includes(metric.worst)) return { ...unknown, ahead, verdict: apart ? REAL : null };

    const difference = first.score - second.score;
    let ends = pairedData[a.id]?.[b.id]?.[metric.name] ?? pairedData[b.id]?.[a.id]?.[metric.name]?.map((end) => -end).reverse() ?? null;
    const unpaired = !ends && first.spread !== null && second.spread !== null;
    if (unpaired) {
      const reach = splitData.z * (first.spread + second.spread);
      ends = [difference - reach, difference + reach];
    }
    const alone = Boolean(ahead && ends) && (ends[0] > 0 || ends[1] < 0);
    const wide = alone && Math.abs(difference) > (metric.stretch * (ends[1] - ends[0])) / 2;
    const real = apart || (wide && !(ranged && worse.best === 1));
    const verdict = real ? REAL : !ends ? null : alone ? PAIR_ALONE : TOO_CLOSE;
    const decimals = Math.max(...[first, second].map(({ score }) => decimalsAt(score, metric)));
    return { metric, difference, decimals, ends: real && !alone ? null : ends, unpaired, verdict, ahead };
  };

  const label = (run) => `${run.team.title} / ${run.name}`;
  const intervalText = ({ ends, decimals, metric }) => (ends ? ends.map((end) => signed(end, decimals, metric)).join(" to ") : "");

  const sentence = (a, b, { difference, decimals, ends, verdict, ahead }) => {
    const { heading, hasIntervals } = metrics[0];
    const [better, worse] = ahead >= 0 ? [a, b] : [b, a];
    const by = difference === null ? "" : ` by ${figure(Math.abs(difference), decimals, metrics[0])}${metrics[0].shift ? " points" : ""}`;
    const lead = ahead ? `${label(better)} is ahead on ${heading}${by}` : `Both runs have the same ${heading}`;
    if (verdict === REAL) {
      const ranges = [better, worse].map(({ cells: [{ best, worst }] }) => `${best}–${worst}`).join(" and ");
      const why = ends ? "which is more than noise explains" : `as their rank ranges, ${ranges}, show`;
      return ["The gap is real.", `${label(better)} beats ${label(worse)} on ${heading}${by}, ${why}.`];
    }
    if (verdict === PAIR_ALONE) {
      return ["Real for this pair alone.", `${lead}. That is more than noise explains if you chose these two in advance, but among all the pairs here a gap like it could turn up by chance.`];
    }
    if (verdict === TOO_CLOSE) return ["Too close to call.", ahead ? `${lead}, but a gap of that size could be noise.` : `${lead}.`];
    if (difference === null) {
      const undefinedScore = [a, b].some((run) => run.cells[0].score === null);
      return ["No verdict.", `${heading} is ${undefinedScore ? "undefined" : "too poor to be shown"} for one of these runs.`];
    }
    if (hasIntervals) return ["No verdict.", `${lead}, but one of them has no interval to tell a gap from noise.`];
    return [`${lead}.`, metrics.some((metric) => metric.hasIntervals) ? `${heading} has no intervals here, so there is no verdict.` : ""];
  };

  const makeRow = (blank, a, b, gap, index) => {
    const row = blank.cloneNode(true);
    const { heading, sign, shift, hasIntervals } = metrics[index];
    const [name, first, second, difference, , outcome] = row.cells;
    name.append(shift ? `${heading} (%)` : heading, " ", element("small", {}, sign > 0 ? "" : "lower is better"));
    first.textContent = scoreText(a.cells[index].score, metrics[index]);
    second.textContent = scoreText(b.cells[index].score, metrics[index]);
    $("b", difference).textContent = gap.difference === null ? "–" : signed(gap.difference, gap.decimals, gap.metric);
    $("small", difference).textContent = intervalText(gap);
    if (!outcome) return row; // No metric has intervals, so the table ends here.

    const winner = `${gap.ahead > 0 ? "A" : "B"} is better`;
    const outcomes = { [REAL]: winner, [PAIR_ALONE]: `${winner}, for this pair alone`, [TOO_CLOSE]: "Too close to call" };
    outcome.textContent = outcomes[gap.verdict] ?? (hasIntervals ? "No verdict" : "No interval");
    outcome.classList.toggle("real", gap.verdict === REAL);

    // Metrics have different units, so each row has its own scale, with zero in the middle.
    const values = gap.ends && [gap.difference, ...gap.ends];
    const reach = values && (Math.max(...values.map(Math.abs)) || 1);
    const shares = values && values.map((value) => 0.5 + (0.45 * sign * value) / reach);
    split.drawWhisker($(".whisker", row), shares, gap.verdict === REAL ? "leading" : "");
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
    if (!gaps.some((gap) => gap.unpaired && gap.ends)) $(".unpaired", comparison)?.remove();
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
    const [typed, offered] = [split.fold(field.value.trim()), suggest()];
    const isNamed = (run) => [run.id, run.name, label(run)].some((name) => split.fold(name) === typed);
    const run = byId.get(field.value.trim()) ?? runs.find((run) => !chosen.includes(run) && isNamed(run)) ?? offered[0];
    if (run) add(run);
    else $("[role=status]").textContent = "No run matches.";
  });
  addEventListener("popstate", start);
  start();
}
