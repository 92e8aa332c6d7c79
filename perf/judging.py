"""Judge a campaign of the 2015 one's size with simulated runs and simulated judges.

The truth is the real 2015 reference, read from the folder that SEALBOARD_TEST_DATA names. Each
round is the real pool in a process of its own, with real sealing, on 70 runs from 10 teams, 20
judges and 3 organisers.

    python -m perf.judging [--wrong 0.05] [--videos 20] [--packet-size 1500]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sealboard.board.keys import new_key
from sealboard.board.references import open_references
from sealboard.board.repository import Board
from sealboard.board.run import RunSettings
from sealboard.board.site import BoardSettings
from sealboard.board.storage import write_file
from sealboard.board.submission import prepare_run, write_run
from sealboard.board.team import Member, Team, TeamSettings
from sealboard.judging.client.workspace import open_workspace
from sealboard.judging.items import team_of
from sealboard.judging.monitor import monitor
from sealboard.judging.packets import Batch, Reply, batch_label, batch_path, seal_record
from sealboard.maintenance.authoring import Draft, add_benchmark
from sealboard.maintenance.scaffold import create_board
from sealboard.reading.files import load_one
from sealboard.reading.source import text_file
from sealboard.tasks.person_discovery.files_2015 import NOBODY

SLUG = "campaign"
TEAMS, RUNS_A_TEAM, JUDGES_A_TEAM, ORGANISERS = 10, 7, 2, 3
STATES = ("speaking", "silent", "no-face", "dont-know")
ROUND = f"""
from datetime import UTC, datetime
from pathlib import Path
from sealboard.board.keys import load_key
from sealboard.board.repository import Board
from sealboard.judging.pool import update_pool
key = load_key(Path("DEMO-KEY.txt"))
if warnings := update_pool(Board.find(), "{SLUG}", key, now=datetime.now(UTC)).warnings:
    raise SystemExit(str(warnings[0]))
