"""Marking the entities in sentences, with a tag for each token."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sealboard.errors import Problem, Report, fault
from sealboard.metrics.base import Metric, Values
from sealboard.metrics.text import ENTITY_F1, ENTITY_PRECISION, ENTITY_RECALL, Entity, entities
from sealboard.reading.files import only
from sealboard.reading.source import Source, text_file
from sealboard.tasks.base import Files, Option, Outcome, Role
from sealboard.tasks.text.base import (
    ITEMS,
    Answer,
    Listing,
    Reference,
    TextTask,
    by_number,
    read_lines,
    short_first,
    strings,
    whole_json,
)

_TAG = re.compile(r"O|[BIESLU](-\S+)?")
_NO_TAG = "a tag is not O, B-TYPE or I-TYPE"
_OTHER_TYPES = Problem(
    "none of the run's entity types is in the reference",
    "Check that they are spelled as the benchmark spells them.",
)

Entities = list[set[Entity]]


class Tagging(TextTask[Entities, Sequence[str]]):
    """A tag for each token, scored by the entities that the tags mark, as conlleval does."""

    name = "tagging"
    title = "Tagging"
    item = "sentence"
    roles = (
        Role(
            "reference",
            "CoNLL columns: a token on each line with its tag last, and an empty line between "
            "sentences.",
            holds_answers=True,
        ),
        Role(
            "lengths",
            "JSON with each sentence's number of tokens. It is made from the references.",
            required=False,
        ),
        ITEMS,
    )
    options = (
        Option(
            "column", 0, "The reference's column of tags, from 1. 0 is the last.", bounds=(0, 99)
        ),
    )
    metrics = (ENTITY_F1, ENTITY_PRECISION, ENTITY_RECALL)
    more_metrics = "any of these for one type of entity, as in f1@person"
    run_format = """\
One line for **every** token, with its tag last, and an empty line between sentences. Only the tags
are read, so the tokens themselves may differ or be left out.

```text
Ada B-person
Moss I-person
sailed O

To O
Oslo B-location
```

Tags may also end an entity with `E-` or `L-`, and mark one of a single token with `S-` or `U-`.
"""

    def metric(self, name: str) -> Metric:
        family, _, kind = name.partition("@")
        metric = super().metric(family)
        if not kind:
            return metric
        if not re.fullmatch(r"[\w.-]+", kind, re.ASCII):
            raise fault(f"tagging has no metric '{name}'", "Give a type, as in f1@person.")
        return replace(
            metric,
            name=f"{metric.name}@{kind.lower()}",
            title=f"{metric.title} ({kind.lower()})",
            summary=f"{metric.summary} Only entities of the type {kind.lower()} count.",
        )

    def read_public(self, files: Files) -> Listing:
        listing = super().read_public(files)
        if not (file := files.get("lengths")):
            return listing
        lengths = whole_json(file)
        if (
            not isinstance(lengths, dict)
            or not all(type(length) is int for length in lengths.values())
            or not lengths.keys() <= set(listing.ids or lengths)
        ):
            what = "this is not the numbers of tokens of listed sentences"
            raise fault(what, "Leave it out, or correct the list of items.", file=file.name)
        return Listing(listing.ids or list(lengths), listing.labels, lengths)

    def derive_public(self, given: Files, splits: Sequence[Files]) -> dict[str, Source]:
        derived = super().derive_public(given, splits)
        if splits and "lengths" not in given:
            answers = (self.answers({**given, **files}) for files in splits)
            lengths = {key: len(tags) for split in answers for key, (tags, _) in split.items()}
            in_order = {key: lengths[key] for key in sorted(lengths, key=short_first)}
            derived["lengths"] = Source("lengths.json", f"{json.dumps(in_order)}\n".encode())
        return derived

    def read_answers(self, source: Source, listing: Listing) -> Mapping[str, Answer]:
        column = self.settings["column"]
        sentences = _read_sentences(source, listing, report := Report(), column - 1)
        report.check()
        if not column:
            _refuse_two_columns(source)
        if len({sentence.group for sentence in sentences.values()}) > 1:
            return sentences
        return {key: Answer(tags) for key, (tags, _) in sentences.items()}

    def prepare(self, texts: Sequence[Sequence[str]]) -> Entities:
        return list(map(entities, texts))

    def read_run(
        self, files: Sequence[Source], public: Listing, report: Report
    ) -> dict[str, Sequence[str]]:
        return {key: s.texts for key, s in _read_sentences(only(files), public, report).items()}

    def score(
        self,
        run: Mapping[str, Sequence[str]],
        reference: Reference[Entities],
        metrics: Sequence[Metric],
    ) -> Outcome:
        true, found = reference.prepared, [entities(run.get(k, ())) for k in reference.items.ids]
        kinds = {metric.name: metric.name.partition("@")[2] for metric in metrics}
        counts = {kind: _counts(true, found, kind) for kind in {"", *kinds.values()}}
        wanted, given = ({e.type for own in side for e in own} for side in (true, found))
        notes = [_OTHER_TYPES] if wanted and given and not wanted & given else []
        if absent := [
            name for name, kind in kinds.items() if kind and not counts[kind][:, 2].any()
        ]:
            what = "the reference has no entity of a metric's type, so every run scores 0"
            notes.append(Problem(what, "Check its spelling.", examples=tuple(absent)))
        return Outcome(
            {name: counts[kind] for name, kind in kinds.items()},
            dict(zip(("right", "predicted", "true"), counts[""].T.astype(int), strict=True)),
            notes,
        )

    def sample_run(self, public: Listing) -> list[Source]:
        sentences = ["token O\n" * length for length in public.lengths.values() or [3, 2]]
        return [text_file("sample.txt", sentences)]


def _counts(true: Entities, found: Entities, kind: str) -> Values:
    """Return each sentence's right, predicted and true entities: of one type, or else of all."""
    rows = [
        [sum(kind in ("", e.type.lower()) for e in own) for own in (wanted & given, given, wanted)]
        for wanted, given in zip(true, found, strict=True)
    ]
    return np.array(rows, np.float64)


