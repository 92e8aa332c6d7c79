import gzip
import shlex
import subprocess

import pytest

from sealboard.errors import Report, SealboardError
from sealboard.judging.client.media import Videos, read_texts
from tests.support import program


def test_videos_are_found_at_any_depth_but_never_outside_the_folder(tmp_path):
    media = tmp_path / "media"
    for name in ("a.avi", "deep/er/a.MP4", "dw/b.1.webm", "b.1.webm", "c.txt", "../outside.mp4"):
        (media / name).parent.mkdir(parents=True, exist_ok=True)
        (media / name).touch()
    (media / "link.mp4").symlink_to(tmp_path / "outside.mp4")
    (media / "up").symlink_to(tmp_path)
    ids = ["a", "DW/b.1", "c", "link", "outside", "../outside", "up/outside"]
    videos, report = Videos.find(media, ids), Report()
    assert videos.files == {"a": media / "deep/er/a.MP4", "DW/b.1": media / "dw/b.1.webm"}
    videos.check(ids, report, probe=False)
    assert [problem.what[:25] for problem in report.warnings] == ["5 of 7 videos are missing"]


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("it's old.avi", "-c:v mpeg4", "it is a .avi file"),
        ("v.mp4", "-c:v mpeg4", "its video is mpeg4"),
        ("v.mov", "-c:v libx264 -pix_fmt yuv444p", "its pixels are yuv444p"),
    ],
)
@pytest.mark.slow
def test_the_ffmpeg_line_for_a_video_that_will_not_play_mends_it(tmp_path, name, options, cause):
    ffmpeg, video = program("ffmpeg"), name.rpartition(".")[0]
    source = "-v error -f lavfi -i testsrc=size=32x32:rate=5:duration=0.4"
    subprocess.run([ffmpeg, *source.split(), *options.split(), tmp_path / name], check=True)
    before, after = Report(), Report()
    Videos.find(tmp_path, [video]).check([video], before, probe=True)
    (problem,) = before.warnings
    assert problem.what.endswith(cause)
    subprocess.run(
        shlex.split(problem.remedy.removeprefix("Convert it: ")), check=True, capture_output=True
    )
    videos = Videos.find(tmp_path, [video])
    videos.check([video], after, probe=True)
    assert after.warnings == [] and videos.rate(video) == 5


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("documents.tsv", "\ufeff007\tThé\tet café\r\n7\tOther\r\n".encode()),
        ("documents.txt", "007 Thé\tet café\n".encode("utf-16")),
        ("in/documents.tsv.gz", gzip.compress("007\tThé\tet café".encode())),
        ("documents.jsonl", '{"_id": "007", "title": "Thé", "text": "et café"}\n\n'.encode()),
        ("documents/007.txt", "Thé\n\net café".encode()),
    ],
)
def test_texts_are_read_as_collections_are_published(tmp_path, name, data):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(data)
    report = Report()
    assert read_texts(tmp_path, ["documents"], ["007", "../x"], report) == {"007": "Thé\n\net café"}
    assert report.warnings[0].examples == ("../x",)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("d.jsonl", b'{"id": 1}\n[]', "line 2: this is not a record"),
        ("d.tsv.gz", b"1\tx", "damaged"),
    ],
)
def test_a_broken_collection_is_named(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(SealboardError, match=message):
        read_texts(tmp_path, ["d"], ["1"], Report())


def test_an_id_with_spaces_ends_at_the_tab(tmp_path):
    (tmp_path / "d.tsv").write_text("Rye bread\tA loaf\n", "utf-8")
    assert read_texts(tmp_path, ["d"], ["Rye", "Rye bread"], Report()) == {"Rye bread": "A loaf"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "queries.txt",
            "\r\n<top>\r\n<head> Tipster\n<num> Number: 051\n<title> Topic: Tides & moon\n\n"
            "<desc> Description:\nWhy are\nthere tides?\n<narr> Narrative:\nAny < 2 m.\n</top>",
        ),
        (
            "topics.trec",
            "<top><num>50</num><title>Other</title></top><top><num>51</num><title>Tides & moon"
            "</title><desc>Why are there tides?</desc><narr>Any < 2 m.</narr></top>",
        ),
        (
            "topics.xml",
            '<?xml version="1.0"?>\n<topics task="x">\n<topic number="51"><query>Tides &amp; moon'
            "</query><question>Why are there tides?</question>"
            "<narrative>Any &lt; 2 m.</narrative></topic></topics>",
        ),
    ],
)
def test_trec_topics_give_title_description_and_narrative(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    assert read_texts(tmp_path, ["queries"], ["51"], Report()) == {
        "51": "Tides & moon\n\nDescription: Why are there tides?\n\nNarrative: Any < 2 m."
    }
