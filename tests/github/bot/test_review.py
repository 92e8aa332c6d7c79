"""Pull requests that must be neither scored nor merged."""

import re

from markdown_it import MarkdownIt

from sealboard.errors import Problem
from sealboard.github.bot.markdown import bullet
from tests.boards import answers
from tests.github.stage import team_text

RUN = "submissions/red/quiz/first"
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 12\n"


def assert_refused(stage, cases):
    """Open each case's pull request, and check that one Sync refuses all with their reasons."""
    main = stage.repository.head()
    pulls = [(stage.propose(user, files), reason) for user, files, reason in cases]
    stage.sync()
    for pull, reason in pulls:
        assert reason in stage.comment(pull)
        assert pull.status["state"] == "failure"
        assert "**0." not in stage.comment(pull)
    assert stage.repository.head() == main
    assert not [path for path in stage.repository.paths("results") if "/attempts/" in path]


def test_a_team_writes_only_in_its_own_folder(stage):
    ada, bob, eve, run = stage.ada, stage.bob, stage.eve, stage.sealed()
    outside, stranger = "outside your team's folder", "not a member of the team 'red'"
    joined = {"submissions/red/team.yml": team_text(ada, eve)}
    assert_refused(
        stage,
        [
            (bob, run, stranger),
            (eve, joined, stranger),
            (eve, joined | run, stranger),
            (eve, {"submissions/red": None}, stranger),
            (ada, run | stage.sealed("blue"), outside),
            (ada, run | {".github/workflows/sync.yml": "on: push"}, outside),
            (ada, run | {"benchmarks/quiz/benchmark.yml": "task: mine.py"}, outside),
            (ada, run | {"submissions/note": "x"}, outside),
            (ada, {"submissions/red/team.yml": None}, "the team would have no such file"),
            (eve, {"submissions/Red/team.yml": team_text(eve)}, "cannot be a team's name"),
            (eve, {"submissions/green/team.yml": team_text(bob)}, f"id: {eve.id}"),
        ],
    )


def test_only_a_runs_own_plain_files_are_taken(stage):
    ada, run = stage.ada, stage.sealed()
    sealed, link = f"{RUN}/run.zip.age", "symbolic link or a submodule"
    references = "benchmarks/quiz/references/live-v1.zip.age"
    rivals = stage.sealed("blue", live=40)["submissions/blue/quiz/first/run.zip.age"]
    assert_refused(
        stage,
        [
            (ada, {sealed: ("120000", f"../../../../{references}")}, link),
            (ada, {f"{RUN}/data": ("160000", stage.repository.head())}, link),
            (ada, {sealed: LFS}, "Git LFS pointer"),
            (ada, {sealed: stage.repository.read(references)}, "not sealed as this run"),
            (ada, {sealed: rivals}, "not sealed as this run"),
            (ada, {sealed: run[sealed][:-20]}, "damaged"),
            (ada, {f"{RUN}/run.json": str(answers())}, "stays public"),
            (ada, run | {"submissions/red/.gitattributes": "* text"}, "hidden file"),
            (ada, run | {"submissions/red/notes.md": "x"}, "not part of a run"),
            (ada, {f"{RUN}/a.csv": "x", f"{RUN}/A.csv": "x"}, "differ only in case"),
            (ada, {f"{RUN}/nul.csv": "x"}, "some systems cannot have"),
            (ada, {"submissions/red/quizz/first/run.zip.age": "x"}, "Did you mean 'quiz'?"),
            (ada, run | {f"{RUN}/run.yml": "primry: true"}, "Did you mean 'primary'?"),
        ],
    )
    assert stage.leaks('"q07": 3') == []


def test_one_account_is_in_one_team(stage):
    ada, bob, eve = stage.ada, stage.bob, stage.eve
    forged = f"members: [{{login: example-ada, id: {ada.id}}}, {{login: example-eve, id: 7}}]"
    assert_refused(
        stage,
        [
            (bob, {"submissions/green/team.yml": team_text(bob)}, "also in the team 'blue'"),
            (ada, {"submissions/red/team.yml": team_text(ada, bob)}, "also in the team 'blue'"),
            (ada, {"submissions/red/team.yml": forged}, f"Write `id: {eve.id}`"),
        ],
    )
    stage.repository.commit({"submissions/blue/team.yml": team_text(bob, ada)})
    assert_refused(stage, [(ada, stage.sealed(), "also in the team 'blue'")])
    stage.repository.commit({"submissions/blue/team.yml": team_text(bob)})
    stage.sync()
    assert stage.repository.pulls[-1].merge_commit


def test_of_two_registrations_by_one_account_only_the_first_is_let_in(stage):
    names = "green", "grey"
    pulls = [
        stage.propose(stage.eve, {f"submissions/{name}/team.yml": team_text(stage.eve)})
        for name in names
    ]
    for pull in pulls:
        stage.say(stage.owner, pull, "/admit")
    stage.sync()
    assert [bool(pull.merge_commit) for pull in pulls] == [True, False]
    assert "also in the team 'green'" in stage.comment(pulls[1])


def test_membership_follows_the_account_and_not_its_login(stage):
    stage.ada.login = "example-ada-renamed"
    squatter = stage.github.user("example-ada")
    assert_refused(stage, [(squatter, stage.sealed(), "listed, but not with your account's id")])
    own = stage.propose(stage.ada, stage.sealed())
    stage.sync()
    assert own.merge_commit


def test_a_deleted_account_holds_up_nobody(stage):
    gone = stage.propose(stage.ada, stage.sealed())
    stage.say(stage.ada, gone, "/admit")
    stage.github.delete_user(stage.ada)
    other = stage.propose(stage.bob, stage.sealed("blue"))
    stage.sync()
    assert "has been deleted" in stage.comment(gone)
    assert (gone.merge_commit, stage.attempts()) == (None, [])
    assert other.merge_commit


