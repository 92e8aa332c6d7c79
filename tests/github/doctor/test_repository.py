"""`doctor` and `doctor --fix` against the stand-in."""

import pytest

from sealboard.board.keys import load_key
from sealboard.github.workflows.generate import ENVIRONMENT
from tests.github import payloads
from tests.github.admin_routes import Environment, settings
from tests.github.world import Refusal
from tests.support import sealboard

SEND = "PUT /repos/{owner}/{repo}/environments/{environment_name}/secrets/{secret_name}"
IN_ORDER = "The board and example/board are in order.\n"


class Clinic:
    """The owner's clone of the board."""

    def __init__(self, stage):
        self.stage, self.settings = stage, settings(stage.repository)
        self.root = stage.repository.clone(stage.folder / "clone")

    def doctor(self, *flags, status=0, user=None):
        self.stage.github.advance(5)
        self.stage.github.calls.clear()
        env = {"GH_TOKEN": (user or self.stage.owner).token}
        output = sealboard("doctor", *flags, cwd=self.root, env=env, status=status).output
        assert "AGE-SECRET" not in output and "unexpected" not in output
        return output

    def fix(self, *flags, key=None, status=0):
        return self.doctor(
            "--fix", "--key-file", key or self.stage.box.key_file, *flags, status=status
        )

    @property
    def environment(self):
        return self.settings["environments"][ENVIRONMENT]

    @property
    def secret(self):
        return self.environment.secrets["SEALBOARD_KEY"][0]

    def add_rule(self, branch, kind, **parameters):
        self.settings["rulesets"][1] = {
            "name": "theirs",
            "enforcement": "active",
            "conditions": {"ref_name": {"include": [branch]}},
            "rules": [{"type": kind, **({"parameters": parameters} if parameters else {})}],
        }


@pytest.fixture
def new(stage):
    return Clinic(stage)


@pytest.fixture
def live(new):
    new.fix()
    return new


def test_a_new_repository_is_told_all_that_it_lacks_and_is_not_changed(new):
    output = new.doctor("--key-file", new.stage.box.key_file, status=1)
    for words in ("no environment", "no secret", "Pages is off", "rewritten", "waits for approval"):
        assert words in output
    assert "`sealboard doctor --fix` mends 7 of 7 findings" in output
    assert new.stage.writes() == []


def test_fix_sets_it_all_up_once_and_starts_sync(new):
    assert new.fix().endswith(IN_ORDER)
    assert new.secret == new.stage.box.key.secrets[0]
    assert list(new.environment.branches.values()) == [{"name": "main", "type": "branch"}]
    assert "AGE-SECRET" not in str(new.environment.variables)
    assert new.settings["pages"] == {"build_type": "workflow"}
    assert new.settings["dispatched"] == [("Sync", "main")]
    assert new.fix() == IN_ORDER
    assert new.stage.writes() == []


def test_fix_goes_on_from_wherever_it_was_stopped(new):
    def stop_at_the_second_write(name):
        if len(new.stage.writes()) == 2:
            raise Refusal(401, "Bad credentials")

    new.stage.github.before.append(stop_at_the_second_write)
    outputs = [new.fix(status=1) for _ in range(6)]
    assert all("Bad credentials" in output for output in outputs)
    new.stage.github.before.clear()
    assert new.fix().endswith(IN_ORDER)
    assert new.secret == new.stage.box.key.secrets[0]
    assert len(new.settings["rulesets"]) == 2


def test_without_the_key_all_else_is_set_up(new):
    assert "--key-file FILE" in new.doctor("--fix", status=1)
    assert new.environment.branches and not new.environment.secrets
    assert new.settings["dispatched"] == []


def test_an_open_environment_is_closed_before_the_key_goes_in(new):
    wide = {1: {"name": "*", "type": "branch"}, 2: {"name": "main", "type": "tag"}}
    by_name = {"protected_branches": False, "custom_branch_policies": True}
    new.settings["environments"][ENVIRONMENT] = Environment(by_name, wide)
    seen = []
    new.stage.github.before.append(lambda name: name == SEND and seen.extend(wide.values()))
    new.fix()
    assert seen == [{"name": "main", "type": "branch"}]


def test_the_key_is_not_sent_if_the_environment_cannot_be_restricted(new):
    def refuse(name):
        if name.startswith("PUT") and name.endswith("{environment_name}"):
            raise Refusal(422, "Upgrade your plan")

    new.settings["environments"][ENVIRONMENT] = Environment()
    new.stage.github.before.append(refuse)
    output = new.fix(status=1)
    assert "Upgrade your plan" in output and "the key was not sent" in output
    assert SEND not in new.stage.github.calls
    assert "pages" in new.settings


