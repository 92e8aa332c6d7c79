import base64

import pytest

from sealboard.errors import Report
from sealboard.importing.answers import Answers
from sealboard.importing.bundle import Bundle
from sealboard.importing.pages import Pages
from sealboard.render.markup import markdown
from tests.importing.bundles import PNG


def convert(text, name="pages/a.html", **files):
    data = text.encode() if isinstance(text, str) else text
    report = Report()
    pages = Pages(Bundle({name: data, **files}), Answers([b"a1,robin\na2,wren\n"]), report)
    return pages.convert(name, "Data", level=2, image_folder="img"), pages.images, report.warnings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_html_becomes_markdown_below_its_title(encoding):
    page = """<html><head><title>Old</title><style>p {}</style></head><body><h1>Data</h1>
        <h3>Café</h3><p>See <a href="https://example.org/a (1)">this</a>.</p>
        <table><tr><td>a</td><td>b</td></tr><tr><td>1</td><td>2</td></tr></table></body></html>"""
    assert convert(page.encode(encoding))[0] == (
        "## Data\n\n### Café\n\nSee [this](https://example.org/a%20%281%29).\n\n"
        "| a | b |\n| --- | --- |\n| 1 | 2 |\n"
    )


@pytest.mark.parametrize("name", ["a.html", "a.md"])
def test_no_script_survives_and_text_stays_text(name):
    page = (
        '<p onclick="run()">Use &lt;b&gt; and [x](y)</p><script>run()</script>'
        '<a href="javascript:run()">Go</a><iframe src="https://example.org/run"></iframe>'
        '<img src="x.svg" onerror="run()"><!-- run() -->'
    )
    text, images, left_out = convert(page, name, **{"x.svg": b"<svg><script/></svg>"})
    assert markdown(text) == "<h2>Data</h2>\n<p>Use &lt;b&gt; and [x](y)</p>\n<p>Go</p>\n"
    assert not images and len(left_out) == 3


def test_markdown_keeps_its_code_and_gets_its_images_as_files():
    inline = base64.b64encode(PNG).decode()
    page = f"```\n<a_b>\n```\n\n![A](../my%20bird.png) <img src='data:image/png;base64,{inline}'>"
    text, images, _ = convert(page, "pages/a.md", **{"my bird.png": PNG})
    ((name, data),) = images.items()
    assert data == PNG
    assert text == f"## Data\n\n```\n<a_b>\n```\n\n![A](img/{name}) ![](img/{name})\n"


def test_a_page_with_a_table_of_the_answers_is_left_out_with_its_images():
    rows = "<tr><td>a1</td><td>robin</td></tr><tr><td>a2</td><td>wren</td></tr>"
    page = f"<img src='b.png'><table>{rows}</table>"
    text, images, (problem,) = convert(page, **{"b.png": PNG})
    assert (text, images, problem.examples) == ("", {}, ("pages/a.html",))
