import errno
import http.client
import json
import re
import signal
import subprocess
import sys
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest

from sealboard.errors import Report
from sealboard.judging.client.page_data import load_page_data
from sealboard.judging.client.server import serving

VIDEO = bytes(range(256)) * 12_000


def ask(address, path="", method="GET", body=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=30)
    target = path if path.startswith("/") else parts.path + path
    connection.request(method, target, body and json.dumps(body), headers)
    reply = connection.getresponse()
    reply.data = reply.read()
    connection.close()
    return reply


@pytest.fixture
def address(demo):
    media = demo.folder / "media"
    media.mkdir()
    for name in ("morning-news.mp4", "private.mp4", "../outside.mp4"):
        (media / name).write_bytes(VIDEO)
    with serving(load_page_data(demo.workspace("organiser"), media, Report())) as address:
        yield address


def test_nothing_is_served_without_the_token_or_to_another_host(address):
    assert address.startswith("http://127.0.0.1:")
    token = urlsplit(address).path
    for path in ("", "data", "pages/app.js", "video?id=morning-news"):
        assert ask(address, path).status == 200
        assert ask(address, path, Host="localhost:8000").status == 200
        assert ask(address, path, Host="example.org").status == 400
        assert ask(address, path, Host="127.0.0.1.example.org").status == 400
        for start in ("/", f"{token[:-2]}/", "/%C3%A9/"):
            reply = ask(address, start + path)
            assert reply.status == 403 and token.encode() not in reply.data
    assert ask(address).headers["Referrer-Policy"] == "no-referrer"


def test_only_bound_videos_and_the_pages_are_served(address, demo):
    names = ("private", "../outside", "evening-news", str(demo.folder / "outside.mp4"))
    paths = [f"{route}?id={name}" for route in ("video", "rate") for name in names]
    paths += ["pages/../server.py", "pages/..%2Fserver.py", "pages/"]
    assert {ask(address, path).status for path in paths} == {404}
    (demo.folder / "media/morning-news.mp4").unlink()
    (demo.folder / "media/morning-news.mp4").symlink_to(demo.folder / "outside.mp4")
    assert ask(address, "video?id=morning-news").status == 404


def test_videos_are_served_in_ranges(address):
    pieces = {"10-19": slice(10, 20), "-5": slice(-5, None), "3000000-": slice(3_000_000, None)}
    for wanted, piece in (pieces | {"0-": slice(2 << 20)}).items():
        reply = ask(address, "video?id=morning-news", Range=f"bytes={wanted}")
        assert (reply.status, reply.data) == (206, VIDEO[piece])
        assert reply.headers["Content-Range"].endswith(f"/{len(VIDEO)}")
    assert ask(address, "video?id=morning-news", Range="bytes=9000000-").status == 416


def test_only_a_fitting_answer_to_an_own_item_is_saved(address, demo, monkeypatch):
    path = f"answers/{demo.workspace('organiser').packet.items[0].assignment.ticket}"
    good = {"answer": {"name": None}, "seconds": 1}
    assert ask(address, "answers/0123", "PUT", good).status == 404
    for bad in ({"answer": {"name": "A B"}, "seconds": 1}, {"answer": {}}, [1]):
        assert ask(address, path, "PUT", bad).status == 400
    assert demo.workspace("organiser").left == 5
    assert ask(address, path, "PUT", good).status == 200 and demo.workspace("organiser").left == 4
    stale = ask(address, path, "PUT", good)
    assert stale.status == 409
    good["replaces"] = json.loads(stale.data)["replies"][path.removeprefix("answers/")]["at"]
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
    assert json.loads(ask(address, path, "PUT", good).data) == {"error": "No space left"}


def start(*arguments, cwd):
    command = [sys.executable, "-m", "sealboard", "judge", *map(str, arguments)]
    return subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, text=True)


def next_address(process):
    return next(found[0] for line in process.stdout if (found := re.search("http://.*", line)))


@pytest.mark.slow
def test_killing_the_command_loses_no_answer(search):
    flags = "--key-file", search.outside / "red.key", "--media", search.media(), "--local"
    with start("search", *flags, cwd=search.root) as process:
        try:
            address = next_address(process)
            ticket = json.loads(ask(address, "data").data)["items"][0]["ticket"]
            ask(address, f"answers/{ticket}", "PUT", {"answer": {"grade": "2"}, "seconds": 1})
            assert b"Wrote 1 judgment" in ask(address, "send", "POST").data
        finally:
            process.kill()
    assert [each.answer for each in search.workspace("red").log.replies.values()] == [
        {"grade": "2"}
    ]


@pytest.mark.slow
def test_one_command_starts_the_demo_of_both_pages(tmp_path, videos):
    with start("--demo", cwd=tmp_path) as process:
        try:
            pages = [json.loads(ask(next_address(process), "data").data) for _ in range(2)]
            process.send_signal(signal.SIGINT)
            assert "example-two/judge" in process.stdout.read() and process.wait() == 0
        finally:
            process.kill()
    assert [page_data["items"][0]["queue"] for page_data in pages] == ["evidence", "label"]
    assert all("thrown away" in page_data["keeping"] for page_data in pages)
    assert list(tmp_path.iterdir()) == []


def test_without_the_extra_the_command_says_what_to_install(search, monkeypatch):
    monkeypatch.delitem(sys.modules, "sealboard.judging.client.server")
    monkeypatch.setitem(sys.modules, "flask", None)
    assert "sealboard[judge]" in search.judge("red", "--media", search.media(), status=1).stderr
