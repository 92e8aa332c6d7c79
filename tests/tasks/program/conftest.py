import pytest

from tests.tasks.program.support import need_sandbox


@pytest.fixture
def sandboxed():
    need_sandbox()


@pytest.fixture
def no_sandbox(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "no-programs"))
