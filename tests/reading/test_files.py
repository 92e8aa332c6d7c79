import gzip
import io
import os
import pickle
import stat
import tarfile
import zipfile

import numpy as np
import pytest

from sealboard.errors import Report
from sealboard.reading import archives
from sealboard.reading.archives import read_zip
from sealboard.reading.arrays import read_npy
from sealboard.reading.documents import read_json
from sealboard.reading.files import load, load_one, only, unpack
from sealboard.reading.kinds import kind_of
from sealboard.reading.source import Limits, Source, once_per_file
from sealboard.reading.text import decode, note_encodings
from tests.reading.saving import PACKINGS, refusal, tarred, wrapped, zipped

FILES = {"a.label": b"1\n", "more/a.evidence": b"2\n"}
SMALL = Limits(run_bytes=1 << 16, members=3)


def contents(files):
    return {file.name: file.data for file in files}


def npy(array, **keywords):
    stream = io.BytesIO()
    np.save(stream, array, **keywords)
    return stream.getvalue()


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_loses_its_wrapping_folder_and_litter(pack):
    assert contents(unpack("misnamed.txt", pack(wrapped(FILES)))) == FILES


def test_a_folder_reads_as_its_archive_does(tmp_path):
    for name, data in wrapped(FILES).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(data))
    assert contents(load(tmp_path)) == FILES


def test_compression_is_told_by_content():
    assert contents(unpack("run.txt.gz", b"plain")) == {"run.txt": b"plain"}
    assert contents(unpack("run.txt", gzip.compress(b"packed"))) == {"run.txt": b"packed"}
    assert contents(unpack("run", b"BZh9 is an id")) == {"run": b"BZh9 is an id"}


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")  # noqa: PTH112
def test_a_pipe_is_read_once(tmp_path):
    out, into = os.pipe()
    os.write(into, b"piped")
    os.close(into)
    assert load_one(tmp_path / f"/dev/fd/{out}").data == b"piped"
    os.close(out)


def test_a_missing_or_empty_path_is_named(tmp_path):
    assert "none: no such file or folder" in refusal(load, tmp_path / "none")
    assert "the folder or archive is empty" in refusal(load, tmp_path)


def test_several_data_files_are_not_guessed_between():
    files = unpack("run.zip", zipped({"a.csv": b"1", "b.csv": b"2", "README.txt": b"3"}))
    assert "expected one data file, found 2 ('a.csv', 'b.csv')" in refusal(only, files)


@pytest.mark.parametrize("form", PACKINGS)
def test_a_cut_off_archive_is_named(form):
    packed = PACKINGS[form](np.random.default_rng(0).bytes(3000).hex().encode())
    assert "cut off or damaged" in refusal(unpack, "run", packed[: len(packed) // 2])


def test_a_tar_that_ends_between_members_or_fails_its_checksum_is_refused():
    assert "cut off" in refusal(unpack, "run", tarred({"a": b"1", "b": b"2"}, "w")[:1024])
    assert "damaged" in refusal(unpack, "run", tarred(FILES)[:-8] + bytes(8))


@pytest.mark.parametrize("form", PACKINGS)
def test_a_bomb_is_refused_at_the_limit(form):
    bomb = PACKINGS[form](b"0\n" * (1 << 16))
    assert "the limit is 64 KiB, unpacked" in refusal(unpack, "run", bomb, SMALL)


def test_members_share_the_limit():
    half = gzip.compress(b"0\n" * 20_000)
    assert "the limit is 64 KiB" in refusal(unpack, "run", zipped({"a": half, "b": half}), SMALL)


def test_a_long_stream_is_measured_before_it_is_kept(monkeypatch):
    monkeypatch.setattr(archives, "HELD", 100)
    limits, rows = Limits(line_bytes=1000), b"[" + b"0," * 5000
    assert only(unpack("run", gzip.compress(rows), limits)).data == rows
    assert "line or a reply is too long" in refusal(unpack, "run", gzip.compress(rows[1:]), limits)


def test_a_file_or_folder_over_a_limit_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(bytes(SMALL.run_bytes + 1))
    assert "the limit is 64 KiB" in refusal(load, tmp_path / "a", SMALL)
    for name in "abcd":
        (tmp_path / name).write_bytes(b"1")
    assert "the limit is 3 members" in refusal(load, tmp_path, SMALL)


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("members", "message"),
    [
        (dict.fromkeys("abcd", b"1"), "the limit is 3 members"),
        ({"../a": b"1"}, "leaves the archive"),
        ({"a\\..\\..\\b": b"1"}, "leaves the archive"),
        ({"/a": b"1"}, "leaves the archive"),
        ({"C:a": b"1"}, "leaves the archive"),
        ({"a": zipped(FILES)}, "an archive inside an archive"),
        ({"a": tarred(FILES)}, "an archive inside an archive"),
        ({"a": b"1", "A": b"2"}, "the same name"),
        ({"a": b"1", "a/b": b"2"}, "the same name"),
        ({"a" * 300: b"1"}, "path is too long"),
    ],
)
def test_unsafe_members_are_refused(pack, members, message):
    assert message in refusal(unpack, "run", pack(members), SMALL)


def test_links_are_refused(tmp_path):
    in_tar, in_zip = tarfile.TarInfo("a"), zipfile.ZipInfo("a")
    in_tar.type, in_tar.linkname = tarfile.SYMTYPE, "b"
    in_zip.external_attr = stat.S_IFLNK << 16
    assert "is a link" in refusal(unpack, "run", tarred({in_tar: b""}))
    assert "is a link" in refusal(unpack, "run", zipped({in_zip: b"b"}))
    (tmp_path / "a").symlink_to(__file__)
    assert "is a link" in refusal(load, tmp_path)


def test_a_zip_whose_method_cannot_be_bounded_is_refused():
    assert "compression method" in refusal(unpack, "run", zipped(FILES, zipfile.ZIP_BZIP2))


@pytest.mark.parametrize(
    ("name", "safe"),
    [("12:00.txt", "12_00.txt"), ("aux.txt", "_aux.txt"), ("a.", "a_"), ("a\nb", "a_b")],
)
def test_names_are_made_safe_for_every_system_but_never_in_an_exact_zip(name, safe):
    assert only(unpack("run", zipped({f"folder\\{name}": b"1"}))).name == safe
    assert "cannot be kept on every system" in refusal(read_zip, "run", zipped({name: b"1"}))


def test_an_exact_zip_keeps_folders_litter_and_compression():
    members = {"run/a.gz": gzip.compress(b"1"), "run/.hidden": zipped(FILES)}
    assert contents(read_zip("run", zipped(members))) == members
    assert "every system" in refusal(read_zip, "run", zipped({".git/config": b"1"}))


@pytest.mark.parametrize("reader", [decode, read_json, read_npy, kind_of])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html>\n<html><body>404</body></html>", "an HTML page"),
        ("<html>Not found</html>".encode("utf-16"), "an HTML page"),
        (b"age-encryption.org/v1\n", "is sealed"),
        *((pickle.dumps({"a": 1}, protocol), "a Python pickle") for protocol in range(6)),
    ],
)
def test_a_file_of_the_wrong_kind_is_named(reader, data, message):
    assert message in refusal(reader, Source("run", data))


