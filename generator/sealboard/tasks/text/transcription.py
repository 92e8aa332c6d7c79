"""Writing down what is said, or what a page shows."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from sealboard.errors import Report, fault
from sealboard.metrics.base import Metric
from sealboard.metrics.text import CER, WER, character_errors, word_errors
from sealboard.reading.files import only
from sealboard.reading.ids import compare, first_rows
from sealboard.reading.kinds import is_binary
from sealboard.reading.source import Source, text_file
from sealboard.tasks.base import Option, Outcome, Role
from sealboard.tasks.tabular.sheets import write_sheet
from sealboard.tasks.text.base import (
    ITEMS,
    Answer,
    Listing,
    Reference,
    TextTask,
    by_number,
    read_keyed,
    read_lines,
    strings,
    whole_json,
)

_TEXTS = ("text", "transcript", "transcription", "sentence")
_PREDICTIONS = ("prediction", "hypothesis", "pred_text")
_TRUTHS = ("truth", "reference")
_HEADINGS = {"id", "utt_id", *_TEXTS, *_PREDICTIONS, *_TRUTHS}
_ID_AND_COMMA = re.compile(r'"?[\w./-]*+"?[,;|]')
_LIKE_ID = re.compile(r"[\d_]")
_TRN_LINE = re.compile(r"(.*)\(([^\s()]+)\)\s*")
_ALTERNATIVES = re.compile(r"\{[^{}/]*/[^{}]*\}")
_ERRORS = {WER.name: word_errors, CER.name: character_errors}


class Transcription(TextTask[list[str], str]):
    """A transcript of each utterance, scored by its word and character errors."""

    name = "transcription"
    title = "Transcription"
    item = "utterance"
    roles = (
        Role(
            "reference",
            "The transcripts: one on each line, Kaldi's `text`, sclite's `trn`, or a table.",
            holds_answers=True,
        ),
        ITEMS,
    )
    options = (
        Option("normalise", False, "Ignore letter case, punctuation and how accents are encoded."),
        Option(
            "format",
            "auto",
            "The form of the reference, where its content leaves doubt.",
            ("auto", "lines", "kaldi", "trn", "table"),
        ),
    )
    metrics = (WER, CER)
    run_format = """\
If the utterances have ids, give each id and its transcript on a line, as Kaldi does:

```text
call7-001 the ferry leaves at nine
call7-002 tickets are sold on board
```

sclite's `the ferry (call7-001)` works too, as do a table with the header `id,text` and JSON such as
`{"call7-001": "the ferry"}`. An utterance that you leave out counts as an empty transcript.

If they have no ids, give one line of text for **every** utterance, in order.
"""

    def read_answers(self, source: Source, listing: Listing) -> Mapping[str, Answer]:
        form, report = self.settings["format"], Report()
        if form == "auto":
            form = _structure(source) or _form_of_reference(source)
        texts = _read(source, form, (*_TEXTS, *_TRUTHS), listing, report)
        report.check()
        return {key: Answer([text]) for key, text in texts.items()}

    def prepare(self, texts: Sequence[Sequence[str]]) -> list[str]:
        return [self._normalised(" ".join(own)) for own in texts]

    def remedy_for_unspaced_text(self) -> str:
        return "Rank by characters, with --metric cer."

    def read_run(self, files: Sequence[Source], public: Listing, report: Report) -> dict[str, str]:
        source = only(files)
        form = _structure(source) or self._form_of_run(source, public)
        run = _read(source, form, (*_PREDICTIONS, *_TEXTS), public, report)
        self.note_look_alikes(run.values(), source.name, report)
        if public.ids:
            compare(run, public.ids, report, file=source.name, item=self.item)
        return run

    def note_look_alikes(self, texts: Collection[str], file: str, report: Report) -> None:
        if self.settings["normalise"]:
            return
        super().note_look_alikes(texts, file, report)
        if any("\xa0" in text for text in texts):
            report.warn("a no-break space does not separate words", "Use plain spaces.", file=file)

    def score(
        self, run: Mapping[str, str], reference: Reference[list[str]], metrics: Sequence[Metric]
    ) -> Outcome:
        given = [self._normalised(run.get(key, "")) for key in reference.items.ids]
        values = {
            m.name: np.array(list(map(_ERRORS[m.name], reference.prepared, given)), np.float64)
            for m in metrics
        }
        alone = {name: rows[:, 0] / np.maximum(rows[:, 1], 1) for name, rows in values.items()}
        details = {name: rates.tolist() for name, rates in alone.items()}
        return Outcome(values, {**details, "truth": reference.prepared, "prediction": given})

    def constant_scores(
        self, reference: Reference[list[str]], metrics: Sequence[Metric]
    ) -> dict[str, float]:
        return dict.fromkeys(_ERRORS, 1.0)  # Empty transcripts lack every word.

    def sample_run(self, public: Listing) -> list[Source]:
        if public.numbered and self.settings["format"] not in ("kaldi", "trn"):
            return [text_file("sample.txt", ["your transcript"] * (len(public.ids) or 3))]
        rows = ([key, "your transcript"] for key in public.ids)
        return [write_sheet("sample.csv", ["id", "text"], rows)]

    def _form_of_run(self, run: Source, public: Listing) -> str:
        """Tell a run by where it has the items' ids. Plain lines will do only for numbered ones."""
        ids = {form: [key for key, _ in _rows(run, form).values()] for form in ("kaldi", "trn")}
        known = {form: len(set(own) & set(public.ids)) for form, own in ids.items()}
        form = max(ids, key=lambda form: (known[form], form == "trn" and all(ids[form])))
        if self.settings["format"] in ids or not public.numbered:
            return form
        has_ids = known[form] > max(1, 0.9 * len(ids[form]))
        return form if has_ids and self.settings["format"] != "lines" else "lines"

    def _normalised(self, text: str) -> str:
        if not self.settings["normalise"]:
            return text
        lower = unicodedata.normalize("NFC", text.lower())
        return " ".join("".join(c for c in lower if unicodedata.category(c)[0] != "P").split())


