import sys

import pytest

from sealboard.render.build import Site
from sealboard.render.latex import latex
from tests.render.showcase import add_run, edit


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("α-Lab", r"{\ensuremath{\alpha}}-Lab"),
        ("Nguyễn", r"Nguy{\ensuremath{\tilde{\mbox{\^{e}}}}}n"),
        ("Nguye\u0302\u0303n", r"Nguy{\ensuremath{\tilde{\mbox{\^{e}}}}}n"),
        ("Tromsø, Martí, Việt", r"Troms{\o}, Mart{\'{\i}}, Vi{\d{\^{e}}}t"),
        ("Иванов 清华", "Ivanov QingHua"),
        ("R² ％", r"R$^2$ \%"),
    ],
)
def test_a_name_is_written_with_what_the_default_fonts_have(text, written):
    assert latex(text) == written


def test_no_character_leaves_anything_but_ascii_with_balanced_braces():
    written = latex("".join(map(chr, [*range(0x3100), *range(0xFB00, 0x10000), sys.maxunicode])))
    assert written.isascii() and written.isprintable()
    assert written.count("{") == written.count("}")


@pytest.mark.slow
def test_many_runs_and_metrics_make_several_tables_that_are_scaled_to_the_line(quiz):
    def rows(shift):
        return "id,label\n" + "".join(f"r{n},{n + shift * (n % 3)}\n" for n in range(36))

    reference = f"open:reference={quiz.file('truth.csv', rows(0))}"
    quiz.run("benchmark", "add", "wide", "--task", "regression", "--ref", reference)
    metrics = [
        "rmse",
        "mae",
        "r2",
        "sklearn.median_absolute_error",
        "spearman",
        "sklearn.max_error",
    ]
    quiz.configure({"metrics": metrics, "intervals": False}, "wide")
    edit(quiz.root / "submissions/red/team.yml", title="The Example University of [Far] Away")
    for number in range(20):
        add_run(quiz, "wide", "red", f"run-{number}", rows(number))
    quiz.score()
    source = dict(Site(quiz.board).files())["api/v1/wide/open.tex"].decode()
    tables = source.split(r"\noindent\resizebox{\ifdim\width>\linewidth")[1:]
    assert [table.count(" & run-") for table in tables] == [18, 2, 18, 2]
    assert [table.count("arrow") for table in tables] == [4, 4, 2, 2]
    assert r"The Example University\\{}of [Far] Away" in source