def _refuse_two_columns(source: Source) -> None:
    """Refuse a reference whose last two columns tag the same types, as conlleval's input does."""
    before, last = (
        {tag for tokens, _ in _read_columns(source, column) for _, tag in tokens}
        for column in (-2, -1)
    )
    if all(map(_TAG.fullmatch, before)) and {t[2:] for t in before} & {t[2:] for t in last} - {""}:
        what = "the last two columns both have tags of the same types, so either could be the truth"
        remedy = "Give --option column=N, counting from 1. conlleval takes the last but one."
        raise fault(what, remedy, file=source.name)


def _read_sentences(
    source: Source, listing: Listing, report: Report, column: int = -1
) -> dict[str, Answer]:
    """Return each sentence's tags and document, from CoNLL columns or lists of tags in JSON."""
    listed = whole_json(source)
    if isinstance(listed, list) and all(tags and strings(tags) for tags in listed):
        unit = "sentence"
        read = [([(place, tag) for tag in tags], "") for place, tags in enumerate(listed, 1)]
    else:
        unit, read = "line", _read_columns(source, column)
    if not read:
        raise fault("the file has no tokens", "Check that it is complete.", file=source.name)
    if bad := [(at, tag) for tokens, _ in read for at, tag in tokens if not _TAG.fullmatch(tag)]:
        places, tags = [at for at, _ in bad], [tag for _, tag in bad if tag]
        remedy = "End each token's line with its tag, after a space or a tab."
        remedy = (
            remedy if column < 0 else f"The option 'column' says that it is field {column + 1}."
        )
        report.error(_NO_TAG, remedy, file=source.name, lines=places, examples=tags, unit=unit)
    sentences = by_number(read, listing, source, "sentence")
    if wrong := [k for k, n in listing.lengths.items() if len(sentences[k][0]) != n]:
        first, starts = wrong[0], [sentences[key][0][0][0] for key in wrong]
        what = (
            f"a sentence has the wrong number of tokens: sentence {first} has "
            f"{len(sentences[first][0]):,}, but {listing.lengths[first]:,} are expected"
        )
        remedy = "Keep the benchmark's tokens: do not split, join or drop any."
        report.error(what, remedy, file=source.name, lines=starts, unit=unit)
    return {
        k: Answer([tag for _, tag in tokens], group) for k, (tokens, group) in sentences.items()
    }


def _read_columns(source: Source, column: int) -> list[tuple[list[tuple[int, str]], str]]:
    """Return the line and one field of each token by sentence, with the sentence's document."""
    sentences: list[tuple[list[tuple[int, str]], str]] = []
    documents, between = 0, True
    for number, line in enumerate(read_lines(source), 1):
        fields = line.split()
        tag = "".join(fields[column:][:1]) if len(fields) >= -column else ""
        if not fields or fields[0] == "-DOCSTART-":
            documents, between = documents + bool(fields), True
        elif between and fields[0] == "#" and fields[2:] and not _TAG.fullmatch(tag):
            continue  # A comment before a sentence, such as `# id = 7`.
        else:
            if between:
                sentences.append(([], f"document {documents}"))
            sentences[-1][0].append((number, tag))
            between = False
    return sentences