"""


def rows(source):
    return [line.split() for line in source.data.decode().splitlines()]


@dataclass
class Truth:
    """The 2015 files for the first videos. A shot is `(video, number)`, as the files write it."""

    shots: list
    judged: list
    speakers: dict
    proofs: dict

    @classmethod
    def read(cls, folder, videos):
        def read(name):
            return [row for row in rows(load_one(folder / name)) if row[0] in kept]

        kept = set(sorted({row[0] for row in rows(load_one(folder / "2015.shot.gz"))})[:videos])
        speakers, proofs = defaultdict(set), defaultdict(list)
        for video, shot, name in read("2015.ref"):
            speakers[video, shot].add(name)
        for video, shot, name, source in read("2015.eviref"):
            proofs[name].append((video, shot, source))
        judged = sorted({tuple(row) for row in read("2015.consensus.gz")})
        return cls(read("2015.shot.gz"), judged, dict(speakers), dict(proofs))


class Systems:
    """Simulated runs. They miss people, misspell and invent names, and make the same mistakes."""

    def __init__(self, truth, rng):
        self.truth, self.rng = truth, rng
        self.spelt = {}
        """The person behind each misspelling."""
        self.proposed, self.provable = set(), set()
        names, cast = sorted(truth.proofs), defaultdict(list)
        for name in names:
            for video, *_ in truth.proofs[name]:
                cast[video].append(name)
        self.chances = defaultdict(dict)
        for shot in truth.judged:
            for name in rng.choices(cast[shot[0]] or names, k=rng.choice((1, 1, 2))):
                self.chances[name][shot] = 0.3
            for name in sorted(truth.speakers.get(shot, set()) & truth.proofs.keys()):
                self.chances[name][shot] = 0.7
        self.decoys = {name: (*rng.choice(truth.judged), "image") for name in names[::2]}
        self.invented = {f"nobody_{n}": rng.choice(truth.judged) for n in range(len(names) // 4)}

    def run(self):
        rng, labels, evidence = self.rng, [], []
        for number, (name, chances) in enumerate(sorted(self.chances.items())):
            shots = [shot for shot, chance in chances.items() if rng.random() < chance]
            if not shots or rng.random() < 0.1:
                continue
            typed, proof = name, rng.choice(self.truth.proofs[name])
            if name in self.decoys and rng.random() < 0.2:
                proof = self.decoys[name]
            elif number % 4 == 0 and rng.random() < 0.2:
                typed, proof = name + "_x", self.truth.proofs[name][0]
                self.spelt[typed] = name
            if proof in self.truth.proofs[name]:
                self.provable.add(name)
            self.proposed.update((*shot, name) for shot in shots)
            evidence.append(" ".join([typed, *proof]))
            labels += [f"{video} {shot} {typed} {rng.random():.4f}" for video, shot in shots]
        for name, (video, shot) in self.invented.items():
            if rng.random() < 0.1:
                evidence.append(f"{name} {video} {shot} image")
                labels.append(f"{video} {shot} {name} 0.1")
        return [text_file("run.label", labels), text_file("run.evidence", evidence)]

    @property
    def pooled(self):
        """Return each (video, shot, name) that a run proposed and that some evidence proves."""
        return {row for row in self.proposed if row[2] in self.provable}


@dataclass
class Judges:
    """Simulated judges and organisers. A share of their answers is `wrong`, independently."""

    truth: Truth
    spelt: dict
    wrong: float
    rng: random.Random

    def answer(self, item):
        errs = self.rng.random() < self.wrong
        judge = self.evidence if item.assignment.queue == "evidence" else self.label
        return judge(item, errs)

    def evidence(self, item, errs):
        """A wrong answer accepts false evidence, or rejects true evidence."""
        video, shot, typed, source = item.assignment.key
        name = self.spelt.get(typed, typed)
        if ((video, shot, source) in self.truth.proofs.get(name, ())) == errs:
            return {"name": None}
        return {"name": name, "mugshot": {"time": item.show["start"], "box": [0.4, 0.2, 0.6, 0.6]}}

    def label(self, item, errs):
        """A wrong answer has another state for one name, or the wrong flag."""
        speakers, names = self.truth.speakers.get(item.assignment.key, set()), item.show["names"]
        states = {name: "speaking" if name in speakers else "no-face" for name in names}
        unknown = bool(speakers - set(names))
        if errs and (name := self.rng.choice([*names, None])):
            states[name] = self.rng.choice([state for state in STATES if state != states[name]])
        elif errs:
            unknown = not unknown
        return {"states": states, "unknown": unknown}


def make_board(root, truth, systems, packet_size):
    """Return the board's key, and each judge's."""
    key = create_board(root, BoardSettings(title="Simulation"), holder="A", key_file=None, extra={})
    public = {"shots": text_file("shots.txt", map(" ".join, truth.shots))}
    draft = Draft(SLUG, "person-discovery-2015", {}, public)
    add_benchmark(Board(root), draft, datetime.now(UTC))
    settings = f"{{organisers: organisers, packet-size: {packet_size}}}"
    text = f"task: person-discovery-2015\njudging: {settings}\n"
    write_file(root / "benchmarks" / SLUG / "benchmark.yml", text.encode())
    board, keys = Board(root), []
    sizes = {f"team-{n}": JUDGES_A_TEAM for n in range(TEAMS)} | {"organisers": ORGANISERS}
    for team, size in sizes.items():
        keys += [new_key() for _ in range(size)]
        members = [Member(login=f"j{n}", key=k.public[0]) for n, k in enumerate(keys[-size:])]
        board.add_team(Team(team, TeamSettings(members=members)))
        for n in range(0 if team == "organisers" else RUNS_A_TEAM):
            write_run(
                board, prepare_run(board, SLUG, team, f"r{n}", systems.run(), RunSettings())[0]
            )
    return key, keys


def timed(root, *arguments):
    """Run Python in the board, and describe what it took."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=root, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The command failed.")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - started
    peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return f"{cpu:.1f} s of CPU, {wall:.1f} s on the clock, {peak:.0f} MiB"


