"""The Submit page's form in a real browser, and the bot on the stand-in taking what it makes."""

import gzip
import io
import json
import subprocess
import zipfile
from contextlib import contextmanager
from random import Random

import pytest
import yaml

from sealboard.board.keys import new_key
from sealboard.board.names import name_fault, plain_name
from sealboard.board.sealing import Content, Label, decrypt, seal
from sealboard.render.form import VARIABLE
from tests.boards import Sandbox, answers
from tests.browser import browser  # noqa: F401
from tests.exam import Exam
from tests.github.stage import Stage, team_text
from tests.leaks import leaks, public_files
from tests.render.visiting import AXE, serving, sideways
from tests.support import node_file, program

pytestmark = pytest.mark.slow

GUESS, CONTACT = "zqxguess", "zqxcontact@example.org"


def run_file(live, name="run.json"):
    data = json.dumps(answers(live, 13) | {GUESS: 1}).encode()
    data = gzip.compress(data) if name.endswith(".gz") else data
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def on_main(stage):
    """Return a clone of main, which is all that the Submit page is made from."""
    folder = stage.folder / f"main-{stage.repository.head()}"
    return Sandbox(stage.repository.clone(folder), stage.box.outside)


class Form:
    """A visitor at a Submit page. `requests` has all that the page asked for."""

    def __init__(self, page):
        self.page, self.requests, self.errors = page, [], []
        page.on("request", lambda sent: self.requests.append((sent.method, sent.url)))
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def fill(self, files=None, **typed):
        for name, text in typed.items():
            self.page.fill(f"#form [name={name}]", text)
        for part, chosen in (files or {}).items():
            self.page.set_input_files(f"[data-part={part}]", chosen)

    def pasted(self, button="#seal"):
        """Return the file that GitHub's new-file page would commit, which has Windows line ends."""
        self.page.click(button)
        self.page.wait_for_selector("#new-file")
        address, _, name = self.page.get_attribute("#new-file", "href").partition("?filename=")
        assert address == "https://github.com/example/board/new/main"
        return {name: self.page.input_value("#armored").replace("\n", "\r\n").encode()}

    def downloaded(self):
        self.page.click("#seal")
        with self.page.expect_download() as download:
            self.page.click("#download")
        return {download.value.suggested_filename: download.value.path().read_bytes()}

    def invalid(self):
        return self.page.eval_on_selector_all(
            "#form :is(input, textarea, select):invalid",
            "all => all.map(each => each.name || each.dataset.field || each.dataset.part)",
        )


@pytest.fixture
def visit(browser, monkeypatch):  # noqa: F811
    monkeypatch.setenv(VARIABLE, str(node_file("age-encryption").parent))

    @contextmanager
    def visit(box, slug="quiz"):
        box.run("build")
        with serving(box.root / "_site") as address, browser.new_page() as page:
            form = Form(page)
            page.goto(f"{address}{slug}/submit/index.html")
            page.wait_for_selector("#form")
            loaded = len(form.requests)
            yield form
            assert all(url.startswith(address) for _, url in form.requests[:loaded])
            assert [url for _, url in form.requests[loaded:] if not url.endswith(".svg")] == []
            assert form.errors == []

    return visit


