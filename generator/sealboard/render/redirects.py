"""Keeping the old URLs of renamed teams and benchmarks."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import product

from sealboard.board.benchmark import Benchmark
from sealboard.board.renames import Named, former_names
from sealboard.render.paths import root_from

_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<meta http-equiv="refresh" content="0; url={url}">
<link rel="canonical" href="{url}">
<title>This page has moved</title>
</head>
<body><main><h1>This page has <a href="{url}">moved</a>.</h1></main></body>
</html>
"""


class Redirects:
    """Adds each file at its old paths: a page as a redirect, and a download or badge as a copy."""

    def __init__(self, benchmarks: Sequence[Benchmark]) -> None:
        self._former: dict[Named, dict[str, list[str]]] = {"team": {}, "benchmark": {}}
        for kind, by_present in self._former.items():
            for old, present in former_names(benchmarks, kind).items():
                by_present.setdefault(present, []).append(old)

    def add_to(self, files: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
        """Yield each file, and then what stands at its old paths."""
        for path, data in files:
            yield path, data
            for old in self.old_paths(path):
                url = escape(root_from(old) + path.removesuffix("index.html"))
                yield old, _PAGE.format(url=url).encode() if path.endswith("/index.html") else data

    def old_paths(self, path: str) -> list[str]:
        """Return the paths that a file had under former names."""
        parts = path.removesuffix(".svg").split("/")
        places: dict[int, Named]
        match parts:
            case ["teams", _, _]:
                places = {1: "team"}
            case ["api", _, _, _, *_]:
                places = {2: "benchmark"}
            case ["badges", *_]:
                places = {1: "benchmark", 2: "team"}
            case [_, "runs", *_]:
                places = {0: "benchmark", 2: "team"}
            case _:
                places = {0: "benchmark"} if len(parts) > 1 else {}
        choices = (
            [part, *(self._former[places[at]].get(part, []) if at in places else [])]
            for at, part in enumerate(parts)
        )
        suffix = ".svg" if path.endswith(".svg") else ""
        return ["/".join(chosen) + suffix for chosen in product(*choices)][1:]
