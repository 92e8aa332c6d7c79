"""`suite add`, and the rules that parts take from their suite."""

import pytest

pytestmark = pytest.mark.slow


def test_rules_and_fields_move_to_the_suite_and_the_strictest_wins(parts):
    field = {"size": {"type": "number"}}
    parts.configure({"rules": {"attempts-total": 7, "required": ["size"]}, "fields": field}, "art")
    assert "differ in rules.attempts-total" in parts.join().stderr
    for part in parts.board.parts("exam"):
        assert (part.settings.rules.attempts_total, part.settings.rules.attempts_per_day) == (7, 5)
        assert list(part.settings.fields) == ["size"]
    text = (parts.root / "benchmarks/law/benchmark.yml").read_text("utf-8")
    assert "attempts" not in text.partition("splits:")[2] and "# the first one ranks" in text
    assert "'size' is required" in parts.submit("red", "one", {}, slug="law", status=1).stderr
    parts.run("check")


def test_what_one_part_keeps_private_or_asks_for_holds_for_the_suite(parts):
    asked = {"private-scores": True, "anonymous": True, "contact": True, "terms": "Cite us."}
    parts.configure({"rules": asked | {"late-runs": True}}, "art")
    parts.configure({"rules": {"terms": "Research only.", "private-runs": False}}, "law")
    parts.join()
    rules = parts.board.benchmark("art").settings.rules
    assert (rules.private_scores, rules.anonymous, rules.contact) == (True, True, True)
    assert (rules.private_runs, rules.late_runs) == (False, None)
    assert rules.terms == "Cite us.\n\nResearch only."
    assert "# late-runs: true" in (parts.root / "benchmarks/exam/suite.yml").read_text("utf-8")


@pytest.mark.parametrize(("own", "limits"), [(True, (1, 10)), ({"attempts-total": 4}, (1, 4))])
def test_parts_that_all_take_late_runs_give_the_suite_their_lowest_limits(parts, own, limits):
    parts.configure({"rules": {"late-runs": own}}, "art")
    parts.configure({"rules": {"late-runs": {"attempts-per-day": 3}}}, "law")
    parts.join(parts=["art", "law"])
    late = parts.board.suite("exam").settings.rules.late_runs
    assert (late.attempts_per_day, late.attempts_total) == limits


def test_a_part_cannot_have_rules_of_its_own_or_lose_its_suite(exam):
    exam.configure({"rules": {"attempts-total": 99}}, "art")
    assert "benchmarks/exam/suite.yml, not here" in exam.run("check", status=1).stderr
    (exam.root / "benchmarks/exam/suite.yml").write_text("parts: [", "utf-8")
    assert "suite.yml" in exam.submit("red", "one", {}, slug="law", status=1).stderr


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["art"], "at least two parts"),
        (["art", "lax"], "Did you mean 'law'?"),
        (["art", "law:0"], "greater than 0"),
        (["art", "law:nan"], "cannot be used"),
        (["art", "law:"], "Write a number"),
    ],
)
def test_a_bad_suite_is_refused_and_nothing_is_written(parts, given, message):
    before = parts.files()
    assert message in parts.join(parts=given, status=1).stderr
    assert parts.files() == before


def test_a_mean_of_unlike_scores_is_refused_with_the_remedy(parts):
    truth = parts.file("truth.csv", "id,target\na,1\nb,2\nc,4\n")
    parts.run("benchmark", "add", "sums", "--task", "regression", f"--ref=reference={truth}")
    told = parts.join(parts=["art", "sums"], status=1).stderr
    assert "different directions" in told and "--overall mean-rank" in told
    told = parts.join("--overall=mean-rank", parts=["art", "sums"]).stderr
    assert "some parts have no final split" in told


def test_a_part_is_added_by_listing_it_and_repeating_the_command(parts):
    parts.join(parts=["art", "law"])
    assert "exists already" in parts.join(status=1).stderr
    parts.set({"parts": {"art": 1, "law": 1, "maths": 2}})
    assert "has not joined" in parts.run("check", status=1).stderr
    parts.join()
    assert parts.board.suite("exam").weights == {"art": 0.25, "law": 0.25, "maths": 0.5}
    told = parts.run("suite", "add", "other", "--part=art", "--part=law", status=1).stderr
    assert "one suite only" in told
