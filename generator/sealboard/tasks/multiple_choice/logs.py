"""The logs of lm-evaluation-harness, lmms-eval and Inspect.

A log also holds the truth and the harness's own reading of each reply, which may be a random pick.
Only the ids, the options and what the model gave are taken from it.
"""

import copy
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sealboard.errors import fault
from sealboard.reading.archives import drain, undamaged
from sealboard.reading.documents import read_json
from sealboard.reading.files import only
from sealboard.reading.limits import too_large
from sealboard.reading.source import Limits, Source
from sealboard.tasks.records import ID_NAMES, LOGGED_REPLIES, field_name

Fields = Mapping[str, Any]

_SAMPLES_FILE = re.compile(r"(?:.*[/_])?samples_[^/]*\.jsonl?")
_RESULTS_FILE = re.compile(r"(?:.*/)?results_\d{4}-\d\d-\d\dT[^/]*\.json")
_EVAL_SAMPLE = re.compile(r"samples/.+_epoch_\d+\.json")
_ZSTANDARD = 93  # Its number among a zip's methods.


def run_file(files: Sequence[Source]) -> Source:
    """Return the file to read, also among a harness's output or the members of a `.eval` log."""
    if samples := [file for file in files if _EVAL_SAMPLE.fullmatch(file.name)]:
        return _join("samples.jsonl", samples, samples[0].limits)
    logs = [file for file in files if _SAMPLES_FILE.fullmatch(file.name)]
    if len(logs) > 1:
        raise fault(
            f"the folder has the logs of {len(logs):,} tasks or runs",
            "Give the one samples file that is meant.",
            examples=[file.name for file in logs],
        )
    if not logs and all(_RESULTS_FILE.fullmatch(file.name) for file in files):
        raise fault(
            "the harness's results hold only scores, and no answers",
            "Run it with --log_samples, and give its samples file.",
            file=files[0].name,
        )
    return only(logs or files)


def load_eval_log(path: Path, limits: Limits) -> Source | None:
    """Return the samples of the Inspect `.eval` log at `path`, or alone in that folder, if any.

    It is a zip with a member for each sample, so it may have more than other archives may.
    """
    if path.is_dir() and len(inside := list(path.glob("*.eval"))) == 1:
        path = inside[0]
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return None
    damage = (zipfile.BadZipFile, ValueError, RuntimeError)
    with undamaged(path.name, *damage), zipfile.ZipFile(path) as archive:
        # A sample that was tried again is there twice, and the later one counts.
        entries = {e.filename: e for e in archive.infolist() if _EVAL_SAMPLE.fullmatch(e.filename)}
        if sum(entry.file_size for entry in entries.values()) > limits.run_bytes:
            raise too_large(path.name, limits)
        samples = (
            Source(name, _unpack(archive, entry, limits), limits) for name, entry in entries.items()
        )
        return _join(f"{path.stem}.jsonl", samples, limits) if entries else None


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limits: Limits) -> bytes:
    if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return drain(entry.filename, partial(archive.open, entry), entry.file_size, limits)
    if entry.compress_type != _ZSTANDARD:
        raise zipfile.BadZipFile
    import pyarrow as pa

    # Before Python 3.14 zipfile lacks this method, so it is asked for the bytes as they are stored.
    stored = copy.copy(entry)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, entry.compress_size
    del stored.CRC
    data: bytes = pa.decompress(archive.read(stored), entry.file_size, "zstd", asbytes=True)
    if zlib.crc32(data) != entry.CRC:
        raise zipfile.BadZipFile
    return data


def _join(name: str, samples: Iterable[Source], limits: Limits) -> Source:
    lines = (_named(read_json(sample).data) for sample in samples)
    return write_lines(name, map(_from_inspect, lines), limits)


def write_lines(name: str, lines: Iterable[Fields], limits: Limits) -> Source:
    """Return records as JSON Lines."""
    text = "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines)
    return Source(name, text.encode(errors="replace"), limits)


