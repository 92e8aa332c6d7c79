"""Scoring every run again, and comparing that with what is stored and published."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sealboard.audit.findings import Findings
from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.ledger import Kind
from sealboard.board.run import Run
from sealboard.progress import Advance
from sealboard.results.standings import Entry, Standings, standings_file
from sealboard.scoring.scorer import Measured, Scorer, SplitScorer, ValidRun
from sealboard.scoring.standings import make_standings
from sealboard.scoring.store import Store
from sealboard.scoring.summary import summarise

_AGAIN = "Find out who changed it, then run `sealboard score --again`."


def recompute(
    benchmark: Benchmark,
    runs: Sequence[Run],
    published: Mapping[Kind, Standings],
    key: Key,
    findings: Findings,
    progress: Advance,
) -> None:
    """Recompute every score, or with no key those whose run and references are both plain."""
    splits = [split for split in benchmark.scored_splits if key or not split.secret]
    readable = [run for run in runs if key or not run.sealed]
    if len(splits) * len(readable) < len(benchmark.scored_splits) * len(runs):
        what = "scores of sealed runs and of secret splits were not recomputed"
        findings.note(what, "That needs the key.", file=benchmark.folder)
    if not (splits and readable):
        return
    with findings.checking("references"):
        scorer = Scorer(benchmark, key, splits)
        recounts = [_Recount(s, published.get(s.split.kind), findings) for s in scorer.splits]
        for done, run in enumerate(readable, 1):
            with findings.checking("run"):
                valid = scorer.read(run)
                for recount in recounts:
                    recount.add(valid)
            progress(done, len(readable))
        for recount in recounts:
            with findings.checking("score"):
                recount.finish(runs)


class _Recount:
    """One split, scored again. It keeps no run's values, so a long board fits in memory."""

    def __init__(
        self, scorer: SplitScorer, standings: Standings | None, findings: Findings
    ) -> None:
        self._scorer, self._standings, self._findings = scorer, standings, findings
        self._store = Store(scorer, recipients=())
        self._present = self._store.names()
        self._proved: set[str] = set()
        self._entries: dict[str, Entry] = {}

    def add(self, valid: ValidRun) -> None:
        """Compare one run's stored values and its entry."""
        run, measured = valid.run, self._scorer.measure(valid)
        self._findings.checked.recomputed += 1
        if (name := self._store.name(run)) in self._present:
            with self._findings.checking("score"):
                if _same(self._store.read(run), measured):
                    self._proved.add(run.id)
                else:
                    what = f"these are not the per-item values of {run.id}"
                    self._findings.differ("score", what, _AGAIN, file=self._store.folder / name)
        entry = self._standings.entries.get(run.id) if self._standings else None
        if entry and entry.digest == run.digest:
            fresh = self._entries[run.id] = summarise(self._scorer, run, measured)
            self._compare(entry.model_dump(), fresh.model_dump(), f"entries.{run.id}")

    def finish(self, runs: Sequence[Run]) -> None:
        """Compare all that depends on several runs, if the stored values of each are proved."""
        if self._standings and len(self._proved) == len(runs):
            fresh = make_standings(self._scorer, runs, self._store.read, self._entries)
            # The basis only saves work: it moves with each attempt, also where no figure does.
            old, new = (s.model_dump(exclude={"basis"}) for s in (self._standings, fresh))
            self._compare(old, new, "")

    def _compare(self, published: Any, fresh: Any, where: str) -> None:
        file = standings_file(self._scorer.benchmark, self._scorer.split)
        for what in _disagreements(published, fresh, where):
            self._findings.differ("score", what, _AGAIN, file=file)


def _same(stored: Measured, fresh: Measured) -> bool:
    """Return whether values agree but for their last bits, which can vary with the processor."""
    return (
        stored.fingerprint == fresh.fingerprint
        and stored.values.keys() == fresh.values.keys()
        and all(
            stored.values[name].shape == values.shape
            and np.allclose(stored.values[name], values, rtol=1e-10, atol=1e-14, equal_nan=True)
            for name, values in fresh.values.items()
        )
    )


def _disagreements(published: Any, fresh: Any, where: str) -> Iterator[str]:
    """Say where two JSON values differ."""
    if published == fresh:
        return
    if not (isinstance(published, dict) and isinstance(fresh, dict)):
        yield f"{where} is {json.dumps(published)}, but recomputing gives {json.dumps(fresh)}"
        return
    for name in {**published, **fresh}:
        inner = f"{where}.{name}".lstrip(".")
        if name in published and name in fresh:
            yield from _disagreements(published[name], fresh[name], inner)
        else:
            yield f"{inner} {'is missing' if name in fresh else 'should not be there'}"
