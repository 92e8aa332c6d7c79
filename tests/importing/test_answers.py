import gzip
import io
import json
import tarfile

import pytest

from sealboard.importing.answers import Answers
from tests.importing.bundles import answers, zipped

TRUTH = answers("spring", count=40)
ROWS = TRUTH.splitlines()
LABELS = "0\n1\n1\n0\n2\n1\n0\n0\n"


def tarred(name, text):
    buffer, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(text)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


COPIES = {
    "the same": TRUTH,
    "from Excel": TRUTH.replace(",", ";").replace("\n", "\r\n").encode("utf-16"),
    "with other rows": "id,label\n" + answers("winter") + TRUTH,
    "shuffled": "\n".join(reversed(ROWS)),
    "a part": "\n".join(ROWS[5:20]),
    "in a notebook": json.dumps({"outputs": [TRUTH]}),
    "as JSON": json.dumps(dict(row.split(",") for row in ROWS)),
    "labels in code": "truth = [0, 1, 1, 0, 2, 1, 0, 0]",
    "labels as floats": LABELS.replace("\n", ".00\n"),
    "hidden in a zip in a zip": zipped({"a.zip": zipped({".old/b.gz": gzip.compress(b"7")})}),
    "in a tar": tarred("data/truth.csv", TRUTH),
    "hidden in a tar": tarred(".truth.csv", TRUTH),
    "a damaged zip": zipped({"a.txt": "text"})[:-30],
    "a 7z": b"7z\xbc\xaf\x27\x1c",
}
OTHERS = {
    "empty": "",
    "other answers": answers("winter", count=40),
    "a constant guess": "".join(f"spring{number},zqxanswer0\n" for number in range(40)),
    "the ids": "".join(f"spring{number}\n" for number in range(40)),
    "other labels": LABELS.replace("2", "1"),
    "prose with a short answer in it": "There are 7 birds.",
    "a zip": zipped({"a.txt": "text", "__init__.py": ""}),
}


@pytest.mark.parametrize("name", COPIES | OTHERS)
def test_a_reference_is_found_in_the_forms_that_people_copy_it_in(name):
    references = Answers([gzip.compress(TRUTH.encode()), LABELS.encode(), b"7\n", b""])
    data = (COPIES | OTHERS)[name]
    assert references.may_be_in(data.encode() if isinstance(data, str) else data) == (
        name in COPIES
    )
