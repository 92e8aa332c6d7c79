import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.boards import Sandbox
from tests.support import ROOT, missing

pytest_plugins = ["tests.exam", "tests.github.fixtures", "tests.seeding"]

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=30,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real benchmark files, which is not part of the repository."""
    folder = Path(os.environ.get("SEALBOARD_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        missing("the real benchmark files: set SEALBOARD_TEST_DATA to their folder")
    return folder.resolve()


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """Keep the developer's keys, tokens and settings out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GITHUB_", "GH_", "SEALBOARD_KEY", "SEALBOARD_TRUST")):
                patch.delenv(name)
        patch.setenv("SEALBOARD_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("GH_CONFIG_DIR", str(tmp_path_factory.mktemp("gh")))
        # The client refuses this address, so no test can reach the real GitHub.
        patch.setenv("GITHUB_API_URL", "none")
        patch.setenv("GITHUB_SERVER_URL", "none")
        patch.setenv("GIT_ALLOW_PROTOCOL", "file:http")
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        for who in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{who}_NAME", "Example")
            patch.setenv(f"GIT_{who}_EMAIL", "test@example.org")
        yield


@pytest.fixture
def quiz(tmp_path):
    """A board with one sealed benchmark and two teams."""
    return Sandbox.quiz(tmp_path)


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of tests' names: archives hold a time, and all workers must agree on names."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """Mark as slow every test that needs a browser, the stand-in or the real data."""
    for item in items:
        if {"browser", "github_server", "data"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