def _structure(source: Source) -> str | None:
    """Return the form of a file that shows it: as JSON, by a header, or by ids and commas."""
    if strings(whole_json(source)):
        return "lines"
    if is_binary(source.data):
        return "table"
    first, *below = (line.strip() for line in read_lines(source)[:10])
    if whole_json(source) is not None or re.match(r'\[?\s*(\{\s*"|\{$)|\[$', first):
        return "table"
    if _headings(first) or any(_headings(line) > 1 for line in below):  # A title may come first.
        return "table"
    starts = [_ID_AND_COMMA.match(word) for word, _ in _rows(source, "kaldi").values()]
    return "table" if starts[1:] and all(s and _LIKE_ID.search(s[0]) for s in starts) else None


def _headings(line: str) -> int:
    """Return how many known names of columns a line has, if it could be a header."""
    cells = [cell.strip('" ').lower() for cell in re.split(r"[,;\t]", line)]
    return len(_HEADINGS & set(cells)) if cells[1:] and not re.search(r"[\d ]", cells[0]) else 0


def _lines(source: Source) -> list[str]:
    listed = whole_json(source)
    return listed if strings(listed) else read_lines(source)


def _rows(source: Source, form: str) -> dict[int, tuple[str, str]]:
    """Return the id and text of each line by its number. A `trn` line with no id gets ""."""
    rows = {}
    for number, line in enumerate(_lines(source), 1):
        if form == "kaldi" and line.strip():
            key, text, *_ = *line.split(maxsplit=1), ""
        elif line.strip() and not line.startswith(";;"):
            text, key = found.groups() if (found := _TRN_LINE.fullmatch(line)) else (line, "")
        else:
            continue
        rows[number] = unicodedata.normalize("NFC", key), text
    return rows


def _form_of_reference(source: Source) -> str:
    """Tell lines with ids from plain ones. Ids are published, so numbers alone are no proof."""
    in_doubt = all("\t" in line.strip() for line in read_lines(source) if line.strip())
    for form in ("trn", "kaldi"):
        ids = [key for key, _ in _rows(source, form).values()]
        given = list(filter(None, ids))
        if 2 * len(set(given)) > len(ids) and all(map(_LIKE_ID.search, given)):
            if all(re.search(r"[^\W\d]|\d-\d", key) for key in ids):
                return form
            in_doubt = True
    if in_doubt:
        what = "it is not clear whether the lines have ids"
        raise fault(what, "Give --option format=kaldi, trn, table or lines.", file=source.name)
    return "lines"


def _read(
    source: Source, form: str, names: Sequence[str], listing: Listing, report: Report
) -> dict[str, str]:
    if form == "table":
        return read_keyed(source, names, report)
    if form == "lines":
        return by_number(_lines(source), listing, source)
    if not (rows := _rows(source, form)):
        raise fault("the file is empty", "Check that it was written in full.", file=source.name)
    if lacking := [number for number, (key, _) in rows.items() if not key]:
        remedy = "End each line with its id in round brackets."
        report.error("a line has no id", remedy, file=source.name, lines=lacking)
    if form == "trn" and (some := [n for n, row in rows.items() if _ALTERNATIVES.search(row[1])]):
        what = "sclite's alternatives, as in { a / b }, cannot be scored"
        report.error(what, "Keep one of each.", file=source.name, lines=some)
    report.check()
    ids, texts = zip(*rows.values(), strict=True)
    firsts = first_rows(ids, texts, report, file=source.name, lines=list(rows))
    return {key: texts[row] for key, row in firsts.items()}
