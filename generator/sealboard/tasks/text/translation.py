"""Translating each line of a text."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from sealboard.errors import Report, SealboardError, fault, suggestion
from sealboard.metrics.base import Metric
from sealboard.metrics.translation import (
    BLEU,
    CHRF,
    CHRF_PLUS,
    TER,
    TOKENIZERS,
    Sacrebleu,
    without_text,
)
from sealboard.reading.files import only
from sealboard.reading.source import Source, text_file
from sealboard.tasks.base import Files, Option, Outcome, Role
from sealboard.tasks.tabular.items import GROUP
from sealboard.tasks.text.base import (
    ITEMS,
    Answer,
    Listing,
    Reference,
    TextTask,
    by_number,
    read_lines,
    strings,
    whole_json,
)

_METRICS = {metric.name: metric for metric in (BLEU, CHRF, CHRF_PLUS, TER)}

Scorers = dict[str, Sacrebleu]
"""By metric, sacrebleu's preparation of a split's references. The first run to need one adds it."""


class Translation(TextTask[Scorers, str]):
    """A translation of each line, scored by sacrebleu against one or more references."""

    name = "translation"
    title = "Translation"
    item = "segment"
    roles = (
        Role(
            "reference",
            "A reference translation, with one segment on each line. Repeat it for several.",
            holds_answers=True,
            repeats=True,
        ),
        Role("source", "The text to translate, with one segment on each line.", required=False),
        Role(
            "documents",
            "Each segment's document, or its domain, a tab and its document, as WMT lists them. "
            "Documents are resampled whole, and domains give a breakdown.",
            required=False,
        ),
        ITEMS,
    )
    options = (Option("tokenize", "13a", "BLEU's tokenizer. Chinese needs zh.", TOKENIZERS),)
    metrics = (BLEU, CHRF)
    more_metrics = "chrf++ and ter"
    run_format = """\
A text file with one line for **every** line of the source, in the same order, and nothing else.
Leave a line empty if you have no translation of it.

```text
The ferry leaves at nine.
Tickets are sold on board.
```

Text is scored as you write it, so do not tokenise it or change its case.
"""

    def metric(self, name: str) -> Metric:
        if name.lower() not in _METRICS:
            raise fault(f"translation has no metric '{name}'", suggestion(name, _METRICS))
        return _METRICS[name.lower()]

    def check_installed(self, metrics: Sequence[Metric]) -> None:
        for metric in metrics:
            without_text(metric.name, self.settings["tokenize"])

    def library_signatures(self, metrics: Sequence[Metric], keys: Collection[str]) -> list[str]:
        tokenize = self.settings["tokenize"]
        count = sum(map(self.holds_answers, keys))
        with suppress(SealboardError):  # Without sacrebleu, nothing is scored.
            names = sorted(metric.name for metric in metrics)
            return [f"{name}({without_text(name, tokenize, count).signature})" for name in names]
        return []

    def remedy_for_unspaced_text(self) -> str:
        if self.settings["tokenize"] in ("13a", "intl", "none"):
            return "For BLEU, give --option tokenize=zh (Chinese), ja-mecab (Japanese) or char."
        return ""

    def read_public(self, files: Files) -> Listing:
        listing = super().read_public(files)
        if "source" in files:
            listing = Listing(list(_segments(files["source"], listing)), listing.labels)
        if "documents" not in files:
            return listing
        rows = {k: line.split("\t") for k, line in _segments(files["documents"], listing).items()}
        labels = {GROUP: {key: row[-1].strip() for key, row in rows.items()}}
        if any(len(row) > 1 for row in rows.values()):
            labels["domain"] = {key: row[0].strip() if row[1:] else "" for key, row in rows.items()}
        return Listing(list(rows), {**labels, **listing.labels})

    def read_answers(self, source: Source, listing: Listing) -> Mapping[str, Answer]:
        return {key: Answer([text]) for key, text in _segments(source, listing).items()}

    def prepare(self, texts: Sequence[Sequence[str]]) -> Scorers:
        return {}

    def read_run(self, files: Sequence[Source], public: Listing, report: Report) -> dict[str, str]:
        source = only(files)
        run = _segments(source, public)
        if empty := [int(key) for key, text in run.items() if not text.strip()]:
            remedy = "It is scored as an empty translation."
            report.warn("a line is empty", remedy, file=source.name, lines=empty)
        self.note_look_alikes(run.values(), source.name, report)
        return run

    def score(
        self, run: Mapping[str, str], reference: Reference[Scorers], metrics: Sequence[Metric]
    ) -> Outcome:
        translations, scorers = (
            [run.get(key, "") for key in reference.items.ids],
            reference.prepared,
        )
        for name in {metric.name for metric in metrics} - scorers.keys():
            streams = list(zip(*reference.texts, strict=True))
            scorers[name] = Sacrebleu(name, self.settings["tokenize"], streams)
        values = {metric.name: scorers[metric.name].statistics(translations) for metric in metrics}
        alone = {name: scorers[name].scores(values[name]).tolist() for name in values}
        return Outcome(values, {**alone, "translation": translations})

    def constant_scores(
        self, reference: Reference[Scorers], metrics: Sequence[Metric]
    ) -> dict[str, float]:
        return {TER.name: 100.0}  # Empty lines lack every word.

    def sample_run(self, public: Listing) -> list[Source]:
        count = len(public.ids) or 3
        return [text_file("sample.txt", [f"Translation {n + 1}" for n in range(count)])]


def _segments(source: Source, listing: Listing) -> dict[str, str]:
    """Return the lines of a file, or the entries of a list in JSON, by their numbers."""
    listed = whole_json(source)
    return by_number(listed if strings(listed) else read_lines(source), listing, source)
