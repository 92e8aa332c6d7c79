"""Every file of the site: which template makes it, and from what."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from sealboard.board.ledger import version_folder
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.board.team import Team
from sealboard.errors import Report
from sealboard.render import api, charts, citing, colour, feeds, form, paths, scripts
from sealboard.render.catalogue import BenchmarkView, Catalogue
from sealboard.render.documents import Document, Documents, Download
from sealboard.render.instructions import eval_command, needs_clone, submit_command
from sealboard.render.splits import SplitView
from sealboard.render.theme import Theme, assets, versioned

PAGE_SIZE = 100
"""How many rows a page of a leaderboard holds, beside the baselines and the late runs."""

File = tuple[str, str | bytes]
Job = Callable[[], File]


class Pages:
    """The files of one board's site."""

    def __init__(
        self, board: Board, site: Catalogue, library: form.Library, report: Report
    ) -> None:
        self._board, self._library = board, library
        self._site, self._documents = site, Documents(board.root, site, report)
        chosen = site.settings.colour or colour.DEFAULT
        self._accents = colour.accents(chosen)
        self._assets = assets(self._documents.assets(), chosen)
        self._data = {
            split: scripts.data_scripts(view, split) for view in site.views for split in view.splits
        }
        self._data_links = {
            split: {name: versioned(f"{split.folder}/{name}", text) for name, text in data.items()}
            for split, data in self._data.items()
        }
        shared = {
            "site": site,
            "address": site.settings.address and citing.web_address(site.settings.address),
            "github": site.settings.repository and f"https://github.com/{site.settings.repository}",
            "logo": self._documents.logo,
            "documents": self._documents.pages,
            "assets": {name: versioned(f"assets/{name}", f) for name, f in self._assets.items()},
        }
        self._theme = Theme(board.root, shared)

    def board_files(self) -> Iterator[File]:
        """Yield the files of the board and of each benchmark. Only these can give warnings."""
        documents = self._documents
        yield from ((f"assets/{name}", data) for name, data in self._assets.items())
        yield from ((f"{form.FOLDER}/{name}", data) for name, data in self._library.items())
        yield self._page("home.html", "index.html", text=documents.html(documents.home))
        yield self._page("404.html", "404.html", accents=self._accents)
        yield self._page("teams.html", "teams/index.html")
        for page in documents.pages:
            yield self._page("page.html", page.page, document=page, text=documents.html(page))
        for view in self._site.benchmarks:
            yield from self._benchmark(view)
        for view in self._site.suites.values():
            yield from self._suite(view)
        yield from documents.copies()
        yield "api/v1/index.json", api.index_json(self._site)
        yield "feed.xml", feeds.atom(self._site)
        yield "robots.txt", feeds.robots(self._site.settings.address)

    def page_jobs(self) -> list[Job]:
        """Return a job for each file whose number grows with the runs. They can run in parallel."""
        jobs: list[Job] = [partial(self._team, team) for team in self._site.teams.values()]
        for view in self._site.views:
            for split in view.splits:
                later = range(2, _page_count(split) + 1)
                jobs += [partial(self._leaderboard, view, split, number) for number in later]
            for run in view.runs:
                jobs += [partial(self._run, view, run), partial(self._badge, view, run)]
        return jobs

    def _page(self, template: str, path: str, **context: object) -> File:
        return path, self._theme.render(template, path, **context)

    def _team(self, team: Team) -> File:
        entered = []
        for view in self._site.listed:
            if team.name in view.runs_of or team.name in view.attempts:
                lines = view.main.lines_of.get(team.name, [])
                entered.append((view, lines, charts.timeline(view.main, lines, 0)))
        return self._page("team.html", paths.team_page(team.name), team=team, entered=entered)

    def _run(self, view: BenchmarkView, run: Run) -> File:
        entry = citing.bibtex(self._site, view, run)
        template = "suite_run.html" if view.parts else "run.html"
        return self._page(template, paths.run_page(run), view=view, run=run, bibtex=entry)

    def _badge(self, view: BenchmarkView, run: Run) -> File:
        return paths.run_badge(run), citing.run_badge(view, run, self._accents[0])

    def _results(self, view: BenchmarkView) -> Iterator[File]:
        for split in view.splits:
            yield from self._split(view, split)
        for split in view.published:
            yield f"{split.api}.json", api.split_json(view, split)
            yield f"{split.api}.csv", api.split_csv(view, split)
            yield f"{split.api}.tex", citing.latex_table(view, split)
        yield f"badges/{view.slug}.svg", citing.benchmark_badge(view, self._accents[0])

    def _suite(self, view: BenchmarkView) -> Iterator[File]:
        yield from self._results(view)
        text = self._documents.html(self._documents.readme(view))
        yield self._page("suite_about.html", f"{view.slug}/about/index.html", view=view, text=text)
        yield self._submit(view)

    def _benchmark(self, view: BenchmarkView) -> Iterator[File]:
        yield from self._results(view)
        documents, folder = self._documents, view.benchmark.folder
        samples = documents.samples(view)
        yield from samples.items()
        yield self._submit(
            view,
            samples=[Download(path, len(data)) for path, data in samples.items()],
            public=documents.downloads(f"{folder}/public"),
            trial=self._trial(view),
        )
        yield self._page(
            "about.html",
            f"{view.slug}/about/index.html",
            view=view,
            text=documents.html(documents.readme(view)),
            opened={
                (kind, v.version): documents.downloads(
                    f"{folder}/{version_folder(kind, v.version)}"
                )
                for kind, versions in view.ledger.references.items()
                for v in versions
            },
        )
        if judging := view.settings.judging:
            yield self._page(
                "judging.html",
                f"{view.slug}/judging/index.html",
                view=view,
                obtain=self._setting_text(view, "judging", judging.obtain),
                agreement=self._setting_text(view, "judging", judging.agreement),
            )

    def _submit(self, view: BenchmarkView, **context: object) -> File:
        page, benchmark = f"{view.slug}/submit/index.html", view.benchmark
        parts, shown = form.parts_of(benchmark), None
        if self._library and view.takes_runs:
            data = form.form_data(self._board, benchmark, self._site.teams)
            shown = {
                "data": data,
                "parts": parts,
                "imports": form.import_map(paths.root_from(page)),
            }
        terms = "\n\n".join(dict.fromkeys(part.settings.terms for part in parts)).strip()
        return self._page(
            "submit.html",
            page,
            view=view,
            command=submit_command(view, self._site.settings, accept=bool(terms)),
            agreement=self._setting_text(view, "submit", terms),
            form=shown,
            **context,
        )

    def _trial(self, view: BenchmarkView) -> dict[str, object] | None:
        """Return how a team scores itself on the open split, if there is one."""
        if not (versions := view.ledger.references.get("open")):
            return None
        folder = f"{view.benchmark.folder}/{version_folder('open', versions[-1].version)}"
        return {
            "command": eval_command(view),
            "answers": self._documents.downloads(folder),
            "clone": needs_clone(view),
        }

    def _setting_text(self, view: BenchmarkView, page: str, text: str) -> str:
        source = view.benchmark.settings_file
        document = Document(source, f"{view.slug}/{page}/index.html", "", text)
        return self._documents.html(document, 3, anchors=False)

    def _split(self, view: BenchmarkView, split: SplitView) -> Iterator[File]:
        yield from ((f"{split.folder}/{name}", text) for name, text in self._data[split].items())
        yield self._leaderboard(view, split, 1)
        context = {"view": view, "split": split}
        compare, data = f"{split.folder}/compare/index.html", self._data_links[split]
        yield self._page("compare.html", compare, data=data, **context)
        for index, metric in enumerate(() if view.parts else view.metrics):
            shown = index < len(split.columns) and split.everything
            figures = _metric_figures(split, index) if shown else None
            page = split.metric_page(metric)
            yield self._page("metric.html", page, metric=metric, figures=figures, **context)

    def _leaderboard(self, view: BenchmarkView, split: SplitView, number: int) -> File:
        return self._page(
            "suite.html" if view.parts else "leaderboard.html",
            paths.leaderboard_page(split.folder, number),
            view=view,
            split=split,
            data=self._data_links[split],
            lines=split.listed[(number - 1) * PAGE_SIZE : number * PAGE_SIZE],
            page={"number": number, "count": _page_count(split), "size": PAGE_SIZE},
        )


def _page_count(split: SplitView) -> int:
    return max(math.ceil(len(split.listed) / PAGE_SIZE), 1)


def _metric_figures(split: SplitView, index: int) -> dict[str, object]:
    dated = [*split.listed, *split.late]
    return {
        "index": index,
        "ranking": charts.ranking(split, index),
        "records": charts.records(split, dated, index),
        "timeline": charts.timeline(split, dated, index),
        "trade_offs": charts.trade_offs(split, index),
        "heat_maps": charts.heat_maps(split, index),
        "scatter": charts.scatter(split, index) if index else None,
    }