def test_bytes_that_windows_1252_lacks_stay_distinct():
    note_encodings([source := Source("run", "č,ť,Ť".encode("cp1250"))], report := Report())
    assert (decode(source), len(report.warnings)) == ("è,\x9d,\x8d", 1)


def test_windows_text_that_partly_passes_for_utf8_is_read():
    assert decode(Source("run", "«\xa0été\xa0»".encode("cp1252"))) == "«\xa0été\xa0»"


@pytest.mark.parametrize(
    ("data", "warned"),
    [
        ("kočka,š".encode("cp1250"), True),
        ("кошка".encode("cp1251"), True),
        ("猫".encode("shift-jis"), True),
        ("é\né".encode()[:-1], True),
        ("é\n".encode() + "é\n".encode("cp1252"), True),
        *(("x_y,°\n".encode(name), False) for name in ("utf-8", "utf-16", "utf-32", "utf-16-be")),
    ],
)
def test_text_that_is_not_unicode_is_read_as_windows_1252_with_a_warning(data, warned):
    note_encodings([source := Source("run", data)], report := Report())
    assert decode(source) == (data.decode("cp1252", "replace") if warned else "x_y,°\n")
    assert ["Windows-1252" in str(warning) for warning in report.warnings] == [True] * warned


def test_a_torch_file_is_named_as_a_pickle():
    assert "pickle" in refusal(
        unpack, "run.pt", zipped({"run/data.pkl": b".", "run/version": b"3"})
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\xef\xbb\xbf \n", "the file is empty"),
        ("ab".encode("utf-16")[:-1], "cut off or damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0", "this is not text"),
    ],
)
def test_damaged_text_is_named(data, message):
    assert message in refusal(decode, Source("run", data))


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b' {"a": 1}', "json"),
        ("# Mine\n[\n1]".encode("utf-16"), "json"),
        (b'[["a", 1], ["b", 2]]', "json"),
        (b"[1, 2]\n[3, 4]\n", "json"),
        (b"[a],1\n", "table"),
        (b"{6F96-19FF},1\n", "table"),
        (npy([1]), "array"),
    ],
)
def test_the_kind_is_told_by_content(data, kind):
    assert kind_of(Source("run.txt", data)) == kind


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "i2"])
@pytest.mark.parametrize("order", "CF")
def test_an_array_is_a_view_of_its_file(dtype, order):
    source = Source("run", npy(np.array([[1, 2, 3], [4, 5, 6]], dtype, order=order)))
    assert read_npy(source).tolist() == [[1, 2, 3], [4, 5, 6]]
    assert np.shares_memory(read_npy(source), np.frombuffer(source.data, np.uint8))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (npy([1.0])[:-1], "the array is cut off"),
        (npy([1.0])[:40], "header is cut off or damaged"),
        (npy([1.0]) * 2, "more data follows"),
        (npy([1.0]).replace(b"(1,), }" + b" " * 15, b"(1000000000000000,), }"), "limit is 2 GiB"),
        (npy(np.array([{}]), allow_pickle=True), "in a pickle"),
        (npy(["a"]), "does not hold plain numbers"),
        (b"1,2\n", "not a NumPy .npy file"),
    ],
)
def test_a_bad_array_is_named(data, message):
    assert message in refusal(read_npy, Source("run", data))


def test_a_file_is_parsed_once_unless_its_limits_differ():
    read = once_per_file(lambda source: [source.data])
    source = Source("a.json", b"{}")
    assert read(source) is read(source)
    assert read(source) is not read(Source("a.json", b"{}", Limits(depth=2)))