def test_the_merge_is_judged_and_not_only_the_branchs_own_changes(stage):
    stage.configure(runs="plain")
    text = "".join(f"{question},{choice}\n" for question, choice in answers().items())
    stage.repository.commit({f"{RUN}/run.csv": text})
    pull = stage.propose(stage.ada, {f"{RUN}/run.csv": text.replace("q00,0", "q00,1")})
    # Git takes this for a move, and would carry the edit into the other team's run.
    main = stage.repository.commit({RUN: None, "submissions/blue/quiz/first/run.csv": text})
    stage.sync()
    assert "outside your team's folder (`submissions/blue/quiz/first/run.csv`)" in stage.comment(
        pull
    )
    assert stage.repository.head() == main


def test_a_conflict_or_a_wrong_base_is_explained(stage):
    conflicting = stage.propose(stage.ada, stage.sealed(live=1))
    stage.repository.commit(stage.sealed(live=2))
    stage.repository.set_ref("heads/other", stage.repository.head())
    astray = stage.propose(stage.ada, stage.sealed(name="second"), base="other")
    stage.sync()
    assert "conflicts with main" in stage.comment(conflicting)
    assert "not aimed at the branch 'main'" in stage.comment(astray)
    assert stage.attempts() == []


def test_a_branch_that_has_merged_in_the_results_is_refused(stage):
    repository = stage.repository
    stage.sync()
    pull = stage.propose(stage.ada, stage.sealed())
    parents = pull.head, repository.head("results")
    pull.source.set_ref(
        f"heads/{pull.branch}", repository.make_commit(f"{pull.head}^{{tree}}", parents, "Merge")
    )
    stage.github.notice_pushes()
    stage.sync()
    assert "a history that main does not share" in stage.comment(pull)


def test_a_change_that_is_too_long_to_list_is_refused(stage, monkeypatch):
    monkeypatch.setattr("sealboard.github.rules.change.LISTING_SECONDS", 0.0)
    many = {f"submissions/red/quiz/a/{number}": "" for number in range(3000)}
    assert_refused(stage, [(stage.ada, many, "more files than can be listed")])


def test_an_ordinary_pull_request_is_left_to_the_maintainers(stage):
    helper = stage.github.user("example-helper")
    stage.repository.roles[helper] = "write"
    edit = {".github/workflows/sync.yml": "on: push", "benchmarks/quiz/README.md": "Better"}
    ordinary = [stage.propose(user, edit | stage.sealed()) for user in (stage.owner, helper)]
    outsiders, main = stage.propose(stage.eve, edit), stage.repository.head()
    stage.sync()
    assert [(pull.status["state"], pull.comments) for pull in ordinary] == [("success", [])] * 2
    assert outsiders.status["state"] == "pending"
    stage.say(helper, outsiders, "/admit")
    stage.sync()
    assert outsiders.status["state"] == "success"
    assert (stage.repository.head(), stage.attempts()) == (main, [])


def test_a_stranger_cannot_fail_the_status_of_somebody_elses_commit(stage):
    stage.rules(auto_merge=False)
    own = stage.propose(stage.ada, stage.sealed())
    copy = stage.github.open_pull(stage.repository, stage.eve, own.source, own.branch)
    stage.sync()
    assert "not a member" in stage.comment(copy)
    assert own.status["state"] == "success"
    stage.github.close(copy)
    twin = stage.github.open_pull(stage.repository, stage.ada, own.source, own.branch)
    stage.sync()
    stage.rules(required=["paper"])
    stage.sync()
    assert own.status["state"] == twin.status["state"] == "failure"


HOSTILE = "x`` @example-bob [a](https://example.org) <img src=x> ${{ secrets.KEY }} #1\n::error::y"


def assert_inert(markdown):
    """Check that a comment renders to no link, image or HTML, and no mention outside code."""
    tokens = MarkdownIt().enable("table").parse(markdown)
    inline = [child for token in tokens for child in token.children or []]
    assert not {"link_open", "image"} & {token.type for token in inline}
    html = "".join(token.content for token in [*tokens, *inline] if token.type.startswith("html"))
    assert set(re.findall(r"<([\w!]+)", html)) <= {"!", "sub", "code"}
    text = "".join(token.content for token in inline if token.type == "text")
    assert not re.search(r"@\w|#\d|://|www\.\w", text)


def test_markup_mentions_and_commands_in_names_stay_text(stage):
    ada, run, name = stage.ada, stage.sealed(), HOSTILE.replace("/", "")
    assert_refused(
        stage,
        [
            (ada, {f"submissions/red/quiz/{name}/run.zip.age": "x"}, "@example-bob"),
            (ada, {f"submissions/{name}/team.yml": team_text(ada)}, "@example-bob"),
            (ada, run | {name: "x"}, "@example-bob"),
            (ada, run | {f"{RUN}/run.yml": team_text(**{HOSTILE: 1})}, "@example-bob"),
        ],
    )
    valid = stage.propose(ada, stage.sealed(description=HOSTILE), title=HOSTILE, body="[skip ci]")
    stage.sync()
    for pull in stage.repository.pulls:
        assert_inert(stage.comment(pull))
    message = stage.repository.text("log", "-1", "--format=%B", valid.merge_commit)
    for text in (stage.log, message, str(stage.repository.statuses)):
        assert not re.search(r"::error|\$\{\{|@example|skip ci", text)


def test_even_a_task_that_quotes_a_run_in_its_message_makes_no_markup():
    for text in (HOSTILE, "`" + HOSTILE, "\\`@example-bob` www.example.org", "`a``@example-bob`"):
        assert_inert(bullet(Problem(text, text, text, examples=(text,))))
