import json


def published(box, split="live", slug="quiz"):
    """Build the site, and return a split's JSON."""
    box.run("build")
    return json.loads((box.root / f"_site/api/v1/{slug}/{split}.json").read_bytes())


def page(box, path):
    return (box.root / "_site" / path).read_text("utf-8")