def test_a_newcomer_registers_and_gets_scores_with_only_a_browser(stage, visit, tmp_path):
    stage.rules(terms="Be *fair*.", contact=True, required=["description"])
    with visit(on_main(stage)) as form:
        form.page.click("#seal")
        assert form.invalid() == ["team", "email", "accept", "run", "quiz", "description"]
        form.fill({"quiz": run_file(30)}, team="Équipe 7", run="Online-A", email=CONTACT)
        form.fill(description='Small: "and" #quick', authors="Éva One\nTwo, B.")
        form.page.check("[name=accept]")
        first = form.pasted()
        form.page.add_script_tag(content=node_file("axe-core/axe.min.js").read_text("utf-8"))
        assert form.page.evaluate(AXE) == []
        form.page.set_viewport_size({"width": 360, "height": 700})
        assert sideways(form.page) == 0

    age = [program("age"), "-d", "-i", stage.box.key_file]
    (sealed,) = first.values()
    opened = zipfile.ZipFile(io.BytesIO(subprocess.check_output(age, input=sealed)))
    inner = subprocess.check_output(age, input=opened.read("files/runs/quiz/run.zip.age"))
    assert zipfile.ZipFile(io.BytesIO(inner)).read("files/run.json") == run_file(30)["buffer"]

    pull = stage.propose(stage.eve, first)
    stage.sync(fresh=True)
    assert "registers the team `equipe-7`, with `example-eve`" in stage.comment(pull)
    assert stage.attempts("equipe-7") == []
    stage.say(stage.owner, pull, "/admit")
    stage.sync(fresh=True)
    assert "**0.75" in stage.comment(pull) and pull.merge_commit
    assert not first.keys() & set(stage.repository.paths())
    team = yaml.safe_load(stage.repository.read("submissions/equipe-7/team.yml"))
    assert team["members"] == [{"login": "example-eve", "id": stage.eve.id}]
    assert (team["title"], team["accepts"]) == ("Équipe 7", ["quiz"])

    # By now the board has the address and the terms, and the fork still has the first file.
    with visit(on_main(stage)) as form:
        form.fill({"quiz": run_file(20, "run.json.gz")}, team="équipe 7", run="B", description="2")
        second = form.pasted()
        form.fill({"quiz": run_file(30)}, run="online-A", description="The same")
        again = form.pasted()
        form.fill(run="Online A!")
        clash = form.pasted()
    pulls = [stage.propose(stage.eve, files) for files in (first | second, again, clash)]
    stage.sync(fresh=True)
    assert "**0.5" in stage.comment(pulls[0]) and "**0.75" in stage.comment(pulls[1])
    assert "which a run with another name has" in stage.comment(pulls[2])
    assert [bool(pull.merge_commit) for pull in pulls] == [True, True, False]
    assert len(stage.attempts("equipe-7")) == 2
    stage.sync(fresh=True)
    assert stage.writes() == []

    box = stage.published()
    assert box.scores() == {"equipe-7/online-a": 0.75, "equipe-7/b": 0.5}
    assert box.leaderboard().rows[0].receipt.pull_request == pulls[1].number
    with visit(box) as form:
        form.page.goto(form.page.url.replace("submit/index.html", "index.html?q=online"))
        assert form.page.locator("tbody .run").first.inner_text().startswith("Équipe 7 / online-A")
        form.requests.clear()
    for key in (True, False):
        box.run("audit", key=key)
    assert stage.leaks(GUESS, CONTACT) == leaks([GUESS, CONTACT], public_files(box.root)) == []
    assert CONTACT in box.run("team", "list", key=True).stdout


def test_a_large_run_is_a_download_that_the_team_can_open_too(stage, visit):
    key = new_key()
    members = [{"login": stage.ada.login, "id": stage.ada.id, "key": key.public[0]}]
    members.append({"login": "example-typo", "key": "age1" + "q" * 58})
    stage.repository.commit({"submissions/red/team.yml": yaml.safe_dump({"members": members})})
    stage.configure(runs="sealed-until-retired")
    noise = {"name": "notes.pdf", "mimeType": "text/plain", "buffer": Random(0).randbytes(400_000)}
    with visit(on_main(stage)) as form:
        form.fill({"quiz": [run_file(10), noise]}, team="red", run="big")
        assert "This is the team red" in form.page.inner_text("#team-hint")
        files = form.downloaded()
        assert form.page.is_hidden("#paste")
        form.requests[:] = [sent for sent in form.requests if not sent[1].startswith("blob:")]
    stranger, own = (stage.propose(user, files) for user in (stage.bob, stage.ada))
    stage.sync(fresh=True)
    assert "not a member of the team 'red'" in stage.comment(stranger)
    assert "**0.25" in stage.comment(own)
    stored = stage.repository.read("submissions/red/quiz/big/run.zip.age")
    assert decrypt(stored, key, file="").startswith(b"PK")

    # From here on it is a run like any other.
    box = stage.published()
    box.run("rename", "team", "red", "rose")
    box.run("keys", "reseal", key=True)
    assert decrypt(box.files()["submissions/rose/quiz/big/run.zip.age"], key, file="")
    box.run("retire", "quiz", "--early", key=True)
    assert box.files()["submissions/rose/quiz/big/run.json"] == run_file(10)["buffer"]
    assert box.scores() == {"rose/big": 0.25}


