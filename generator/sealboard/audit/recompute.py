"""Scoring every run again, and comparing that with what is stored and published."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sealboard.audit.findings import RESCORE, Findings
from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.ledger import Kind
from sealboard.board.run import Run
from sealboard.progress import Advance
from sealboard.results.standings import Entry, Standings, standings_file
from sealboard.scoring.scorer import Scorer, SplitScorer, ValidRun
from sealboard.scoring.standings import make_entry, make_standings
from sealboard.scoring.store import ResultPaths, ResultStore
from sealboard.stats.result import Result

AGAIN = "Find out who changed it, then run `sealboard score --again`."


def recompute(
    benchmark: Benchmark,
    runs: Sequence[Run],
    published: Mapping[Kind, Standings],
    key: Key,
    findings: Findings,
    progress: Advance,
) -> None:
    """Recompute every score, or with no key those whose run and references are both plain."""
    if any(
        ResultPaths(benchmark, split).scored_by_other_software(runs)
        for split in benchmark.scored_splits
    ):
        findings.note(
            "another version of sealboard or of a library scored these runs, so their intervals "
            "and rank ranges were not checked",
            "Run `sealboard score` to score them with this version.",
            file=benchmark.folder,
        )
    splits = [split for split in benchmark.scored_splits if key or not split.secret]
    readable = [run for run in runs if key or not run.sealed]
    if len(splits) * len(readable) < len(benchmark.scored_splits) * len(runs):
        what = "scores of sealed runs and of secret splits were not recomputed"
        findings.note(what, "That needs the key.", file=benchmark.folder)
    if not (splits and readable):
        return
    with findings.checking("references"):
        scorer = Scorer(benchmark, key, splits)
        audits = [_SplitAudit(s, published.get(s.split.kind), findings) for s in scorer.splits]
        for done, run in enumerate(readable, 1):
            with findings.checking("run"):
                valid = scorer.read(run)
                for audit in audits:
                    audit.add(valid)
            progress(done, len(readable))
        for audit in audits:
            with findings.checking("score"):
                audit.finish(runs)


class _SplitAudit:
    """One split, scored again. It keeps no run's Result, so a long board fits in memory."""

    def __init__(
        self, scorer: SplitScorer, standings: Standings | None, findings: Findings
    ) -> None:
        self._scorer, self._standings, self._findings = scorer, standings, findings
        self._store = ResultStore(scorer, recipients=())
        self._current = standings is not None and standings.made_by(scorer.signature)
        self._proved: set[str] = set()
        self._entries: dict[str, Entry] = {}

    def add(self, valid: ValidRun) -> None:
        """Compare one run's stored Result and its entry."""
        run, scorer, store = valid.run, self._scorer, self._store
        result = scorer.score(valid)
        self._findings.checked.recomputed += 1
        if store.has(run):
            with self._findings.checking("score"):
                if _same(store.read(run), result):
                    self._proved.add(run.id)
                else:
                    what, file = (
                        f"this is not the Result of {run.id}",
                        store.path(run),
                    )
                    self._findings.differ("score", what, AGAIN, file=file)
        entry = self._standings.entries.get(run.id) if self._standings else None
        if entry and entry.digest == run.digest:
            fresh = self._entries[run.id] = make_entry(scorer.benchmark, scorer.split, run, result)
            # Another version may have resampled in another way, but must have the same scores.
            unchecked = set() if self._current else {"intervals", "spreads"}
            old, new = (each.model_dump(exclude=unchecked) for each in (entry, fresh))
            self._compare(old, new, f"entries.{run.id}")

    def finish(self, runs: Sequence[Run]) -> None:
        """Compare all that depends on several runs, if the stored Result of each is proved."""
        if self._standings and len(self._proved) == len(runs):
            fresh = make_standings(self._store, runs, self._entries)
            # The cache keys move with each attempt, also where no figure does.
            old, new = (s.model_dump(exclude={"basis", "teams"}) for s in (self._standings, fresh))
            self._compare(old, new, "")

    def _compare(self, published: Any, fresh: Any, where: str) -> None:
        file = standings_file(self._scorer.benchmark, self._scorer.split)
        for what in disagreements(published, fresh, where):
            self._findings.differ("score", what, AGAIN if self._current else RESCORE, file=file)


def _same(stored: Result, fresh: Result) -> bool:
    """Return whether Results agree but for their last bits, which can vary with the processor."""
    first, second = _numbers(stored), _numbers(fresh)
    return (
        (stored.signature, stored.fingerprint) == (fresh.signature, fresh.fingerprint)
        and first.keys() == second.keys()
        and all(np.allclose(first[k], second[k], 1e-9, 1e-11, equal_nan=True) for k in first)
    )


def _numbers(result: Result) -> dict[tuple[str, ...], Any]:
    numbers: dict[tuple[str, ...], Any] = {("size",): [result.items, result.units]}
    numbers |= {("score", name): score for name, score in result.scores.items()}
    numbers |= {("resamples", name): scores for name, scores in result.resamples.items()}
    for attribute, groups in result.breakdowns.items():
        for label, (size, scores) in groups.items():
            numbers |= {(attribute, label, name): [size, score] for name, score in scores.items()}
    return numbers


def disagreements(published: Any, fresh: Any, where: str) -> Iterator[str]:
    """Say where two JSON values differ."""
    if published == fresh:
        return
    if not (isinstance(published, dict) and isinstance(fresh, dict)):
        yield f"{where} is {json.dumps(published)}, but recomputing gives {json.dumps(fresh)}"
        return
    for name in {**published, **fresh}:
        inner = f"{where}.{name}".lstrip(".")
        if name in published and name in fresh:
            yield from disagreements(published[name], fresh[name], inner)
        else:
            yield f"{inner} {'is missing' if name in fresh else 'should not be there'}"