def test_only_this_boards_key_is_sent(new):
    other = new.stage.folder / "other.key"
    sealboard("keys", "new", other)
    assert "wrong key" in new.fix(key=other, status=1)
    assert new.stage.github.calls == []
    other.write_bytes(other.read_bytes() + new.stage.box.key_file.read_bytes())
    new.fix(key=other)
    assert new.secret == new.stage.box.key.secrets[0]


def test_nothing_is_changed_in_another_boards_repository(new, tmp_path):
    sealboard("init", tmp_path / "other", "--install", "sealboard==1")
    new.stage.github.repository("example/other").commit_folder(tmp_path / "other")
    assert "other key holders" in new.fix("--repo", "example/other", status=1)
    assert new.stage.writes() == []


def test_after_a_rotation_the_secret_is_replaced_once_main_is_pushed(live):
    old, key = live.stage.box.key_file, live.stage.folder / "new.key"
    sealboard("keys", "rotate", "--key-file", old, "--new-key-file", key, cwd=live.root)
    assert "Push or pull main" in live.fix(key=key, status=1)
    assert live.secret == live.stage.box.key.secrets[0]
    live.stage.repository.commit_folder(live.root)
    assert "a key that has been replaced" in live.doctor(status=1)
    assert "wrong key" in live.fix(key=old, status=1)
    live.fix(key=key)
    assert live.secret == load_key(key).secrets[0]
    assert live.doctor() == IN_ORDER


def test_a_secret_that_was_set_by_hand_is_doubted_and_replaced(live):
    live.stage.github.advance(60)
    live.environment.secrets["SEALBOARD_KEY"] = "/home/me/board.key", live.stage.github.now
    assert "set by hand" in live.doctor()
    live.fix()
    assert live.secret == live.stage.box.key.secrets[0]


def test_a_repository_secret_goes_only_once_the_environment_has_the_key(new):
    new.settings["secrets"].add("SEALBOARD_KEY")
    assert "any branch can read" in new.doctor("--fix", status=1)
    assert new.settings["secrets"]
    new.fix()
    assert not new.settings["secrets"]


def test_an_organisations_secret_and_a_waiting_environment_are_found(live):
    owner = payloads.user(live.stage.owner) | {"type": "Organization"}
    live.settings["repository"] = {"owner": owner}
    live.settings["organisation_secrets"].add("SEALBOARD_KEY")
    live.environment.rules.append("required_reviewers")
    output = live.fix(status=1)
    assert "whole organisation" in output and "makes every Sync wait" in output


def test_a_demo_board_is_set_up_with_no_key(new):
    with (new.root / "site/keys.yml").open("a", encoding="utf-8") as keys:
        keys.write("  demo: true\n")
    new.stage.repository.commit_folder(new.root)
    assert "the demo key is still trusted" in new.doctor("--fix")
    assert not new.environment.secrets
    assert new.settings["dispatched"] == [("Sync", "main")]


@pytest.mark.parametrize(
    ("part", "change", "told"),
    [
        ("repository", {"has_pull_requests": False}, "pull requests are switched off"),
        ("repository", {"pull_request_creation_policy": "collaborators_only"}, "collaborators"),
        ("states", {"Sync": "disabled_inactivity"}, "switched Sync off, after 60 quiet days"),
        ("pages", {"build_type": "legacy"}, "serves a branch"),
        ("/permissions", {"enabled": False}, "Actions is switched off"),
        ("/permissions", {"allowed_actions": "local_only"}, "GitHub's own actions"),
        ("repository", {"allow_squash_merge": False, "allow_merge_commit": False}, "only rebasing"),
    ],
)
def test_a_setting_that_stops_the_board_is_found_and_mended(live, part, change, told):
    live.settings.setdefault(part, {}).update(change)
    assert told in live.doctor(status=1)
    assert told in live.fix()
    assert live.doctor() == IN_ORDER


def test_workflows_that_github_has_not_listed_yet_are_not_taken_for_missing(new):
    new.settings["unlisted"] = {"Check", "Sync", "Schedule", "Publish", "Rescore"}
    output = new.fix()
    assert "has not listed Sync yet" in output and "Commit and push" not in output
    new.settings["unlisted"].remove("Sync")
    assert new.fix().endswith(IN_ORDER)
    assert new.settings["dispatched"] == [("Sync", "main")]