def test_forms_that_a_maintainer_merges_into_a_protected_main(stage, visit):
    with visit(on_main(stage)) as form:
        form.fill(team="Green", members="@example-new", affiliation="Example University")
        registration = form.pasted("#register")
        form.fill({"quiz": run_file(30)}, team="red", run="first", members="", affiliation="")
        run = form.pasted()
    new = stage.github.user("example-new")
    stage.rules(auto_merge=False)
    pulls = [stage.propose(stage.eve, registration), stage.propose(stage.ada, run)]
    for pull in pulls:
        stage.github.merge(pull)
    repository = stage.repository
    repository.refused_pushes["main"] = "protected branch"
    repository.required_statuses, repository.required_reviews = {"sealboard"}, 1
    assert "merged, but not unpacked" in stage.sync(fresh=True).stderr
    assert stage.attempts() == []
    for pull in repository.pulls[2:]:
        stage.github.merge(pull)
    stage.sync(fresh=True)
    box = stage.published()
    assert box.board.team("green").ids == {stage.eve.id, new.id}
    assert box.scores() == {"red/first": 0.75} and len(stage.attempts()) == 1
    assert "**0.75" in stage.comment(pulls[1])
    box.run("audit", key=True)


def test_a_merge_by_hand_lets_no_stranger_into_a_team(stage, visit):
    with visit(on_main(stage)) as form:
        form.fill({"quiz": run_file(30)}, team="red", run="first", members="example-eve")
        files = form.pasted()
    ((name, sealed),) = files.items()
    cut = stage.propose(stage.ada, {name.replace(".age", "0.age"): sealed[:-200]})
    stage.github.merge(stage.propose(stage.eve, files))
    assert "not a member of the team 'red'" in stage.sync().stderr
    assert "damaged or cut off" in stage.comment(cut)
    assert stage.repository.read("submissions/red/team.yml") == team_text(stage.ada).encode()
    assert stage.published().scores() == {}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"run.json": b"{}"}, "no answers to the form"),
        ({"form.json": b"[1]"}, "no answers to the form"),
        ({"form.json": b'{"team": "red", "model": 1}'}, "Unknown key"),
        ({"form.json": b'{"team": "red", "email": "zqxcontact"}'}, "address is not valid"),
        ({"form.json": b'{"team": "red", "run": "a"}', "runs/nope/x": b"1"}, "no such benchmark"),
        ({"form.json": b'{"team": "red", "run": "a"}', "runs/quiz/x": b"1"}, "this one is plain"),
        ({"form.json": b'{"team": "red", "run": "a"}', "runs/quiz/.x": b"1"}, "hidden file"),
    ],
)
def test_a_form_that_the_page_did_not_make_gets_a_refusal(stage, files, said):
    sealed = seal(Label("form", ""), Content(files), stage.box.board.keyring.recipients)
    pull = stage.propose(stage.ada, {"submission-1.age": sealed})
    stage.sync()
    assert said in stage.comment(pull) and not pull.merge_commit
    assert stage.leaks("zqxcontact") == []


def test_where_runs_must_be_anonymous_the_forms_names_stay_sealed(stage, visit):
    stage.rules(anonymous=True)
    with visit(on_main(stage)) as form:
        form.fill({"quiz": run_file(30)}, team="red", run="first")
        form.fill(authors="Zqxauthor", affiliation="Zqxplace", code="https://example.org/zqxcode")
        stage.propose(stage.ada, form.pasted())
    stage.sync(fresh=True)
    assert stage.published().scores() == {"red/first": 0.75}
    assert stage.leaks("zqxauthor", "zqxplace", "zqxcode") == []


def test_a_suite_takes_a_file_for_each_part(github, visit, tmp_path):
    box = Exam.unjoined(tmp_path)
    box.join()
    box.set({"rules": {"terms": "Be fair."}})
    box.configure({"runs": "plain"}, slug="law")
    stage, ada = Stage(github, box, tmp_path), github.user("example-ada")
    stage.repository.commit(box.files() | {"submissions/red/team.yml": team_text(ada)})
    with visit(box, "exam") as form:
        form.fill({"art": run_file(40), "law": run_file(20), "maths": run_file(10)})
        form.fill(team="red", run="All three")
        form.page.check("[name=accept]")
        whole = form.pasted()
        form.fill({"art": [], "law": []}, description="Better words")
        part = form.pasted()
    for files in (whole, part):
        stage.propose(ada, files)
    stage.sync(fresh=True)
    assert b"Better words" in stage.repository.read("submissions/red/art/all-three/run.yml")
    assert stage.published().scores(slug="maths") == {"red/all-three": 0.25}
    assert Exam(stage.published().root, box.outside).overall() == {"red/all-three": (1, 0.5)}
    assert "submissions/red/law/all-three/run.json" in stage.repository.paths()


