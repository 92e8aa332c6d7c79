"""A judge's media: finding videos and texts in their folder, and checking that videos play.

No file outside that folder is ever returned. A text collection can be huge, so only the texts that
a packet needs are kept in memory.
"""

import gzip
import html
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

from sealboard.errors import Report, fault

PLAYABLE = {".webm": "video/webm", ".mp4": "video/mp4", ".m4v": "video/mp4", ".mov": "video/mp4"}
_OTHERS = (".mkv", ".avi", ".mpg", ".mpeg", ".ts", ".mts", ".wmv", ".flv", ".ogv", ".mxf", ".vob")
_CODECS = {
    "video": {"h264", "vp8", "vp9", "av1"},
    "audio": {"aac", "mp3", "opus", "vorbis", "flac"},
}
_USUAL_RATE = 25.0

_PLAIN = (".tsv", ".jsonl", ".txt", ".xml", ".trec")
_COLLECTIONS = (_PLAIN, tuple(f"{suffix}.gz" for suffix in _PLAIN))
_IDS = ("id", "_id", "doc_id", "docid", "docno", "pid", "query_id", "qid")
_TEXTS = ("title", "query", "text", "contents", "body", "description", "narrative")
_LABELS = {"description": "Description: ", "narrative": "Narrative: "}
"""How a topic's later parts begin. The grade page makes headings of these."""
_TOPIC = re.compile(r"<(top|topic)\b([^>]*)>(.*?)</\1>", re.DOTALL | re.IGNORECASE)
_TOPIC_FIELD = re.compile(
    r"<(\w+)[^>]*>\s*(?:(?:Number|Topic|Description|Narrative):)?((?:[^<]|<(?![/\w]))*)"
)
_TOPIC_TAGS = {
    "query": "title",
    "desc": "description",
    "question": "description",
    "narr": "narrative",
}
_FIRST_FIELDS = re.compile(r"([^\t]+)\t"), re.compile(r"\s*(\S+)\s")


def files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    """Yield the relative name and real path of each file, but not links that lead out."""
    if not folder.is_dir():
        raise fault("the media's folder is not there", "Name it with --media FOLDER.", file=folder)
    root = folder.resolve()
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            real = Path(os.path.realpath(path))
            if real.is_relative_to(root) and real.is_file():
                yield path.relative_to(root).as_posix(), real


def find_files(
    folder: Path, ids: Collection[str], kinds: Sequence[Sequence[str]]
) -> dict[str, Path]:
    """Return the file of each id: the newest one named after it, of the first kind that has one.

    A kind is a list of suffixes. Files may be at any depth, and an id may name folders too.
    """
    wanted = {name.casefold() for name in ids}
    suffixes = [(rank, suffix) for rank, kind in enumerate(kinds) for suffix in kind]
    found: dict[str, list[tuple[int, int, str, Path]]] = defaultdict(list)
    for name, path in files_in(folder):
        folded = name.casefold()
        for rank, suffix in (each for each in suffixes if folded.endswith(each[1])):
            for parts in (folded.removesuffix(suffix).split("/"), folded.split("/")):
                for tail in wanted.intersection("/".join(parts[n:]) for n in range(len(parts))):
                    found[tail].append((rank, -path.stat().st_mtime_ns, name, path))
    return {
        # Of ids that differ only in case, each takes the file that is spelt as it is.
        each: min(matches, key=lambda match: (each not in match[2], match))[3]
        for each in ids
        if (matches := found.get(each.casefold()))
    }


@dataclass(frozen=True)
class Videos:
    """The file of each video that was found."""

    files: Mapping[str, Path]

    @classmethod
    def find(cls, folder: Path, ids: Collection[str]) -> "Videos":
        """Find videos in a folder. Of two that might play, the newer is the converted one."""
        return cls(find_files(folder, ids, (tuple(PLAYABLE), _OTHERS)))

    def check(self, ids: Collection[str], report: Report, *, probe: bool) -> None:
        """Report what is missing or will not play. To `probe` is to look at codecs, not names."""
        if missing := [each for each in ids if each not in self.files]:
            report.warn(
                f"{len(missing):,} of {len(ids):,} videos are missing from the media's folder",
                "Name each file after its id, as ID.mp4. Links that lead out of it are ignored.",
                examples=missing,
            )
        paths = [self.files[each] for each in ids if each in self.files]
        with ThreadPoolExecutor(4) as pool:
            causes = list(pool.map(lambda path: _why_unplayable(path, probe=probe), paths))
        for path, cause in zip(paths, causes, strict=True):
            if cause:
                remedy = f"Convert it: {conversion(path)}"
                report.warn(f"this will not play in a browser, as {cause}", remedy, file=str(path))

    def rate(self, video: str) -> float:
        """Return a video's frames per second, or the usual number if ffprobe cannot tell."""
        for stream in _streams(self.files[video]) or ():
            rate = stream.get("avg_frame_rate", "0/0")
            if stream.get("codec_type") == "video" and not rate.startswith("0"):
                return float(Fraction(rate))
        return _USUAL_RATE


