"""Times whole processes side by side: `python -m perf.speed [CASE]...`, on Linux.

Inputs come from a seed, but for Person Discovery and WMT22, which need the real files. Each time is
the median of several turns that alternate with the rival's, after one turn to warm the caches.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("SEALBOARD_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()
SEALBOARD = str(Path(sys.executable).with_name("sealboard"))
EXAMPLE = "--repo=example/board", "--install=git+https://example.org/sealboard@v1"

READ_CSV = """
import sys, pandas
for file in sys.argv[1:]:
    pandas.read_csv(file, sep=" ", header=None, dtype=str, keep_default_na=False)
"""
LOAD_ARRAY = "import json, numpy; numpy.load('run.npy'); json.load(open('annotation.json'))"
SCIKIT_LEARN = """
import pandas
from sklearn import metrics
truth, run = (pandas.read_csv(f"../{name}.csv", dtype={"id": str}) for name in ("truth", "run"))
joined, classes = truth.merge(run, on="id", validate="1:1"), list(run.columns[1:])
true = joined["label"].map({name: code for code, name in enumerate(classes)}).to_numpy()
chances = joined[classes].to_numpy()
chances = chances / chances.sum(axis=1, keepdims=True)
predicted = chances.argmax(axis=1)
metrics.accuracy_score(true, predicted), metrics.f1_score(true, predicted, average="macro")
metrics.balanced_accuracy_score(true, predicted), metrics.matthews_corrcoef(true, predicted)
metrics.roc_auc_score(true, chances, multi_class="ovr"), metrics.log_loss(true, chances)
"""
PYTREC_EVAL = """
import pytrec_eval
qrels, run = pytrec_eval.parse_qrel(open("qrels.txt")), pytrec_eval.parse_run(open("run.txt"))
measures = {"ndcg_cut.10", "map", "recip_rank", "P.10", "recall.100"}
pytrec_eval.RelevanceEvaluator(qrels, measures).evaluate(run)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes))

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def run(command: list[object], folder: Path, env: dict[str, str] | None = None) -> Cost:
    """Return the wall time of a process, and the peak memory of it or its largest child."""
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), cwd=folder, env=env, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def race(folder: Path, *commands: list[object], turns: int = 7) -> list[Cost]:
    laps = [[run(command, folder) for command in commands] for _ in range(turns + 1)][1:]
    return [
        Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))
        for costs in zip(*laps, strict=True)
    ]


def make(kind: str, folder: Path, *size: int) -> None:
    """Make inputs in another process: a child's peak memory starts from its parent's."""
    run([sys.executable, "-m", "perf.inputs", kind, folder, *size], ROOT)


def tell(work: str, cost: Cost, against: str = "") -> None:
    print(f"| {work} | {cost} | {against} |", flush=True)


def tell_ratio(work: str, ours: Cost, other: Cost, name: str) -> None:
    tell(work, ours, f"{ours.seconds / other.seconds:.2f} × {name} ({other})")


def classification(folder: Path) -> None:
    make("classification", folder, 1_000_000)
    reference = "--ref=reference=../truth.csv"
    run([SEALBOARD, "init", "board", "--key-file=board.key", *EXAMPLE], folder)
    adding = f"rm -rf benchmarks; {SEALBOARD} benchmark add a --task=classification {reference}"
    ours, added, rival = race(
        folder / "board",
        [SEALBOARD, "eval", "classification", "../run.csv", reference, "--intervals"],
        ["sh", "-c", adding],
        [sys.executable, "-c", SCIKIT_LEARN],
        turns=3,
    )
    name = "pandas and scikit-learn with no intervals"
    tell_ratio("`eval --intervals`, 10⁶ rows × 10 classes, six metrics", ours, rival, name)
    tell_ratio("`benchmark add` of that reference", added, rival, "the same")


def person_discovery(folder: Path) -> None:
    real = DATA / "person-discovery-2016"
    if not real.is_dir():
        print("Person Discovery is left out: set SEALBOARD_TEST_DATA.", file=sys.stderr)
        return
    names = {
        "reference": "reference.2016-10-16.txt",
        "subset": "test.eval",
        "queries": "queries.txt",
    }
    references = [f"--ref={role}={name}" for role, name in names.items()]
    mine = "runs/motif_primary.txt.gz"
    ours, floor = race(
        real,
        [SEALBOARD, "eval", "person-discovery-2016", mine, *references],
        [sys.executable, "-c", READ_CSV, mine, *names.values()],
    )
    tell_ratio("`eval`, Person Discovery 2016, final, `motif_primary`", ours, floor, "the floor")


def haystack(folder: Path) -> None:
    make("haystack", folder)
    command = [SEALBOARD, "eval", "haystack", "run.npy", "--ref=reference=annotation.json"]
    ours, floor = race(folder, command, [sys.executable, "-c", LOAD_ARRAY])
    tell_ratio(
        "`eval`, Haystack, 11,300 images × 40 pairs × 56 predicates", ours, floor, "the floor"
    )


def ranking(folder: Path) -> None:
    make("ranking", folder)
    command = [SEALBOARD, "eval", "ranking", "run.txt", "--ref=reference=qrels.txt"]
    ours, rival = race(folder, command, [sys.executable, "-c", PYTREC_EVAL], turns=3)
    work = "`eval`, ranking, 7,000 queries × 1,000 documents, five metrics"
    tell_ratio(work, ours, rival, "pytrec_eval")


def translation(folder: Path) -> None:
    real = DATA / "wmt22" / "de-en"
    if not real.is_dir():
        print("Translation is left out: set SEALBOARD_TEST_DATA.", file=sys.stderr)
        return
    runs, references = sorted(real.glob("runs/*")), ["ref.A.en", "ref.B.en"]
    sacrebleu = [sys.executable, "-m", "sacrebleu", *references, "--quiet", "--format=text"]
    ours, rival = race(
        real,
        [SEALBOARD, "eval", "translation", *runs, *(f"--ref=reference={r}" for r in references)],
        [*sacrebleu, "--paired-bs", "--metrics", "bleu", "chrf", "--input", *runs],
        turns=3,
    )
    work = "`eval`, WMT22 de-en, nine systems, two references, BLEU and chrF with intervals"
    tell_ratio(work, ours, rival, "`sacrebleu --paired-bs`")


def start_up(folder: Path) -> None:
    make("choices", folder)
    command = [SEALBOARD, "eval", "multiple-choice", "run.json", "--ref=reference=answers.json"]
    helping, choosing = race(folder, [SEALBOARD, "--help"], command)
    tell("`--help`", helping)
    tell("`eval`, 500 multiple-choice answers", choosing)


def board(folder: Path) -> None:
    make("board", folder, 10_000)
    score = run([SEALBOARD, "score", "--key-file=../board.key", "--jobs=2"], folder / "board")
    build = run([SEALBOARD, "build"], folder / "board")
    work = "`score --jobs 2` and `build`, 10,000 runs of 500 items, six metrics with `roc-auc`"
    tell(work, score + build, f"of which `build` takes {build.seconds:.0f} s")


CASES = {
    case.__name__: case
    for case in (classification, person_discovery, haystack, ranking, translation, start_up, board)
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - CASES.keys():
        sys.exit(f"There is no case {min(unknown)}. Choose from: {', '.join(CASES)}.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program has its bytecode.
    print("| Work | Time, peak memory | Against |\n|---|---|---|")
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            CASES[name](Path(scratch))
