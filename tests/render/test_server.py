import shutil
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from sealboard.errors import SealboardError
from sealboard.render.server import Preview
from tests.render.showcase import write


def get(address, path, **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=30)
    try:
        connection.request("GET", path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode(), reply.headers
    finally:
        connection.close()


@pytest.fixture
def preview(quiz):
    with Preview(quiz.root, 0) as running:
        running.build()
        yield running


@pytest.mark.slow
def test_it_rebuilds_on_a_change_and_keeps_the_last_good_site(quiz):
    command = [sys.executable, "-m", "sealboard", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=quiz.root, **pipes) as server:

        def change(name, content, until):
            write(quiz.outside / "draft", content)
            (quiz.root / name).parent.mkdir(exist_ok=True)
            (quiz.outside / "draft").replace(quiz.root / name)
            assert any(until in line for line in server.stdout)

        try:
            address = server.stdout.readline().split()[1]
            assert address.startswith("http://127.0.0.1:")
            change("site/index.md", "Fresh news", "Rebuilt")
            assert "Fresh news" in get(address, "/")[1]
            change("site/templates/home.html", "{% if %}", "the last site stays up")
            assert "Fresh news" in get(address, "/")[1]
            change("site/templates/home.html", "Mended", "Rebuilt")
            assert get(address, "/")[1] == "Mended"
        finally:
            server.terminate()
    assert not (quiz.root / "_site").exists()


def test_a_typo_in_a_benchmark_shows_in_the_last_good_pages_until_it_is_mended(quiz, preview):
    good, path = get(preview.address, "/")[1], quiz.root / "benchmarks/other/benchmark.yml"
    shutil.copytree(quiz.root / "benchmarks/quiz", path.parent)
    write(path, "task: <nonsense>")
    with pytest.raises(SealboardError):
        preview.build()
    page = get(preview.address, "/")[1]
    assert "The build failed" in page and "benchmarks/other/benchmark.yml" in page
    assert "<nonsense>" not in page and page.replace(preview.banner.decode(), "") == good

    with Preview(quiz.root, 0) as fresh:  # It has no last site, so it shows what it can.
        fresh.build()
        assert "Left out: benchmarks/other." in get(fresh.address, "/quiz/")[1]
    shutil.rmtree(path.parent)
    preview.build()
    assert get(preview.address, "/")[1] == good


def test_it_serves_the_site_and_nothing_else(preview):
    address = preview.address
    assert not preview.outdated
    assert get(address, "/assets/site.css?v=1")[2]["Content-Type"] == "text/css; charset=utf-8"
    assert get(address, "/quiz?q=a")[2]["Location"] == "/quiz/?q=a"
    for path in ("/../site/keys.yml", "/%2e%2e/README.md", "/site/board.yml"):
        status, body, _ = get(address, path)
        assert status == 404 and "No such page" in body
    assert get(address, "/", Host="example.org")[0] == 403


def test_a_taken_port_is_explained(quiz, preview):
    assert "--port" in quiz.run("serve", "--port", urlsplit(preview.address).port, status=1).stderr
