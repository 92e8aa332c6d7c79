"""Small bundles of our own, in both versions."""

from sealboard.reading.archives import write_zip

PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010806000000"
    "1f15c4890000000d49444154789c63f8cfc0f01f00050001ff89993d1d0000000049454e44ae426082"
)

SCORER = """
import json, pathlib, sys
given, output = map(pathlib.Path, sys.argv[1:])
truth = set((given / "ref/answers.csv").read_text().split())
right = len(truth & set((given / "res/answers.csv").read_text().split()))
scores = {"share right": right / len(truth), "wrong": len(truth) - right, "inner": 1}
(output / "scores.json").write_text(json.dumps(scores))
"""
PROGRAM = {"score.py": SCORER, "metadata": "command: python $program/score.py $input $output"}

VERSION_2 = """
version: 2
title: Birds
description: Name <b>the</b> bird.
image: logo.png
terms: pages/terms.md
pages:
  - {title: Overview, file: pages/overview.html}
tasks:
  - &task {index: 7, name: Spring, scoring_program: scorer/, reference_data: spring}
  - {<<: *task, index: 3, name: Autumn, reference_data: ./autumn.zip, ingestion_program: runner}
phases:
  - {index: 1, name: Test, start: 2999-2-1 14:30:00+02:00, tasks: [3], max_submissions_per_day: 0}
  - index: 0
    name: Practice
    start: 1-2-2020
    end: 1-31-2999
    tasks: [7]
    max_submissions: 12
    execution_time_limit: 90
    starting_kit: kit
leaderboards:
  - primary_index: 1
    columns:
      - {index: 0, key: wrong, title: Mistakes, sorting: asc, precision: 0}
      - {index: 1, key: share right, title: Right, precision: 3}
      - {index: 2, key: inner, hidden: true}
      - {index: 3, key: mean, computation: avg, computation_indexes: [0, 1]}
"""

VERSION_1 = """
title: Birds
end_date: 2999-12-1
html: {data: pages/overview.html, terms: pages/terms.md}
phases:
  2: {phasenumber: 2, label: Test, start_date: 2999-02-01, auto_migration: True,
      scoring_program: scorer.zip, reference_data: autumn.zip}
  1: {phasenumber: 1, label: Practice, start_date: 2020-01-02 15:41:24.745117,
      scoring_program: scorer.zip, reference_data: spring.zip, max_submissions_per_day: }
leaderboard:
  leaderboards:
    Other: &OTHER {label: Other, rank: 2}
    Results: &RESULTS {label: Results, rank: 1}
  columns:
    wrong: {leaderboard: *OTHER, label: Mistakes, rank: 1, sort: asc, numeric_format: 1}
    share right: {leaderboard: *RESULTS, label: Right, rank: 2, numeric_format: 2}
"""


def answers(season, label="zqxanswer", count=12):
    return "".join(f"{season}{number},{label}{number % 3}\n" for number in range(count))


def zipped(files):
    return write_zip({k: v.encode() if isinstance(v, str) else v for k, v in files.items()})


def bundle(settings=VERSION_2, **changes):
    """Return a bundle's files. `changes` are more files, by path."""
    return {
        "competition.yaml": settings,
        "logo.png": PNG,
        "pages/overview.html": "<h1>Overview</h1><p>Listen closely.</p>",
        "pages/terms.md": "Be *fair*.",
        **{f"scorer/{name}": text for name, text in PROGRAM.items()},
        "spring/answers.csv": answers("spring"),
        "autumn.zip": zipped({"answers.csv": answers("autumn")}),
        "kit/README.md": "Start here.",
        **changes,
    }
