"""A suite: several benchmarks with one submission, one set of rules and an overall score.

To the code that shows or compares runs, a suite is a benchmark whose metrics are the overall score
and its parts. It has no task, references or attempts of its own: those are its parts'.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.benchmark_settings import BenchmarkSettings, LiveScores, check_required
from sealboard.board.ledger import KINDS, Kind, Ledger
from sealboard.board.official import OfficialList
from sealboard.board.rules import Rules, RunField
from sealboard.board.run import Run
from sealboard.board.settings import Line, Name, Prose, SettingsFile
from sealboard.board.storage import sha256
from sealboard.errors import fault
from sealboard.metrics.base import Metric
from sealboard.tasks.base import AnyTask

SUITE_FILE = "suite.yml"
OVERALL = "overall"
"""The name of the overall score among a suite's metrics."""

SHARED = ("rules", "fields")
"""The settings that a part takes from its suite."""


class SuiteSettings(SettingsFile):
    """`benchmarks/<slug>/suite.yml`."""

    title: Line = Field(default="", description="The name to show. By default, the slug.")
    summary: Prose = Field(default="", description="A sentence for the home page.")
    parts: dict[Name, Annotated[float, Field(gt=0, le=1e9)]] = Field(
        description="The weight of each part, in the order of the columns."
    )
    overall: Literal["mean", "mean-rank"] = Field(
        default="mean", description="The weighted mean of the parts' main metrics, or of its ranks."
    )
    shared_items: bool = Field(
        default=False,
        description="Whether parts have items in common, such as translations of one text. "
        "Overall intervals are then wider.",
    )
    ranked: Literal["all", "best", "primary"] = Field(
        default="all",
        description="What gets an overall rank: every entry, each team's best, or primary ones.",
    )
    rules: Rules = Field(default=Rules(), description="Rules for pull requests, on every part.")
    fields: dict[Name, RunField] = Field(
        default={}, description="What to ask about each run, by name."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.parts) < 2:
            raise ValueError("Give a suite at least two parts")
        if OVERALL in self.parts:
            raise ValueError(f"A part cannot be named '{OVERALL}': rename that benchmark")
        check_required(self.rules, self.fields)
        return self