def conversion(path: Path) -> str:
    """Return the ffmpeg line that writes a playable copy, beside the original."""
    if path.suffix.lower() == ".mp4":
        codecs, copy = "-c:v libvpx-vp9 -deadline realtime -c:a libopus", path.with_suffix(".webm")
    else:
        codecs, copy = "-c:v libx264 -c:a aac -movflags +faststart", path.with_suffix(".mp4")
    words = ["ffmpeg", "-i", str(path), *f"{codecs} -pix_fmt yuv420p -g 25".split(), str(copy)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _why_unplayable(path: Path, *, probe: bool) -> str | None:
    if path.suffix.lower() not in PLAYABLE:
        return f"it is a {path.suffix} file"
    streams = _streams(path) if probe else None
    if streams is None:
        return None
    if not any(stream.get("codec_type") == "video" for stream in streams):
        return "it is damaged or holds no video"
    for kind, codecs in _CODECS.items():
        first = next((stream for stream in streams if stream.get("codec_type") == kind), None)
        if first and first.get("codec_name") not in codecs:
            return f"its {kind} is {first.get('codec_name', 'of an unknown codec')}"
        if first and first.get("codec_name") == "h264" and first.get("pix_fmt", "")[-4:] != "420p":
            return f"its pixels are {first.get('pix_fmt')}"
    return None


def _streams(path: Path) -> list[dict[str, Any]] | None:
    """Return a file's streams, or None where ffprobe is not installed."""
    if not (ffprobe := shutil.which("ffprobe")):
        return None
    options = ["-v", "quiet", "-protocol_whitelist", "file", "-of", "json", "-show_streams"]
    try:
        done = subprocess.run([ffprobe, *options, f"file:{path}"], capture_output=True, timeout=30)
        streams: list[dict[str, Any]] = json.loads(done.stdout).get("streams", [])
    except (subprocess.TimeoutExpired, ValueError):
        return []
    return streams


def read_texts(
    folder: Path, media: Sequence[str], wanted: Collection[str], report: Report
) -> dict[str, str]:
    """Return texts by id, from files named after the media, or `ID.txt` in folders named so."""
    files, wanted = find_files(folder, media, _COLLECTIONS), set(wanted)
    if "queries" in media and (topics := find_files(folder, ["topics"], _COLLECTIONS)):
        files.setdefault("queries", topics["topics"])
    texts: dict[str, str] = {}
    for name in media:
        if name in files:
            texts |= dict(_records(files[name], wanted))
        elif single := find_files(folder, [f"{name}/{each}" for each in wanted], [(".txt",)]):
            texts |= {key[len(name) + 1 :]: "".join(_lines(path)) for key, path in single.items()}
    if missing := sorted(wanted - texts.keys()):
        report.warn(
            f"{len(missing):,} of {len(wanted):,} texts are not in {' or '.join(media)}",
            f"The media's folder needs {media[0]}.tsv (id, tab, text), {media[0]}.jsonl "
            f"(id, text) or {media[0]}/ID.txt.",
            examples=missing,
        )
    return texts


def _records(path: Path, wanted: Collection[str]) -> Iterator[tuple[str, str]]:
    start = "".join(islice(_lines(path), 20)).lstrip()
    if start.startswith("<") and re.search(r"<top(ics?)?\b", start, re.IGNORECASE):
        yield from _topics("".join(_lines(path)), wanted)
        return
    is_json = ".jsonl" in path.name.lower()
    for number, line in enumerate(_lines(path), 1):
        if is_json and line.strip():
            name, text = _record(line, path, number)
            if name in wanted:
                yield name, text
        elif first := _first_field(line, wanted):
            yield first[1], line[first.end() :].strip().replace("\t", "\n\n")


def _topics(text: str, wanted: Collection[str]) -> Iterator[tuple[str, str]]:
    """Read TREC topics, in SGML or XML. Their numbers may have leading zeros that runs lack."""
    for _, attributes, body in _TOPIC.findall(text):
        fields = {
            _TOPIC_TAGS.get(tag.lower(), tag.lower()): " ".join(html.unescape(value).split())
            for tag, value in _TOPIC_FIELD.findall(body)
        }
        numbered = re.search(r"""number=["']([^"']+)""", attributes)
        number = numbered[1] if numbered else fields.get("num", "")
        for name in {number, number.lstrip("0")}:
            if name in wanted:
                yield name, _joined(fields)


def _joined(fields: Mapping[str, object]) -> str:
    parts = (f"{_LABELS.get(name, '')}{fields[name]}" for name in _TEXTS if fields.get(name))
    return "\n\n".join(parts)


def _first_field(line: str, wanted: Collection[str]) -> re.Match[str] | None:
    """Match a wanted id. One that has spaces in it ends at the first tab."""
    for pattern in _FIRST_FIELDS:
        if (first := pattern.match(line)) and first[1] in wanted:
            return first
    return None


def _record(line: str, path: Path, number: int) -> tuple[str, str]:
    try:
        record = json.loads(line)
        name = next(str(record[field]) for field in _IDS if field in record)
        return name, _joined(record)
    except (ValueError, TypeError, AttributeError, StopIteration, RecursionError):
        remedy = 'Write each line as {"id": …, "text": …}.'
        raise fault("this is not a record with an id", remedy, file=path, line=number) from None


def _lines(path: Path) -> Iterator[str]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            wide = stream.read(2) in (b"\xff\xfe", b"\xfe\xff")
            stream.seek(0)
            yield from io.TextIOWrapper(stream, "utf-16" if wide else "utf-8-sig", errors="replace")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise fault("the file is damaged or cut off", "Download it again.", file=path) from None