def test_fix_starts_sync_again_if_the_one_that_it_started_failed(live):
    live.settings["conclusion"] = "failure"
    assert "Started Sync" in live.fix()


def test_a_workflow_that_was_not_pushed_is_found(live):
    live.stage.repository.commit({".github/workflows/publish.yml": None})
    assert "Commit and push it" in live.doctor(status=1)


def test_a_board_works_without_its_schedule(live):
    live.settings["states"]["Schedule"] = "disabled_inactivity"
    assert "switched Schedule off" in live.doctor()
    live.fix()
    assert live.doctor() == IN_ORDER
    (live.root / ".github/workflows/schedule.yml").unlink()
    live.stage.repository.commit({".github/workflows/schedule.yml": None})
    assert "sealboard upgrade" in live.doctor()


def test_an_interaction_limit_and_an_archive_are_found(live):
    limit = {"limit": "contributors_only", "origin": "repository"}
    live.settings["interaction_limit"] = limit | {"expires_at": "2031-04-01T00:00:00Z"}
    live.settings["repository"] = {"archived": True}
    output = live.doctor(status=1)
    assert "interaction limit" in output and "is archived" in output


def test_what_a_person_chose_is_told_of_and_left(live):
    live.settings["states"]["Sync"] = "disabled_manually"
    live.settings["/permissions/workflow"]["default_workflow_permissions"] = "write"
    live.settings["pages"]["html_url"] = "https://board.example.org/"
    output = live.fix()
    assert "gh workflow enable Sync" in output and "set it to read" in output
    assert "Set `url: https://board.example.org/`" in output
    assert live.stage.writes() == []


def test_our_ruleset_is_switched_on_again(live):
    for ruleset in live.settings["rulesets"].values():
        ruleset["enforcement"] = "disabled"
    live.fix()
    assert [r["enforcement"] for r in live.settings["rulesets"].values()] == ["active", "active"]


def test_rules_that_stop_the_bot_are_found(live):
    flags = ["dismiss_stale_reviews_on_push", "require_code_owner_review"]
    flags += ["require_last_push_approval", "required_review_thread_resolution"]
    terms = dict.fromkeys(flags, False)
    live.add_rule("~DEFAULT_BRANCH", "pull_request", required_approving_review_count=0, **terms)
    assert live.doctor() == IN_ORDER
    live.add_rule("~ALL", "pull_request", required_approving_review_count=1, **terms)
    output = live.fix(status=1)
    assert "keeps the bot from pushing to results" in output
    assert "cannot merge into main, which requires a review" in output


def test_classic_protection_counts_and_can_stop_the_bot_too(new):
    checks = {"contexts": ["sealboard", "tests"], "checks": [], "strict": True}
    new.settings["protection"] = {
        "main": {"required_status_checks": checks},
        "results": {"url": ""},
    }
    output = new.fix(status=1)
    assert new.settings["rulesets"] == {}
    assert "requires branches to be up to date" in output
    assert "also wait for the checks tests" in output


def test_the_form_needs_the_bot_to_open_pull_requests(live):
    live.settings["/permissions/workflow"]["can_approve_pull_request_reviews"] = False
    assert "the form's runs" in live.fix()
    assert live.settings["/permissions/workflow"]["can_approve_pull_request_reviews"]


def test_a_judged_benchmark_lets_the_bot_open_pull_requests(live):
    (queries := live.stage.folder / "queries.tsv").write_text("q1\tWhich fruit?\n", "utf-8")
    task = "--task", "ranking", "--public", f"queries={queries}"
    sealboard("benchmark", "add", "search", *task, cwd=live.root)
    live.settings["/permissions/workflow"]["can_approve_pull_request_reviews"] = False
    assert "judged references" in live.fix()
    assert live.settings["/permissions/workflow"]["can_approve_pull_request_reviews"]


def test_it_says_why_a_repository_cannot_be_checked(new):
    assert "only an admin" in new.doctor("--fix", user=new.stage.ada, status=1)
    assert "gh repo create" in new.fix("--repo", "example/absent", status=1)
    new.stage.github.repository("example/empty")
    assert "gh repo create" in new.fix("--repo", "example/empty", status=1)
    new.stage.github.repository("example/code").commit({"README.md": "-"})
    assert "holds no board" in new.fix("--repo", "example/code", status=1)
    assert new.stage.writes() == []