@dataclass(frozen=True)
class SuiteRun(Run):
    """A team's runs of one name across the parts. It is primary if all of them are."""

    parts: Mapping[str, Run] = field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Suite(Benchmark):
    """A suite. `declared` is its file, and `settings` and `ledger` sum up those of its `parts`."""

    declared: SuiteSettings
    parts: Mapping[str, Benchmark]

    @classmethod
    def of(
        cls, root: Path, slug: str, declared: SuiteSettings, own: Ledger, parts: list[Benchmark]
    ) -> "Suite":
        """Return the suite of these parts. `own` is its ledger, which has its former names."""
        each, ledgers = [part.settings for part in parts], [part.ledger for part in parts]
        settings = BenchmarkSettings(
            task="suite",
            **{key: getattr(declared, key) for key in ("title", "summary", "ranked", *SHARED)},
            precision=max(part.precision for part in each),
            live_scores=LiveScores() if any(part.live_scores for part in each) else None,
            intervals=any(part.intervals for part in each),
            baselines=sorted({name for part in each for name in part.baselines}),
        )
        summed: dict[str, object] = {
            "disqualified": {id: why for one in ledgers for id, why in one.disqualified.items()},
            "team_names": max((one.team_names for one in ledgers), key=lambda n: sum(map(len, n))),
        }
        for event in ("revealed", "retired"):
            times = [getattr(one, event) for one in ledgers]
            summed[event] = max(times) if all(times) else None
        ledger, by_slug = own.model_copy(update=summed), {part.slug: part for part in parts}
        first = parts[0].trusted, parts[0].worktree
        return cls(root, slug, settings, ledger, *first, declared=declared, parts=by_slug)

    @property
    def settings_file(self) -> str:
        """Return the path of its `suite.yml` in the board."""
        return suite_file(self.slug)

    @property
    def by_rank(self) -> bool:
        """Return whether the overall score is a mean of ranks, and not of scores."""
        return self.declared.overall == "mean-rank"

    @cached_property
    def weights(self) -> dict[str, float]:
        """Return each part's share of the overall score. The shares add up to 1."""
        total = math.fsum(self.declared.parts.values())
        return {slug: weight / total for slug, weight in self.declared.parts.items()}

    @cached_property
    def task(self) -> AnyTask:
        """Raise an error, as only the parts have tasks."""
        raise fault("a suite has no task", "Name one of its parts.", file=self.settings_file)

    @cached_property
    def metrics(self) -> list[Metric]:
        """Return the overall score, then each part's main metric under the part's name."""
        mains = [part.metrics[0] for part in self.parts.values()]
        if self.by_rank:
            overall = Metric(OVERALL, "Mean rank", lower_is_better=True, bounds=(1, math.inf))
        else:
            self._check_scales()
            bounds = min(m.bounds[0] for m in mains), max(m.bounds[1] for m in mains)
            overall = Metric(OVERALL, "Overall", "", "", mains[0].lower_is_better, bounds)
        columns = zip(mains, self.parts.values(), strict=True)
        return [overall, *(replace(m, name=part.slug, title=part.title) for m, part in columns)]

    @cached_property
    def splits(self) -> list[Split]:
        """Return each kind of split that any part has references for."""
        found = []
        for kind in KINDS:
            if each := list(self.part_splits(kind).values()):
                names = {split.name for split in each}
                found.append(
                    replace(
                        each[0],
                        name=each[0].name if len(names) == 1 else kind,
                        shown=all(split.shown for split in each),
                        secret=any(split.secret for split in each),
                        ladder=any(split.ladder for split in each),
                    )
                )
        distinct = len({split.name for split in found}) == len(found)
        return found if distinct else [replace(split, name=split.kind) for split in found]

    @cached_property
    def official(self) -> OfficialList | None:
        """Return nothing, as each part lists its own official runs."""
        return None

    def is_late(self, run: Run) -> bool:
        """Return whether none of an entry's runs is official."""
        own = run.parts.items() if isinstance(run, SuiteRun) else ()
        return bool(own) and all(self.parts[slug].is_late(each) for slug, each in own)

    def official_reason(self, run: Run) -> str:
        """Return why some of an entry's runs are official, though they came after the close."""
        own = run.parts.items() if isinstance(run, SuiteRun) else ()
        return next(filter(None, (self.parts[s].official_reason(each) for s, each in own)), "")

    def part_splits(self, kind: Kind) -> dict[str, Split]:
        """Return each part's split of a kind, for the parts that have references for one."""
        return self._part_splits[kind]

    def lacking(self, kind: Kind) -> list[str]:
        """Return the parts that lack a kind of split. If there are any, it has no overall score."""
        return [slug for slug in self.parts if slug not in self.part_splits(kind)]

    def signature(self, split: Split, *, versions: bool = True) -> str:
        """Return the rule for the overall score, with a digest of the parts and their references.

        The versions of the software are in the parts' own signatures.
        """
        parts = [
            f"{self.weights[slug]!r} {self.parts[slug].signature(own, versions=False)}"
            for slug, own in self.part_splits(split.kind).items()
        ]
        shared = "|shared-items=true" if self.declared.shared_items else ""
        return f"suite|overall={self.declared.overall}{shared}|ref={sha256(*parts)[:10]}"

    def join(self, runs: Iterable[Run]) -> list[SuiteRun]:
        """Return the entries that the parts' runs make. The newest run gives the details."""
        by_id: dict[tuple[str, str], dict[str, Run]] = defaultdict(dict)
        for run in runs:
            by_id[run.team, run.name][run.benchmark] = run
        joined = []
        for (team, name), found in sorted(by_id.items()):
            own = {slug: found[slug] for slug in self.parts if slug in found}
            details = [run.settings for run in own.values()]
            newest = max(details, key=lambda one: one.submitted.timestamp() if one.submitted else 0)
            settings = newest.model_copy(update={"primary": all(one.primary for one in details)})
            digests = {slug: run.digest.encode() for slug, run in own.items()}
            joined.append(SuiteRun(self.slug, team, name, settings, digests, own))
        return joined

    @cached_property
    def _part_splits(self) -> dict[Kind, dict[str, Split]]:
        found: dict[Kind, dict[str, Split]] = {kind: {} for kind in KINDS}
        for slug, part in self.parts.items():
            for split in part.scored_splits:
                found[split.kind][slug] = split
        return found

    def _check_scales(self) -> None:
        first, *others = self.parts.values()
        for other in others:
            a, b = first.metrics[0], other.metrics[0]
            if a.sign != b.sign or _scale(a) != _scale(b):
                differ = "directions" if a.sign != b.sign else "scales"
                raise fault(
                    f"the {a.name} of {first.slug} ({_describe(a)}) and the {b.name} of "
                    f"{other.slug} ({_describe(b)}) have different {differ}, so their mean would "
                    "say nothing",
                    "Use the mean rank (--overall mean-rank, or `overall: mean-rank` in "
                    f"{SUITE_FILE}), or put a metric of the same kind first in each part.",
                    file=self.settings_file,
                )


def suite_file(slug: str) -> str:
    """Return the path of a suite's settings in the board."""
    return f"benchmarks/{slug}/{SUITE_FILE}"


def _scale(metric: Metric) -> float | str:
    """Return what sets a metric's unit: its upper bound, as in 1 or 100, or else its name."""
    return metric.bounds[1] if 0 < metric.bounds[1] < math.inf else metric.name


def _describe(metric: Metric) -> str:
    scale = _scale(metric)
    reach = "in a unit of its own" if isinstance(scale, str) else f"up to {scale:g}"
    return f"{reach}, {'lower' if metric.lower_is_better else 'higher'} is better"