def read_log(file: str, records: Sequence[Any], around: Fields) -> list[Fields] | None:
    """Return each line's ids, options, `target` and replies, or None if the file is no log.

    `around` is what the JSON holds beside the records.
    """
    if isinstance(around.get("eval"), dict) and "plan" in around:
        records = around.get("samples", records)
        if not (isinstance(records, list) and records and "epoch" in _named(records[0])):
            raise fault("the log has no samples", "Run Inspect with log_samples on.", file=file)
    if not any(isinstance(record, dict) and _is_line(record) for record in records):
        return None
    lines = [
        _from_inspect(line) if _is_sample(line) else _from_harness(line)
        for line in map(_named, records)
    ]
    if len({str(line.get("epoch", 1)) for line in lines}) > 1:
        raise fault(
            "the log has several epochs, and so several answers to each question",
            "Run Inspect with one epoch.",
            file=file,
        )
    if len({str(_named(record).get("filter")) for record in records}) > 1:
        # Each filter has a line with its own reading of the same reply.
        return [{**line, "filtered_resps": line.get("resps")} for line in lines]
    return lines


def _is_line(record: Fields) -> bool:
    return any(name in record for name in LOGGED_REPLIES) or _is_sample(record)


def _is_sample(record: Fields) -> bool:
    return "epoch" in record and "choices" in _named(record.get("output"))


def _from_inspect(sample: Fields) -> Fields:
    output = _named(sample.get("output"))
    choices = output.get("choices")
    first = _named(choices[0] if isinstance(choices, list) and choices else None)
    # Where Inspect shuffled the options itself, only `completion` has the original letter.
    reply = output.get("completion") or _named(first.get("message")).get("content")
    if isinstance(reply, list):
        parts = map(_named, reply)
        reply = "\n".join(str(part.get("text")) for part in parts if part.get("type") == "text")
    kept = {name: sample[name] for name in ("id", "epoch", "choices", "target") if name in sample}
    return {**kept, "filtered_resps": reply}


def _from_harness(line: Fields) -> Fields:
    submission = line.get("submission")
    keyed = isinstance(submission, dict) and len(submission) == 1
    kept = {
        name: value
        for part in ({} if keyed else _named(submission), line, _named(line.get("doc")))
        for name, value in part.items()
        if name in ID_NAMES or name.startswith(("option", "choices", "index2ans"))
    }
    if keyed:
        kept["id"] = next(iter(submission or ()))
    kept["filtered_resps"] = line.get("resps")
    own = ("target", "epoch", "lengths", *LOGGED_REPLIES)
    return kept | {name: line[name] for name in own if name in line} | _from_requests(line)


def _from_requests(line: Fields) -> dict[str, Any]:
    """Return the length of each option that lm-evaluation-harness scored, as `acc_norm` has it."""
    requests = [_named(request) for request in _named(line.get("arguments")).values()]
    contexts, endings = ([request.get(name) for request in requests] for name in ("arg_0", "arg_1"))
    scores = line.get("filtered_resps")
    texts = [text for text in endings if isinstance(text, str)]
    if not isinstance(scores, list) or not 1 < len(scores) == len(texts):
        return {}
    half = len(texts) // 2
    if contexts[0] and contexts[half:] == [""] * half and texts[:half] == texts[half:]:
        # For `acc_mutual_info`, each option is scored again with no context.
        texts, scores = texts[:half], scores[:half]
    if len(set(texts)) == 1:  # As in WinoGrande, the options are the contexts.
        texts = list(map(str, contexts))
    elif all(text.startswith(" ") for text in texts):
        texts = [text[1:] for text in texts]
    return {"filtered_resps": scores, "lengths": list(map(len, texts))}


def _named(value: Any) -> dict[str, Any]:
    return {field_name(name): v for name, v in value.items()} if isinstance(value, dict) else {}
