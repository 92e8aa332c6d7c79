from datetime import UTC, datetime

from sealboard.board.run import RunSettings
from sealboard.board.submission import prepare_run, write_run
from sealboard.judging.demo import BLUE, GOLD, GREEN, RED, RUNS, SLUG
from sealboard.judging.monitor import monitor
from sealboard.judging.pool import update_pool
from sealboard.reading.source import text_file
from sealboard.scoring.update import score_board
from tests.judging.campaigns import DEMO_REFERENCES, references, together


def asked(demo, who="example-one"):
    items = demo.workspace(who).packet.items
    return {
        f"{item.assignment.key[0]} {int(item.assignment.key[1])}": item.show["names"]
        for item in items
    }


def made(demo):
    return references(demo.board, SLUG, demo.keys["organiser"])


def finish(demo):
    for who in ("organiser", *RUNS):
        demo.simulate(who)


def enter(demo, label, evidence):
    files = [text_file("x.label", [label]), text_file("x.evidence", [evidence])]
    write_run(
        demo.board, prepare_run(demo.board, SLUG, "example-two", "late", files, RunSettings())[0]
    )
    demo.pool()


def test_a_shot_waits_for_the_evidence_of_all_its_names(demo):
    assert asked(demo) == {}
    demo.simulate("organiser", lambda assignment: assignment.key[2] == RED)
    assert asked(demo) == {"morning-news 1": [RED], "morning-news 4": [RED]}


def test_evidence_that_most_shots_wait_on_comes_first(demo):
    names = [item.assignment.key[2] for item in demo.workspace("organiser").packet.items]
    assert names.index(RED) < names.index(BLUE) < names.index("example_bleu")


def test_a_corrected_spelling_carries_over_and_an_unproven_name_is_not_asked(demo):
    demo.simulate("organiser")
    assert (asked(demo)["evening-news 3"], asked(demo)["evening-news 2"]) == ([BLUE], [GOLD])


def test_settled_answers_become_references_that_are_split_by_video(demo):
    finish(demo)
    splits = made(demo)
    assert {role: together(splits, role) for role in DEMO_REFERENCES} == DEMO_REFERENCES
    by_video = {files["consensus"][0].split()[0]: files for files in splits.values()}
    for video, files in by_video.items():
        assert all(line.startswith(video) for line in files["consensus"] + files["reference"])
        assert files["evidence"] == DEMO_REFERENCES["evidence"]
    assert by_video["morning-news"]["queries"] == [BLUE, RED]
    tally = score_board(demo.board, demo.keys["organiser"])
    assert (tally.scored, tally.problems) == (2, [])


def test_a_shot_is_asked_again_only_for_a_new_name(demo):
    finish(demo)
    enter(demo, f"morning-news 1 {RED} 1", f"{RED} morning-news 1 image")
    assert asked(demo) == {} and not demo.workspace("organiser").packet.items
    enter(demo, f"morning-news 4 {GREEN} 1", f"{GREEN} morning-news 4 audio")
    workspace = demo.workspace("organiser")
    workspace.log.answer(workspace.packet.items[0].assignment, {"name": GREEN}, 1)
    demo.pool()
    assert asked(demo) == {"morning-news 4": [GREEN, RED]}
    finish(demo)
    assert [line for line in together(made(demo), "reference") if "news 000004" in line] == [
        f"morning-news 000004 {GREEN}"
    ]


def test_wrong_evidence_for_a_name_that_is_proven_elsewhere_keeps_its_labels(demo):
    enter(demo, f"evening-news 4 {GOLD} 1", f"{GOLD} morning-news 2 image")
    demo.simulate("organiser")
    assert asked(demo)["evening-news 4"] == [BLUE, GOLD]


def test_an_endless_name_is_cut_short_for_the_organiser(demo):
    enter(demo, f"evening-news 4 {'x' * 9000} 1", f"{'x' * 9000} morning-news 2 image")
    assert "x" * 200 in [item.show["name"] for item in demo.workspace("organiser").packet.items]


def add_to_golds_shot(demo, who, **added):
    workspace = demo.workspace(who)
    assignment = next(
        item.assignment for item in workspace.packet.items if item.assignment.asked == (GOLD,)
    )
    workspace.log.answer(assignment, {"states": {GOLD: "speaking", **added}}, 1)
    demo.pool()


def test_a_person_whom_one_judge_adds_is_shown_to_the_next(demo):
    demo.simulate("organiser")
    add_to_golds_shot(demo, "example-one", **{BLUE: "speaking", "made_up": "silent"})
    assert asked(demo, "example-two")["evening-news 2"] == [BLUE, GOLD]


def test_a_name_with_no_evidence_never_enters_the_reference(demo):
    demo.simulate("organiser")
    for who in RUNS:
        add_to_golds_shot(demo, who, made_up="speaking")
    update_pool(demo.board, SLUG, demo.keys["organiser"], now=datetime.now(UTC), force=True)
    assert together(made(demo), "reference") == [f"evening-news 000002 {GOLD}"]


def test_a_judge_learns_only_the_people_of_their_own_videos(demo):
    demo.simulate("organiser", lambda assignment: assignment.key[2] in (RED, GOLD))
    assert demo.workspace("example-one").packet.context["people"].keys() == {RED}
    demo.simulate("organiser")
    demo.simulate("example-one", lambda assignment: assignment.key[0] == "evening-news")
    people = demo.workspace("example-one").packet.context["people"]
    assert people.keys() == {BLUE, GOLD, RED}  # Gold is in a shot that they can still correct.
    assert people[RED] == {"video": "morning-news", "time": 1, "box": [0.375, 0.12, 0.625, 0.66]}
    figures = monitor(demo.board, SLUG, demo.keys["organiser"], now=datetime.now(UTC))
    assert [queue.counts.judgments for queue in figures.queues] == [5, 4]
