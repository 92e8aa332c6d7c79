import json

from sealboard.github.bot.state import BotState

TIME = "2031-03-10T09:00:00Z"
PULL = {
    "format": 1,
    "head": "abc",
    "arrived": TIME,
    "watched": ["site/keys.yml"],
    "basis": "b",
    "wake": TIME,
    "comment": 7,
    "said": "s",
    "status": "pending",
    "asks": "a",
    "asked": TIME,
    "admitted": TIME,
    "approved": "p",
    "unheeded": True,
    "unmerged": "u",
    "stops": 1,
}
RECEIPT = {"format": 1, "pull_request": 3, "commit": "abc", "time": TIME, "attempt": None}
SYNC = {
    "format": 1,
    "main": "def",
    "main_read": TIME,
    "untold": [3],
    "comments_read": TIME,
    "last_command": 9,
    "accounts": [1],
    "working": True,
    "checking": 3,
    "published": "d",
    "owed": [{"benchmark": "quiz", "team": "red", "run": "a", "account": 1, "receipt": RECEIPT}],
}


def test_notes_of_the_first_release_are_read_and_written_with_the_same_keys(tmp_path):
    files = {tmp_path / "_bot/pulls/3.json": PULL, tmp_path / "_bot/sync.json": SYNC}
    for path, notes in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(notes), "utf-8")
    state = BotState(tmp_path)
    assert (state.pull(3).crashes, state.sync.uncommented) == (1, [3])
    state.save()
    for path, notes in files.items():
        assert _kept(json.loads(path.read_bytes()), notes) == notes


def _kept(saved, old):
    """Return what is saved under the keys that the old notes had, at any depth."""
    if isinstance(old, dict):
        return {key: _kept(saved[key], value) for key, value in old.items()}
    if isinstance(old, list):
        return [_kept(*pair) for pair in zip(saved, old, strict=True)]
    return saved
