import pytest

from sealboard.judging.demo import Demo, write_videos
from tests.browser import browser  # noqa: F401
from tests.judging.campaigns import Search
from tests.support import program


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees another's answers, or the developer's SSH keys."""
    for name in ("SEALBOARD_HOME", "HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture
def search(tmp_path):
    """Three queries with three pooled documents each, dealt to the judges of three teams."""
    box = Search.make(tmp_path)
    box.pool()
    return box


@pytest.fixture
def demo(tmp_path):
    return Demo.create(tmp_path)


@pytest.fixture(scope="session")
def videos(tmp_path_factory):
    program("ffmpeg")
    folder = tmp_path_factory.mktemp("videos")
    write_videos(folder)
    return folder
