// A split's runs, from `splitData`, and what the leaderboard and the compare page share.
// Text from the data only ever goes into `textContent` and attributes.
"use strict";
const split = (() => {
  const { slug, metrics, fields } = splitData;
  const root = document.body.dataset.root;
  const teams = splitData.teams.map(([name, title, attempts]) => (
    { name, title, attempts, page: `${root}teams/${name}/index.html` }
  ));
  const runs = splitData.rows.map(([team, name, baseline, primary, time, gist, words, liveRank, values, ...cells]) => ({
    id: `${teams[team].name}/${name}`,
    team: teams[team],
    name: splitData.titles[`${teams[team].name}/${name}`] ?? name,
    baseline, primary, time, gist, words, liveRank, values,
    cells: cells.map(([score, low, high, spread, rank, best, worst, liveRank]) => (
      { score, low, high, spread, rank, best, worst, liveRank }
    )),
  }));
  /** Reported results and late runs. Leaderboards list them, but they cannot be compared. */
  const unranked = splitData.unranked.map((each) => ({ ...each, id: each.name, team: { title: each.team } }));
  const byId = new Map(runs.map((run) => [run.id, run]));

  const minus = (text) => text.replace("-", "−");
  /** Writes a number on a metric's scale, whose `shift` is 2 for percentages. */
  const figure = (score, decimals, { digits, shift = 0 } = {}) => {
    if (score === null) return "–";
    const shown = score * 10 ** shift;
    return minus(Math.abs(shown) < 1e10 ? shown.toFixed(Math.max(decimals - shift, 0)) : shown.toExponential((digits ?? 4) - 1));
  };
  /** Returns how many decimals a metric's score of this size is published with. */
  const decimalsAt = (score, { decimals, digits, largest }) => {
    const size = Math.abs(score) * (Math.abs(score) === largest ? 1 - 1e-9 : 1);
    return digits && score ? Math.min(decimals, digits - 1 - Math.floor(Math.log10(size))) : decimals;
  };
  /** Writes a published score, or with `value` another number to the same decimals. */
  const scoreText = (score, metric, value) => (
    score !== null && score === metric.worst
      ? `worse than ${minus(String(Number((score * 10 ** metric.shift).toPrecision(10))))}`
      : figure(value ?? score, decimalsAt(score, metric), metric)
  );
  const wholes = new Intl.NumberFormat("en", { maximumSignificantDigits: 15 });
  const number = (value) => minus(wholes.format(value));
  const plainLetter = (letter) => splitData.spellings[letter] ?? letter;
  const fold = (text) => (
    /[^ -~]/.test(text) ? text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/[^ -~]/g, plainLetter) : text.toLowerCase()
  );

  return {
    metrics, fields, runs, unranked, byId, figure, decimalsAt, scoreText, number, fold,
    MOST_COMPARED: 5,

    page: (run) => `${root}${slug}/runs/${run.id}/index.html`,
    plural: (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`,

    signed(gap, decimals, metric) {
      const rounded = Number(gap.toFixed(Math.max(decimals, 0))) + 0;
      return (rounded > 0 ? "+" : "") + figure(rounded, decimals, metric);
    },

    /** Returns a test of whether a run has every word of a query, whatever the case and accents. */
    matcher(query) {
      const words = fold(query).split(/\s+/).filter(Boolean);
      const text = (run) => {
        const written = run.values.filter((value) => typeof value === "string");
        return fold([run.id, run.team.title, run.gist, run.words, ...written].join(" "));
      };
      return (run) => words.every((word) => (run.text ??= text(run)).includes(word));
    },

    /** Returns the runs that the address chooses, of those that this split has. */
    chosen() {
      const ids = new Set((new URLSearchParams(location.search).get("runs") ?? "").split(","));
      return [...ids].map((id) => byId.get(id)).filter(Boolean).slice(0, this.MOST_COMPARED);
    },

    /** Returns the address's query with changes, kept readable. An empty value is taken out. */
    query(changes) {
      const query = new URLSearchParams(location.search);
      for (const [name, value] of Object.entries(changes)) {
        if (value) query.set(name, value);
        else query.delete(name);
      }
      return String(query).replace(/%(2F|2C|3A|40)/g, decodeURIComponent);
    },

    /** Puts changes in the address. A replacement adds no step to the history. */
    remember(changes, { replace = false } = {}) {
      const address = Object.assign(new URL(location), { search: this.query(changes) });
      if (address.href !== location.href) history[replace ? "replaceState" : "pushState"](null, "", address);
    },

    /** Makes the other splits' tabs keep the present view, and the Leaderboard and Compare tabs the chosen runs. */
    carryToTabs() {
      for (const tab of document.querySelectorAll(".splits a")) tab.search = this.query({ page: "" });
      const ids = this.chosen().map((run) => run.id).join(",");
      for (const tab of document.querySelectorAll('.sections a:is(:first-child, [href*="/compare/index.html"])')) tab.search = ids && `runs=${ids}`;
    },

    /** Draws a value and its interval, each given as a share of the width, or an arrow towards it. */
    drawWhisker(svg, shares, kind) {
      svg.setAttribute("class", `whisker ${kind}`);
      if (!shares) return svg.replaceChildren();
      const [x, x1, x2] = shares.map((share) => (100 * Math.min(Math.max(share, 0), 1)).toFixed(1));
      svg.innerHTML = Math.abs(shares[0] - 0.5) > 0.5 + 1e-6
        ? `<text x="${x}%" y="50%">${shares[0] < 0 ? "←" : "→"}</text>`
        : `<line x1="${x1}%" x2="${x2}%" y1="50%" y2="50%"/><circle cx="${x}%" cy="50%" r="4"/>`;
    },

    /** Returns the name of a reported result or a late run, with its link and its mark. */
    unrankedName(run) {
      const { element } = split;
      const team = run.team.title ? [element("bdi", {}, run.team.title), " ", element("i", {}, "/"), " "] : [];
      const target = run.page ? { href: root + run.page } : run.source && { href: run.source, rel: "nofollow" };
      const link = element("a", { className: "run-link", ...target }, ...team, element("b", {}, run.name));
      return [link, " ", element("span", { className: "tag" }, run.kind)];
    },

    /** Marks a table's frame while the table fits in it. That decides what its head can stick to. */
    watchWidth(table) {
      const frame = table.parentNode;
      const observer = new ResizeObserver(() => frame.classList.toggle("fits", table.offsetWidth <= frame.clientWidth));
      [frame, table].forEach((box) => observer.observe(box));
    },

    element(tag, properties, ...children) {
      const made = Object.assign(document.createElement(tag), properties);
      made.append(...children);
      return made;
    },
  };
})();
