import pytest

from sealboard.board import storage
from sealboard.errors import SealboardError


@pytest.fixture(autouse=True)
def small_limit(monkeypatch):
    assert storage.LARGEST_FILE == 104_857_600
    monkeypatch.setattr(storage, "LARGEST_FILE", 4)


@pytest.mark.parametrize(
    "write",
    [storage.write_file, lambda path, data: storage.write_folder(path.parent, {path.name: data})],
)
def test_a_file_that_github_would_refuse_leaves_the_old_one(write, tmp_path):
    path = tmp_path / "folder/file"
    write(path, b"1234")
    with pytest.raises(SealboardError) as raised:
        write(path, b"12345")
    assert [(p.code, p.file) for p in raised.value.problems] == [("file-too-large", str(path))]
    assert [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()] == [b"1234"]


def test_a_file_that_is_not_for_git_may_have_any_size(tmp_path):
    storage.write_file(tmp_path / "file", b"12345", any_size=True)
    assert (tmp_path / "file").read_bytes() == b"12345"
