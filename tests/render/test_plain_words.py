"""What somebody who has never heard of sealboard reads on the pages."""

import re

from tests.render.visiting import parse, text

PUZZLES = re.compile(r"Leading on|\b(\d+)–\1\b|[Cc]ontrastive run|[↑↓]|\b0 (of \d+ )?attempts")


def test_no_page_has_words_or_signs_that_puzzle(site):
    kinds = "index.html", "*/index.html", "teams/*/index.html", "prices/**/index.html"
    pages = {page for kind in (*kinds, "quiz/runs/*/*/index.html") for page in site.glob(kind)}
    assert len(pages) > 25
    assert {page: found[0] for page in pages if (found := PUZZLES.search(text(page)))} == {}
    assert "RMSE lower is better" in text(site / "prices/index.html")


def test_digests_and_salts_are_folded_away(site):
    for path in ("retired/about", "quiz/runs/red/large"):
        body = parse(site / path / "index.html").find("body")
        assert re.search(r"\b[0-9a-f]{64}\b", " ".join(body.itertext()))
        for details in body.findall(".//details"):
            assert details.get("open") is None or details.get("class") != "checks"
            details.clear()
        assert not re.search(r"\b[0-9a-f]{64}\b", " ".join(body.itertext()))
