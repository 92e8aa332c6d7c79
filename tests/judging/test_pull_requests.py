"""Judging on the stand-in for GitHub. The judges are simulated."""

import json
from unittest.mock import Mock

import pytest

from sealboard.board.keys import key_text, load_key, new_key
from sealboard.board.repository import Board
from sealboard.errors import Problem
from sealboard.github.client import GitHub, Unavailable
from sealboard.judging.client.config import judge_folder
from sealboard.judging.client.server import make_app
from sealboard.judging.client.workspace import open_workspace
from sealboard.judging.demo import BLUE, GOLD, RED, RUNS, VIDEOS, right_answer
from tests.boards import Sandbox
from tests.github.stage import Stage
from tests.judging.campaigns import DEMO_REFERENCES, references, together
from tests.leaks import leaks, public_files
from tests.support import sealboard


class Campaign(Stage):
    """Each team has one member, who has no clone and a machine of their own."""

    @classmethod
    def open(cls, github, folder):
        box = Sandbox.empty(folder)
        rows = (f"{video} {n + 1} {2 * n} {2 * n + 2}\n" for video in VIDEOS for n in range(4))
        shots = f"shots={box.file('shots.txt', ''.join(rows))}"
        box.run("benchmark", "add", "news", "--task", "person-discovery-2015", "--public", shots)
        box.configure({"judging": {"organisers": "hosts"}}, "news")
        stage = cls(github, box, folder)
        stage.users = {team: github.user(f"{team}-member") for team in ("hosts", *RUNS)}
        for team, user in stage.users.items():
            key = new_key()
            box.file(f"{team}.key", key_text(key, "A judge's key."))
            judge = "--judge", f"{user.login}={key.public[0]}"
            box.run("team", "add", team, "--member", f"{user.login}:{user.id}", *judge)
        stage.repository.commit(box.files())
        return stage

    def enter(self, team):
        names = RUNS[team].items()
        self.box.file("a.evidence", "".join(f"{name} {shot} image\n" for name, (shot, _) in names))
        labels = "".join(f"{shot} {name} 0.9\n" for name, (_, shots) in names for shot in shots)
        run = self.box.file("a.label", labels)
        self.submit(self.users[team], "news", run, "--team", team, "--name", "run")

    def command(self, team, *flags, status=0):
        env = {"GH_TOKEN": self.users[team].token, "SEALBOARD_HOME": str(self.folder / team)}
        own = "--repo", self.repository.full_name, "--key-file", self.box.outside / f"{team}.key"
        self.github.advance(5)
        return sealboard("judge", "news", *own, *flags, cwd=self.folder, env=env, status=status)

    def answer(self, team):
        """Fetch the packet, and save the right answer to each item."""
        self.command(team, "--send")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SEALBOARD_HOME", str(self.folder / team))
            folder = judge_folder("news")
        key = load_key(self.box.outside / f"{team}.key")
        workspace = open_workspace(Board(folder / "board"), "news", key, folder)
        for item in workspace.packet.items:
            workspace.log.answer(item.assignment, right_answer(item.assignment), 4)
        return workspace


@pytest.fixture
def campaign(github, tmp_path):
    campaign = Campaign.open(github, tmp_path)
    for team in RUNS:
        campaign.enter(team)
    campaign.sync()
    return campaign


def test_from_no_references_to_a_leaderboard_by_pull_requests(campaign):
    repository = campaign.repository
    assert "pending" in campaign.comment(repository.pulls[0])
    early = campaign.published()
    early.run("build")
    assert "pending" in (early.root / "_site/news/index.html").read_text("utf-8")

    for teams in (["hosts"], RUNS):
        for team in teams:
            campaign.answer(team)
            assert "judgments, sealed: http" in campaign.command(team, "--send").stdout
        campaign.sync(fresh=True)
    assert all(pull.merge_commit for pull in repository.pulls) and len(repository.pulls) == 5
    assert "8 judgments" in campaign.comment(repository.pulls[-1])

    site = campaign.published()
    made = references(site.board, "news", site.key)
    assert {role: together(made, role) for role in DEMO_REFERENCES} == DEMO_REFERENCES
    site.run("build")
    rows = json.loads((site.root / "_site/api/v1/news/live.json").read_bytes())["rows"]
    # In the morning the first run is perfect. Of the evening's three people, each run finds one:
    # the first misses blue's shot, and the second misspells blue.
    expected = {"morning-news": [1.0, 0.0], "evening-news": [0.333, 0.333]}
    assert [row["scores"]["ewmap"] for row in rows] == expected[
        made["live"]["consensus"][0].split()[0]
    ]
    page = (site.root / "_site/news/judging/index.html").read_text("utf-8")
    for words in ("Shots", "2 judges from 2 teams", "id: 12345", "keys register", "waitress"):
        assert words in page

    secrets = [RED, BLUE, GOLD, "example_bleu", "example_nobody", '"no-face"', '"mugshot"']
    assert campaign.leaks(*secrets) == [] and leaks(secrets, public_files(site.root)) == []
    assert "Nothing to send" in campaign.command("hosts", "--send").stdout
    campaign.sync(fresh=True)
    assert campaign.writes() == []


