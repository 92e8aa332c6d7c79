"""A campaign in a scratch folder, so that anyone can try both pages.

Some evidence is already judged, so that there are shots to label from the start. The second
judge of each shot is simulated, and always right.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from sealboard.board.keys import Key, new_key
from sealboard.board.repository import Board
from sealboard.board.run import RunSettings
from sealboard.board.site import BoardSettings
from sealboard.board.submission import prepare_run, write_run
from sealboard.board.team import Member, Team, TeamSettings
from sealboard.errors import Report
from sealboard.judging.client.page_data import PageData, load_page_data
from sealboard.judging.client.workspace import Workspace, open_workspace
from sealboard.judging.demo_videos import SHOT_SECONDS, Scene, write_video
from sealboard.judging.monitor import Monitor, monitor
from sealboard.judging.packets import Assignment
from sealboard.judging.pool import update_pool
from sealboard.maintenance.authoring import Draft, add_benchmark
from sealboard.maintenance.scaffold import create_board
from sealboard.reading.source import text_file

SLUG = "demo"
RED, BLUE, GOLD, GREEN = (f"example_{colour}" for colour in ("red", "blue", "gold", "green"))

VIDEOS = {
    "morning-news": [
        Scene([RED], RED, caption=RED),
        Scene([RED, BLUE], BLUE),
        Scene([BLUE], BLUE, caption=BLUE),
        Scene([GREEN, RED], GREEN),
    ],
    "evening-news": [
        Scene([BLUE, RED], RED),
        Scene([GOLD], GOLD, caption=GOLD),
        Scene([BLUE], BLUE, caption=BLUE),
        Scene([BLUE]),
    ],
}

# For each team's run: a name, the shot of its evidence, and the shots that it labels.
RUNS = {
    "example-one": {
        RED: (
            "morning-news 1",
            ["morning-news 1", "morning-news 2", "morning-news 4", "evening-news 1"],
        ),
        BLUE: (
            "morning-news 3",
            ["morning-news 2", "morning-news 3", "evening-news 1", "evening-news 4"],
        ),
    },
    "example-two": {
        GOLD: ("evening-news 2", ["evening-news 2"]),
        "example_bleu": ("evening-news 3", ["evening-news 3"]),
        "example_nobody": ("morning-news 4", ["evening-news 2"]),
    },
}


def right_answer(assignment: Assignment) -> dict[str, JsonValue]:
    """Return what a judge who makes no mistake says of an item."""
    scene = VIDEOS[assignment.key[0]][int(assignment.key[1]) - 1]
    if assignment.queue == "evidence":
        if not scene.caption:
            return {"name": None}
        time = (int(assignment.key[1]) - 0.5) * SHOT_SECONDS
        return {
            "name": scene.caption,
            "mugshot": {"time": time, "box": [*scene.face(scene.caption)]},
        }
    states = dict.fromkeys(scene.seen, "silent") | {scene.speaker or "": "speaking"}
    return {
        "states": {name: states.get(name, "no-face") for name in assignment.asked},
        "unknown": scene.speaker not in (None, *assignment.asked),
    }


def write_videos(folder: Path) -> None:
    """Write the demo's videos."""
    folder.mkdir(parents=True, exist_ok=True)
    for video, scenes in VIDEOS.items():
        write_video(folder / video, scenes)


@dataclass(frozen=True)
class Demo:
    """The campaign in `folder`. `keys` has each team's, and the organiser's: the board's."""

    folder: Path
    keys: dict[str, Key]

    @classmethod
    def create(cls, folder: Path) -> "Demo":
        """Make a board with two teams, their runs and no references, and pool the runs."""
        root, settings = folder / "board", BoardSettings(title="Demo")
        key = create_board(root, settings, holder="Organiser", key_file=None, extra={})
        demo = cls(folder, {"organiser": key} | {team: new_key() for team in RUNS})
        shots = (
            f"{video} {n + 1} {n * SHOT_SECONDS} {(n + 1) * SHOT_SECONDS}"
            for video, scenes in VIDEOS.items()
            for n in range(len(scenes))
        )
        public = {"shots": text_file("shots.txt", shots)}
        judged: dict[str, Any] = {"title": "Judging demo", "judging": {}}
        draft = Draft(SLUG, "person-discovery-2015", {}, public, settings=judged)
        add_benchmark(demo.board, draft, datetime.now(UTC))
        for team in RUNS:
            demo._enter(team)
        update_pool(demo.board, SLUG, key, now=datetime.now(UTC))
        return demo

    @property
    def board(self) -> Board:
        """Return the board as it is now."""
        return Board(self.folder / "board")

    def workspace(self, who: str) -> Workspace:
        """Return the workspace of the organiser, or of a team's judge."""
        return open_workspace(self.board, SLUG, self.keys[who], self.folder / "answers")

    def pool(self) -> None:
        """Take every answer that was saved, and make a round."""
        for who in self.keys:
            self.workspace(who).send_locally()
        update_pool(self.board, SLUG, self.keys["organiser"], now=datetime.now(UTC))

    def simulate(
        self, who: str, wanted: Callable[[Assignment], bool] = lambda assignment: True
    ) -> None:
        """Answer somebody's items rightly, and make a round."""
        workspace = self.workspace(who)
        for assignment in filter(wanted, (item.assignment for item in workspace.packet.items)):
            workspace.log.answer(assignment, right_answer(assignment), 0)
        self.pool()

    def start(self) -> dict[str, PageData]:
        """Write the videos, and return each page's data by its title."""
        write_videos(media := self.folder / "media")
        self.simulate("organiser", lambda assignment: assignment.key[2] in RUNS["example-one"])
        self.simulate("example-two")
        keeping = (
            "This is a demo, and your answers are thrown away when it stops. Try both pages, then "
            "press Ctrl+C in the terminal to see the consensus."
        )
        return {
            title: replace(load_page_data(self.workspace(who), media, Report()), keeping=keeping)
            for title, who in (("Evidence", "organiser"), ("Labels", "example-one"))
        }

    def finish(self) -> Monitor:
        """Take the answers in, and return what an organiser would see."""
        self.pool()
        return monitor(self.board, SLUG, self.keys["organiser"], now=datetime.now(UTC))

    def _enter(self, team: str) -> None:
        judge = Member(login="judge", id=None, key=self.keys[team].public[0])
        self.board.add_team(Team(team, TeamSettings.model_validate({"members": [judge]})))
        names = RUNS[team].items()
        rows: dict[str, Iterable[str]] = {
            "run.label": (f"{shot} {name} 0.9" for name, (_, shots) in names for shot in shots),
            "run.evidence": (f"{name} {shot} image" for name, (shot, _) in names),
        }
        files = [text_file(name, lines) for name, lines in rows.items()]
        run, _ = prepare_run(self.board, SLUG, team, "run", files, RunSettings.model_validate({}))
        write_run(self.board, run)
