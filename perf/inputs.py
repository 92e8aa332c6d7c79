"""Seeded inputs for `perf.speed`: `python -m perf.inputs KIND FOLDER [SIZE]`."""

import io
import json
import sys
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from sealboard.board.repository import Board
from sealboard.board.run import RunSettings
from sealboard.board.site import BoardSettings
from sealboard.board.submission import prepare_run, write_run
from sealboard.board.team import Team, TeamSettings
from sealboard.maintenance.authoring import Draft, add_benchmark
from sealboard.maintenance.scaffold import create_board
from sealboard.reading.source import Source

SEED = 2026
START = datetime(2026, 1, 1, tzinfo=UTC)
RUNS_PER_TEAM = 20


def haystack(folder: Path, images: int = 11_300, pairs: int = 40, predicates: int = 56) -> None:
    """Write an annotation with about as many labels as the real one, and a run."""
    rng = np.random.default_rng(SEED)
    ends = [(a, b) for a in range(7) for b in range(7) if a != b][:pairs]

    def triples(count: int) -> list[list[int]]:
        chosen = rng.choice(pairs, count, replace=False)
        return [[*ends[pair], int(rng.integers(predicates - 1))] for pair in chosen]

    data = []
    for image in range(images):
        labelled = triples(int(rng.integers(2, 6)))
        data.append({"image_id": image, "relations": labelled[:1], "neg_relations": labelled[1:]})
    names = [f"predicate_{number:02}" for number in range(predicates)]
    (folder / "annotation.json").write_text(json.dumps({"predicate_classes": names, "data": data}))
    keys = np.array([(image, *pair) for image in range(images) for pair in ends], dtype=np.float32)
    np.save(folder / "run.npy", np.hstack([keys, rng.random((len(keys), predicates), np.float32)]))


def ranking(folder: Path, queries: int = 7_000, depth: int = 1_000) -> None:
    """Write a run in TREC's format over 8.8 million documents, with 20 judgments a query."""
    rng = np.random.default_rng(SEED)
    with (folder / "run.txt").open("w") as run, (folder / "qrels.txt").open("w") as qrels:
        for query in range(queries):
            documents = rng.choice(8_800_000, depth + 5, replace=False).tolist()
            scores = np.sort(rng.random(depth) * 30)[::-1].tolist()
            run.writelines(
                f"{query} Q0 D{document} {rank} {score:.4f} example\n"
                for rank, (document, score) in enumerate(zip(documents, scores, strict=False), 1)
            )
            judged = [*rng.choice(documents[:100], 15, replace=False), *documents[depth:]]
            qrels.writelines(f"{query} 0 D{document} {rng.integers(4)}\n" for document in judged)


def choices(folder: Path) -> None:
    """Write 500 answers and a run."""
    (folder / "answers.json").write_bytes(_answers(0, 1.0).data)
    (folder / "run.json").write_bytes(_answers(1, 0.6).data)


def classification(folder: Path, items: int) -> None:
    """Write a reference of ten classes, and a run of probabilities in another order."""
    (folder / "truth.csv").write_bytes(labels(items, 10).data)
    (folder / "run.csv").write_bytes(probabilities(items, 10, 0).data)


def board(folder: Path, runs: int) -> None:
    """Make a board with one benchmark of 500 items in two classes, and that many sealed runs."""
    settings, key_file = BoardSettings(title="Many runs"), folder / "board.key"
    create_board(folder / "board", settings, holder="Example", key_file=key_file, extra={})
    draft = Draft("quiz", "classification", {"live": {"reference": labels(500, 2)}})
    add_benchmark(Board(folder / "board"), draft, START)
    made = Board(folder / "board")
    for number in range(runs):
        add_run(made, number, probabilities(500, 2, number))


def add_run(made: Board, number: int, file: Source) -> None:
    """Put a sealed run on a board, with its team if that is new."""
    team = f"example-{number // RUNS_PER_TEAM:03}"
    if team not in made.team_names:
        made.add_team(Team(team, TeamSettings()))
    time = START + timedelta(minutes=number)
    details = RunSettings(description="A simulated run.", submitted=time)
    write_run(made, prepare_run(made, "quiz", team, f"run-{number:05}", [file], details)[0])


def labels(items: int, classes: int) -> Source:
    """Return a reference."""
    names = np.array([f"class_{code}" for code in range(classes)])
    truth = np.random.default_rng(SEED).integers(classes, size=items)
    return _csv("truth.csv", {"id": _ids(items), "label": names[truth]})


def probabilities(items: int, classes: int, number: int) -> Source:
    """Return a run of some skill for that reference."""
    truth = np.random.default_rng(SEED).integers(classes, size=items)
    rng = np.random.default_rng([SEED, number])
    odds = np.exp(rng.normal(size=(items, classes)) + rng.uniform(0.5, 2) * np.eye(classes)[truth])
    order = rng.permutation(items)
    chances = (odds / odds.sum(axis=1, keepdims=True)).round(6)[order]
    columns = {f"class_{code}": chances[:, code] for code in range(classes)}
    return _csv("run.csv", {"id": _ids(items).take(order), **columns})


@cache
def _ids(items: int) -> pa.Array:
    return pa.array([f"item-{index:07}" for index in range(items)])


def _csv(name: str, columns: dict[str, object]) -> Source:
    text = io.BytesIO()
    csv.write_csv(
        pa.table(columns), text, csv.WriteOptions(include_header=False, quoting_style="none")
    )
    return Source(name, f"{','.join(columns)}\n".encode() + text.getvalue())


def _answers(number: int, skill: float) -> Source:
    truth, rng = np.random.default_rng(SEED).integers(5, size=500), np.random.default_rng(number)
    chosen = np.where(rng.random(500) < skill, truth, rng.integers(5, size=500)).tolist()
    by_id = {f"question-{index:03}": choice for index, choice in enumerate(chosen)}
    return Source("answers.json", json.dumps(by_id).encode())


if __name__ == "__main__":
    makers = {
        maker.__name__: maker for maker in (haystack, ranking, choices, classification, board)
    }
    makers[sys.argv[1]](Path(sys.argv[2]), *map(int, sys.argv[3:]))