def test_another_account_cannot_send_a_judges_file_and_sending_again_opens_nothing(campaign):
    sealed, rival = campaign.answer("hosts").seal_batch(), campaign.users["example-one"]
    theirs = sealed.path.replace("/hosts/", "/example-one/")
    pulls = [campaign.propose(rival, {path: sealed.data}) for path in (sealed.path, theirs)]
    for _ in range(2):
        campaign.command("hosts", "--send")
    assert len(campaign.repository.pulls) == 5
    campaign.sync()
    assert [pull.merge_commit for pull in pulls] == [None, None]
    assert "not sealed as this judgments" in campaign.comment(pulls[1])
    assert campaign.repository.read(sealed.path) == sealed.data


def test_without_github_a_judge_goes_on_with_the_last_packet(campaign, monkeypatch):
    campaign.answer("hosts")
    monkeypatch.setattr(GitHub, "call", Mock(side_effect=Unavailable(Problem("No network"))))
    told = campaign.command("hosts", "--check", "--media", campaign.box.outside, status=1)
    assert "fetched last" in told.stderr and "0 of 5 items" in told.stdout


def test_a_judge_who_uses_a_former_name_is_told_the_boards_benchmarks(campaign):
    told = campaign.as_member(campaign.users["hosts"], "judge", "television", status=1)
    assert "no such benchmark ('television'). Choose from: news." in told.stderr


def test_a_correction_and_a_withdrawal_travel_into_the_references(campaign):
    def reference():
        campaign.sync(fresh=True)
        site = campaign.published()
        return together(references(site.board, "news", site.key), "reference")

    def change(team, key, answer):
        workspace = campaign.answer(team)
        (item,) = (item for item in workspace.items if item.assignment.key[:3] == key)
        workspace.log.answer(item.assignment, answer, 4)
        assert "Sent 1 judgment," in campaign.command(team, "--send").stdout
        assert workspace.unsent == []

    for teams in (["hosts"], RUNS):
        campaign.sync(fresh=True)
        for team in teams:
            campaign.answer(team)
            campaign.command(team, "--send")
    right = DEMO_REFERENCES["reference"]
    assert reference() == right
    for team in RUNS:
        change(team, ("evening-news", "000004"), {"states": {BLUE: "speaking"}})
    change("hosts", ("evening-news", "000002", GOLD), None)
    campaign.github.advance(25 * 3600)  # An item is open again, so the next version waits a day.
    expected = {*right, f"evening-news 000004 {BLUE}"} - {f"evening-news 000002 {GOLD}"}
    assert reference() == sorted(expected)
    assert all(pull.merge_commit for pull in campaign.repository.pulls)


def test_the_pages_send_button_opens_the_pull_request(campaign, monkeypatch):
    replies = []

    def press_send(pages, port, browse):
        replies.append(make_app(*pages.values(), "t").test_client().post("/t/send").json)

    campaign.answer("hosts")
    monkeypatch.setattr("sealboard.cli.judge._serve", press_send)
    told = campaign.command("hosts", "--media", campaign.box.outside)
    assert replies[0]["done"].startswith("Sent 5 judgments") and "not sent" not in told.stderr
    assert replies[0]["counts"] == {"sent": 5, "unsent": 0, "unreceived": 5}
    campaign.sync()
    assert campaign.repository.pulls[2].merge_commit