def judge_all(board, keys, judges):
    """Put every packet's answers on main, and return how many there were."""
    count = 0
    for key in keys:
        packet, at = open_workspace(board, SLUG, key, Path()).packet, time.time_ns() // 10**6
        replies = tuple(
            Reply(assignment=item.assignment, answer=judges.answer(item), at=at, seconds=4.4)
            for item in packet.items
        )
        if replies:
            batch, label = (
                Batch(judge=packet.judge, replies=replies),
                batch_label(SLUG, team_of(packet.judge)),
            )
            sealed = seal_record(batch, label, board.keyring.recipients)
            write_file(board.root / batch_path(board.benchmark(SLUG), batch), sealed)
        count += len(replies)
    return count


def report(board, key, truth, pooled):
    """Compare the references that came out with the truth, and return whether they are equal."""
    benchmark, made = board.benchmark(SLUG), defaultdict(set)
    for split in benchmark.scored_splits:
        for role, file in open_references(
            benchmark, split.kind, split.reference, key
        ).files.items():
            made[role].update(map(tuple, rows(file)))
    wanted = {row for row in pooled if row[2] in truth.speakers.get(row[:2], ())}
    found = {row for row in made["reference"] if row[2] != NOBODY}
    shots, errors = {row[:2] for row in pooled}, {row[:2] for row in wanted ^ found}
    evidence, label = monitor(board, SLUG, key, now=datetime.now(UTC)).queues
    counts, voted = label.counts, sum(label.settled_by.values())
    by = ", ".join(f"{n} judges {items / voted:.1%}" for n, items in label.settled_by.items())
    proven = {row[2] for row in made["evidence"]}
    figures = {
        "Evidence, and shots": f"{evidence.counts.total:,} and {counts.total:,}",
        "Shots with consensus": f"{voted / counts.total:.2%} ({by})",
        "Settled by an organiser": counts.settled_by_organiser,
        "Undecidable": counts.undecidable,
        "Judgments a shot": f"{counts.judgments / counts.total:.3f} ({counts.judgments:,} in all)",
        "Speaking faces missing": f"{len(wanted - found)} of {len(wanted):,}",
        "  as the name was not proven": sum(row[2] not in proven for row in wanted - found),
        "False speaking faces": len(found - wanted),
        "False names with accepted evidence": len(proven - truth.proofs.keys()),
        "Shots with an error": f"{len(errors)} of {len(shots):,} ({len(errors) / len(shots):.2%})",
    }
    print("\n".join(f"{name}: {value}" for name, value in figures.items()))
    return wanted == found and shots == made["consensus"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--wrong", type=float, default=0, help="the share of wrong answers")
    parser.add_argument("--videos", type=int, help="use only the first videos of the 171")
    parser.add_argument("--packet-size", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=2015)
    options = parser.parse_args()
    data = os.environ.get("SEALBOARD_TEST_DATA", Path(__file__).parents[2] / "shared" / "data")
    truth = Truth.read(Path(data) / "person-discovery-2015", options.videos)
    systems = Systems(truth, random.Random(options.seed))
    judges = Judges(truth, systems.spelt, options.wrong, random.Random(options.seed))
    print(f"The runs and the judges are simulated. {options.wrong:.0%} of answers are wrong.")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        key, keys = make_board(root, truth, systems, options.packet_size)
        for number in range(1, 1000):
            took = timed(root, "-c", ROUND)
            count = judge_all(Board(root), keys, judges)
            print(f"Round {number}: {took}; {count:,} items assigned.", flush=True)
            if not count:
                break
        print(f"A round with nothing new: {timed(root, '-c', ROUND)}.")
        score = timed(root, "-m", "sealboard", "score", "--key-file", "DEMO-KEY.txt")
        print(f"Scoring every run again: {score}.")
        exact = report(Board(root), key, truth, systems.pooled)
    if not options.wrong:
        print("The reference is recovered exactly." if exact else "The reference is NOT recovered.")
        sys.exit(not exact)


if __name__ == "__main__":
    main()