def test_where_runs_must_be_anonymous_the_bot_seals_what_the_form_was_told(stage, visit):
    stage.rules(anonymous=True, required=["authors"])
    with visit(on_main(stage)) as form:
        form.fill({"quiz": run_file(30)}, team="red", run="first")
        form.fill(authors="Zqxauthor", affiliation="Zqxplace")
        pull = stage.propose(stage.ada, form.pasted())
    stage.sync()
    assert "**0.750**" in stage.comment(pull)
    assert stage.leaks("zqxauthor", "zqxplace") == []
    box = stage.published()
    box.run("reveal", "quiz", "--early", key=True)
    details = box.board.run("quiz", "red", "first").settings
    assert (details.authors, details.affiliation) == (["Zqxauthor"], "Zqxplace")


def test_what_the_page_promised_to_seal_stays_sealed_without_the_rule_or_a_run(stage, visit):
    stage.rules(anonymous=True)
    with visit(on_main(stage)) as form:
        form.fill(team="heron", affiliation="Zqxplace")
        registering = stage.propose(stage.eve, form.pasted("#register"))
        form.fill({"quiz": run_file(30)}, team="red", run="first", authors="Zqxauthor")
        run = form.pasted()
    stage.github.merge(registering)
    stage.sync()
    assert "submissions/heron/team.yml" in stage.repository.paths()
    assert stage.leaks("zqxplace") == []
    stage.rules(anonymous=False)
    stage.propose(stage.ada, run)
    stage.sync()
    assert stage.published().scores() == {"red/first": 0.75}
    assert stage.leaks("zqxauthor", "zqxplace") == []


def test_a_form_does_not_replace_a_private_run_of_another_title(stage):
    stage.repository.commit(stage.sealed(name="bert", title="BERT", private=True))
    run = stage.sealed(name="bert")["submissions/red/quiz/bert/run.zip.age"]
    files = {"form.json": b'{"team": "red", "run": "BERT+"}', "runs/quiz/run.zip.age": run}
    sealed = seal(Label("form", ""), Content(files), stage.box.board.keyring.recipients)
    pull = stage.propose(stage.ada, {"submission-1.age": sealed})
    stage.sync()
    assert "Not accepted" in stage.comment(pull) and "BERT" in stage.comment(pull)


def test_the_form_refuses_what_it_can_tell_by_itself(stage, visit):
    stage.configure(limits={"run-mib": 1}, fields={"size": {"type": "number"}})
    stage.rules(deadline="2999-06-30 23:59 AoE", required=["size"])
    with visit(on_main(stage)) as form:
        page = form.page
        assert "30 Jun 2999, 23:59 AoE (1 Jul 2999, 11:59 UTC)" in page.inner_text(".dates")
        form.fill({"quiz": run_file(1) | {"buffer": bytes(2**20 + 1)}}, team="北京", run="CON")
        form.fill(paper="javascript:alert(1)")
        assert form.invalid() == ["team", "run", "paper", "size"]
        form.fill(team="constructor", run="first", paper="")
        page.fill("[data-field=size]", "1.5")
        page.click("#seal")
        page.wait_for_selector("text=over the limit of 1 MiB")
        page.evaluate("Date.now = () => Date.parse('2999-07-01T12:00Z')")
        page.click("#seal")
        page.wait_for_selector("text=the deadline has passed")
        assert page.is_hidden("#sealed")

        names = [chr(code) + "a" + chr(code) for code in (*range(1, 0x600), *range(0x1E00, 0x2200))]
        names += [
            "Online-A",
            "A - B",
            "a--b-",
            "Straße",
            "ΟΔΟΣ 1",
            "x" * 63 + " y",
            "nul.txt",
            "API",
        ]
        names += [
            "v1.0.",
            "_x",
            " a ",
            "a\n",
            "😀",
            "\uff21\uff11",
            "İı",
            "index.html",
            "indexxhtml",
        ]
        theirs = page.evaluate(
            """async (names) => {
                const {plainName, nameFault} = await import("../../assets/names.js");
                const rule = JSON.parse(document.getElementById("form-data").textContent).names;
                return names.map((n) => plainName(n, rule)).map((n) => [n, !!nameFault(n, rule)]);
            }""",
            names,
        )
    assert theirs == [[plain, bool(name_fault(plain))] for plain in map(plain_name, names)]
