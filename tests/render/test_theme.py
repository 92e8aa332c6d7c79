import shutil

import pytest

from sealboard.render.build import Site
from tests.render.showcase import write
from tests.render.visiting import files


def test_a_template_can_extend_the_one_that_it_shadows_and_the_rest_is_unchanged(shown, tmp_path):
    root = shutil.copytree(shown.root, tmp_path / "board")
    block = "{% block footer %}{{ super() }}<p>Thanks!</p>{% endblock %}"
    write(root / "site/templates/base.html", '{% extends "default/base.html" %}' + block)
    made = dict(Site(type(shown.board)(root)).files())
    assert b"Thanks!" in made["quiz/runs/red/large/index.html"]
    plain = {name: data.replace(b"<p>Thanks!</p>", b"") for name, data in made.items()}
    assert [name for name, data in files(root / "_site").items() if plain[name] != data] == [
        "build.json"
    ]


@pytest.mark.parametrize(
    ("template", "told"),
    [
        ("\n{% if %}", "home.html, line 2"),
        ("{{ site.nothing }}", "home.html, line 1"),
        ('{% extends "home.html" %}', "default/"),
        ("{{ site.benchmarks[0].benchmark.root.joinpath('README.md').read_text() }}", "unsafe"),
        ("{{ site.benchmarks[0].benchmark.record(disqualified={}) }}", "unsafe"),
        ("{{ paths.re.enum.sys.argv }}", "unsafe"),
        ("{{ site.__class__.__mro__ }}", "unsafe"),
    ],
)
def test_a_bad_template_is_named_and_reaches_no_file(quiz, template, told):
    write(quiz.root / "site/templates/home.html", template)
    before = quiz.files()
    assert told in quiz.run("build", status=1).stderr
    assert quiz.files() == before
