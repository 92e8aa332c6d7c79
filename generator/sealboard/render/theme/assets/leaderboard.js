// Sorting, searching, filtering and choosing runs. The address is the only state: each control
// changes it, and `draw` makes the page agree with it.
"use strict";
{
  const { metrics, fields, scoreText, number, plural, element } = split;
  const board = document.getElementById("leaderboard");
  const $ = (selector, within = board) => within.querySelector(selector);
  const $$ = (selector, within = board) => [...within.querySelectorAll(selector)];

  const table = $("table");
  const frame = table.parentNode;
  const runs = [...split.runs, ...split.unranked];
  const isListed = (run) => !run.baseline && run.kind !== "late";
  const blankRow = $("tr[data-run], tr[data-unranked]").cloneNode(true);
  const verdict = [...$(".verdict").childNodes];
  const controls = $$("input[name], select[name]");
  const filterButton = $("[aria-controls=filters]");
  const pageSize = Number(board.dataset.size);
  const listedCount = runs.filter(isListed).length;
  const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

  // What to show

  /** Returns text that sorts as people expect: 2 before 10. Intl.Collator is too slow for a long board. */
  const sortable = (text) => text && split.fold(text).replace(/\d+/g, (digits) => digits.padStart(12, "0"));
  const gained = ({ liveRank, rank }) => (liveRank && rank ? liveRank - rank : null);
  const columns = new Map([
    ["run", { value: (run) => `${(run.team.key ??= sortable(run.team.title || run.name))}\t${sortable(run.name)}`, ascending: true }],
    ["date", { value: (run) => run.time }],
    ["move", { value: (run) => gained(run.cells[0]) }],
    ...fields.map(({ name, type, sign }, index) => [
      `f.${name}`, type === "text"
        ? { value: (run) => sortable(run.values[index]), ascending: true }
        : { value: (run) => run.values[index], ascending: sign < 0 },
    ]),
    ...metrics.map(({ name, sign }, index) => [
      name, { value: (run) => run.cells[index].score, ascending: sign < 0, metric: index },
    ]),
  ]);

  /** Returns all runs by a column, with those that lack a value last. Each order is made once. */
  const sorted = (column, ascending) => {
    column.orders ??= {};
    return (column.orders[ascending] ??= (() => {
      const values = runs.map(column.value);
      const known = [...runs.keys()].filter((index) => values[index] !== null);
      const sign = ascending ? 1 : -1;
      known.sort((a, b) => (values[a] < values[b] ? -sign : values[a] > values[b] ? sign : 0));
      return known.map((index) => runs[index]).concat(runs.filter((_, index) => values[index] === null));
    })());
  };

  const FILTERS = {
    f: (value, wanted) => String(value) === wanted,
    has: (value, wanted) => value.toLowerCase().includes(wanted.toLowerCase()),
    min: (value, wanted) => value >= Number(wanted),
    max: (value, wanted) => value <= Number(wanted),
  };

  const filtersOf = (query) => fields.flatMap(({ name }, index) => (
    Object.entries(FILTERS).flatMap(([kind, holds]) => {
      const key = `${kind}.${name}`;
      const wanted = controls.some((control) => control.name === key) && query.get(key);
      const test = (run) => run.values[index] !== null && holds(run.values[index], wanted);
      return wanted ? [{ kind, index, wanted, test }] : [];
    })
  ));

  const readView = () => {
    const query = new URLSearchParams(location.search);
    const key = $$("[data-sort]").find((th) => th.dataset.sort === query.get("sort"))?.dataset.sort ?? metrics[0].name;
    const column = columns.get(key);
    const order = query.get("order");
    const ascending = order === "asc" || (order !== "desc" && Boolean(column.ascending));
    const page = Math.max(Math.floor(query.get("page") ?? board.dataset.page) || 1, 1);
    return { query, key, column, ascending, page, metric: column.metric ?? 0, filters: filtersOf(query) };
  };

  const select = ({ query, column, ascending, metric, filters }) => {
    const tests = [split.matcher(query.get("q") ?? ""), ...filters.map(({ test }) => test)];
    let keep = (run) => tests.every((test) => test(run));
    if (query.get("reported") === "hide" && split.runs.length) tests.push((run) => run.kind !== "reported");
    if (query.get("show") === "primary") tests.push((run) => run.primary || run.baseline || run.kind);
    if (query.get("show") === "best") {
      const byMetric = columns.get(metrics[metric].name);
      const best = new Map();
      for (const run of sorted(byMetric, byMetric.ascending).filter(keep)) {
        const group = run.baseline ? run : run.team;
        if (!best.has(group)) best.set(group, run);
      }
      const kept = new Set(best.values());
      keep = (run) => kept.has(run);
    }
    return sorted(column, ascending).filter(keep);
  };

  // Drawing

  const ordinal = (n) => number(n) + ((n % 100 < 11 || n % 100 > 13) && ["", "st", "nd", "rd"][n % 10] || "th");
  const day = (time) => `${time.getUTCDate()} ${MONTHS[time.getUTCMonth()]} ${time.getUTCFullYear()}`;
  const fieldText = (value) => {
    if (typeof value === "boolean") return value ? "Yes" : "No";
    if (typeof value !== "number") return value ?? "–";
    return Math.abs(value) < 10_000 ? number(value).replace(",", "") : number(value); // It may be a year.
  };

  /** Returns the cells that open a row: its tick box and its name. */
  const nameCells = (run) => {
    const make = (tag, className, ...children) => element(tag, { className }, ...children);
    const link = (className, href, text) => element("a", { className, href }, text);
    if (run.kind) return [[], [...split.unrankedName(run), " ", element("small", {}, run.gist)]];
    const box = element("input", { type: "checkbox" });
    box.setAttribute("aria-label", `Compare ${run.id}`);
    const attempts = make("span", "attempts", run.team.attempts ? plural(run.team.attempts, "attempt") : "");
    return [[element("label", {}, box)], [
      link("team", run.team.page, run.team.title), " ", element("i", {}, "/"), " ", link("name", split.page(run), run.name), " ",
      make("span", "tag", run.primary && run.name !== "primary" ? "primary" : ""), " ",
      element("small", {}, attempts, make("span", "gist", run.gist)),
    ]];
  };

  const makeRow = (run, { key, filters, metric: focus }) => {
    const row = element("tr", { className: run.kind ?? (run.baseline ? "baseline" : "") }, ...blankRow.cloneNode(true).children);
    const fill = (selector, textContent, more) => Object.assign($(selector, row) ?? {}, { textContent, ...more });
    const { score, low, high, rank, best, worst, would } = run.cells[focus];
    const ranked = score !== null && rank;

    if (run.kind) row.dataset.unranked = "";
    else row.dataset.run = run.id;
    nameCells(run).forEach((content, index) => $([".pick", ".run"][index], row).replaceChildren(...content));
    fill(".rank b", ranked ? number(rank) : "–");
    fill(".rank small", ranked && best < worst ? [best, worst].map(number).join("–") : would ? `would be ${ordinal(would)}` : "");
    fill(".date", run.time === null ? "–" : run.day ?? day(new Date(1000 * run.time)));

    const move = gained(run.cells[focus]);
    fill(".move span", move === null ? "–" : move ? split.signed(move, 0) : "=", { className: move > 0 ? "up" : move < 0 ? "down" : "" });
    fill(".move small", move ? `from ${ordinal(run.cells[focus].liveRank)}` : "");
    $$(".field", row).forEach((td, index) => {
      td.textContent = fieldText(run.values[index]);
      td.classList.toggle("sorted", key === `f.${fields[index].name}`);
      td.classList.toggle("filtered", filters.some((filter) => filter.index === index));
    });
    $(".date", row)?.classList.toggle("sorted", key === "date");
    $$(".score", row).forEach((td, index) => {
      const cell = run.cells[index];
      td.classList.toggle("focus", index === focus);
      td.classList.toggle("best", Boolean(cell.rank) && cell.score !== null && cell.score === metrics[index].best);
      $("b", td).textContent = cell.text ?? scoreText(cell.score, metrics[index]);
      $("small", td).textContent = cell.low === null ? "" : cell.interval ?? [cell.low, cell.high].map((end) => scoreText(cell.score, metrics[index], end)).join(" to ");
    });

    const share = (value) => ((value ?? score) - metrics[focus].low) / (metrics[focus].high - metrics[focus].low);
    const kind = row.className || (ranked && best === 1 ? "leading" : "");
    split.drawWhisker($(".whisker", row), score === null ? null : [score, low, high].map(share), kind);
    return row;
  };

  /** Returns a metric's headline. It names no run that the filters hide. */
  const headline = (index, shown) => {
    const { heading, hasIntervals, headline: { lead, rest, runs: ids } } = metrics[index];
    const visible = new Set(shown.map((run) => run.id));
    const hidden = ids.filter((id) => !visible.has(id)).length;
    if (!hidden && !(index && split.runs.length)) return verdict;
    const subject = splitData.hasIntervals ? `${heading} has no intervals here` : "This benchmark has no intervals";
    const caveat = hasIntervals ? "" : ` ${subject}, so a small gap may be noise.`;
    if (!hidden) return [element("strong", {}, lead), `${rest} The ranks below follow ${heading}.${caveat}`];
    const which = ids.length > 1 ? `${number(hidden)} of the ${number(ids.length)} leading runs` : "the leading run";
    return [element("strong", {}, `This view hides ${which}`), ` on ${heading}. Ranks are among all runs.${caveat}`];
  };

  const drawHead = ({ key, ascending, metric }, shown) => {
    for (const th of $$("[data-sort]")) {
      th.ariaSort = th.dataset.sort !== key ? null : ascending ? "ascending" : "descending";
    }
    const { heading, ticks, hasIntervals } = metrics[metric];
    $("thead tr").scrollLeft = 0; // On a phone, the sorted column comes first in this row.
    $(".plot-title span").textContent = heading;
    $(".axis").replaceChildren(...ticks.map(([at, label]) => element("span", { style: `left:${at}%` }, label)));
    table.style.setProperty("--steps", ticks.length - 1);
    for (const part of $$("[data-intervals]")) part.hidden = !hasIntervals;
    $(".verdict").replaceChildren(...headline(metric, shown));
  };

  const drawPager = (page, count) => {
    $(".pager").hidden = count === 1;
    $(".pager span").textContent = `Page ${page} of ${count}`;
    [1, page - 1, page + 1, count].forEach((target, index) => {
      const link = $$(".pager a")[index];
      link.dataset.page = target;
      if (target < 1 || target > count || target === page) link.removeAttribute("href");
      else link.href = `?${split.query({ page: target })}`;
    });
  };

  /** Returns how many runs and reported results are shown, as in "3 of 12 runs, 8 reported". */
  const countText = (shown) => {
    const part = (kind, words) => {
      const [some, all] = [shown, runs].map((list) => list.filter((run) => isListed(run) && run.kind === kind).length);
      return (some < all ? `${number(some)} of ` : "") + words(all);
    };
    const hasReported = split.unranked.some(isListed);
    return [
      (split.runs.length || !hasReported) && part(undefined, (all) => plural(all, "run")),
      hasReported && part("reported", (all) => `${number(all)} reported`),
    ].filter(Boolean).join(", ");
  };

  /** Returns what narrows the table, in words, as the controls may be folded away. */
  const narrowingText = ({ query, filters }) => {
    const conditions = filters.map(({ kind, index, wanted }) => {
      const value = fields[index].type === "flag" ? fieldText(wanted === "true") : wanted;
      const relation = { f: ":", has: " contains", min: " at least", max: " at most" }[kind];
      return `${$$(".field", blankRow)[index].dataset.label}${relation} ${value}`;
    });
    const choices = controls.filter((control) => control.checked && control.value).map((control) => control.parentNode.textContent);
    const words = query.get("q")?.trim();
    return [...choices, ...(words ? [`“${words}”`] : []), ...conditions].map((text) => ` · ${text}`).join("");
  };

  const drawControls = ({ query, filters }, shown) => {
    for (const control of controls) {
      const value = query.get(control.name) ?? "";
      if (control.type === "radio") control.checked = control.value === value;
      else if (control.value !== value) control.value = value;
    }
    $(".count em").textContent = narrowingText({ query, filters });
    filterButton.textContent = filters.length ? `Filters (${filters.length})` : "Filters";
    $(".count span").textContent = countText(shown);
    $(".count button").hidden = !["sort", "order", ...controls.map((control) => control.name)].some((name) => query.has(name));
  };

  const drawChoice = () => {
    const ids = split.chosen().map((run) => run.id);
    for (const box of $$(".pick input")) {
      box.checked = ids.includes(box.closest("tr").dataset.run);
      box.disabled = !box.checked && ids.length === split.MOST_COMPARED;
    }
    $(".tray").hidden = !ids.length;
    $(".tray span").textContent = `${plural(ids.length, "run")} chosen`;
    $(".tray a").search = `runs=${ids.join(",")}`;
    split.carryToTabs();
  };

  let drawings = 0;

  /** On a long board the first screenful shows at once, and the rest follows a frame at a time. */
  const drawRuns = async (some, view) => {
    const drawing = ++drawings;
    const hurried = listedCount > pageSize && table.getBoundingClientRect().top >= 0;
    const step = hurried ? Math.ceil(innerHeight / 50) : pageSize;
    $(".runs").replaceChildren();
    table.ariaBusy = true;
    for (let start = 0; start < some.length; start += step) {
      if (start) await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume, 10)));
      if (drawing !== drawings) return;
      $(".runs").append(...some.slice(start, start + step).map((run) => makeRow(run, view)));
      drawChoice();
    }
    table.ariaBusy = null;
  };

  const draw = () => {
    const view = readView();
    const shown = select(view);
    const competitors = shown.filter(isListed);
    const pages = Math.max(Math.ceil(competitors.length / pageSize), 1);
    const page = Math.min(view.page, pages);
    const drawn = drawRuns(competitors.slice((page - 1) * pageSize, page * pageSize), view);
    for (const group of $$(".baselines, .lates")) {
      const rows = shown.filter((run) => (group.matches(".lates") ? run.kind === "late" : run.baseline));
      group.replaceChildren($(".group", group), ...rows.map((run) => makeRow(run, view)));
      group.hidden = !rows.length;
    }
    $(".no-match").hidden = shown.length > 0;
    drawHead(view, shown);
    drawPager(page, pages);
    drawControls(view, shown);
    drawChoice();
    return drawn;
  };

  // Acting

  // A later page of the static table has its number in the path, so there page 1 must be named.
  const pageParameter = (page) => (page === board.dataset.page ? "" : page);

  /** Returns the page that an address with no `page` opens at. A run's page links here with that run chosen. */
  const openingPage = () => {
    const [run] = split.chosen();
    if (!run || board.dataset.page !== "1") return board.dataset.page;
    return String(Math.max(Math.floor(select(readView()).filter(isListed).indexOf(run) / pageSize), 0) + 1);
  };

  /** Names the page in the address wherever a reload would otherwise open another. */
  const keepPage = (page = readView().page) => {
    const plain = String(page) === board.dataset.page && openingPage() === board.dataset.page;
    split.remember({ page: plain ? "" : page }, { replace: true });
  };

  const change = (changes, options) => {
    split.remember({ page: pageParameter("1"), ...changes }, options);
    keepPage();
    frame.scrollTop = 0;
    draw();
  };

  const choose = (ids) => {
    split.remember({ runs: ids.join(",") }, { replace: true });
    keepPage();
    drawChoice();
  };

  for (const th of $$("[data-sort]")) {
    const key = th.dataset.sort;
    const onclick = () => {
      const view = readView();
      const reverse = view.key === key && view.ascending === Boolean(view.column.ascending);
      change({ sort: key === metrics[0].name ? "" : key, order: !reverse ? "" : view.ascending ? "desc" : "asc" });
    };
    th.replaceChildren(element("button", { type: "button", onclick }, ...th.firstChild.childNodes));
  }

  for (const control of controls) {
    const typed = control.matches("input:not([type=radio])");
    control.addEventListener("input", () => change({ [control.name]: control.value }, { replace: typed }));
  }

  table.addEventListener("change", ({ target }) => {
    const { run } = target.closest("tr").dataset;
    const others = split.chosen().map(({ id }) => id).filter((id) => id !== run);
    choose(target.checked ? [...others, run] : others);
  });

  $(".pager").addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    board.scrollIntoView();
    frame.focus({ preventScroll: true });
    change({ page: pageParameter(link.dataset.page) });
  });

  const showFilters = (open) => {
    filterButton.ariaExpanded = open;
    $("#filters").hidden = !open || !$("#filters [name]");
  };
  filterButton.addEventListener("click", () => showFilters(filterButton.ariaExpanded !== "true"));

  $(".count button").addEventListener("click", () => {
    change(Object.fromEntries(["sort", "order", ...controls.map(({ name }) => name)].map((name) => [name, ""])));
    frame.focus({ preventScroll: true });
  });
  $(".tray button").addEventListener("click", () => {
    choose([]);
    frame.focus({ preventScroll: true });
  });

  split.watchWidth(table);
  addEventListener("popstate", draw);
  if (readView().filters.length && matchMedia("(min-width: 46.01rem)").matches) showFilters(true);
  if (location.search) {
    if (!readView().query.has("page")) keepPage(openingPage());
    draw().then(() => $("tr:has(:checked)")?.scrollIntoView({ block: "nearest" }));
  } else {
    drawPager(readView().page, Math.max(Math.ceil(listedCount / pageSize), 1));
  }
  board.dataset.ready = "";
}
