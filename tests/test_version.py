"""Different code has a different version. `.ci/install-check` tries that with pip."""

import runpy
import shutil
from pathlib import Path

from packaging.version import Version

import sealboard as package
from tests.support import sealboard

PACKAGE = Path(package.__file__).parent


def version_in(folder):
    return runpy.run_path(str(folder / "_version.py"))["version"]()


def test_the_version_is_in_normal_form_and_above_the_first_release():
    version = Version(package.__version__)
    assert str(version) == package.__version__ and version > Version("0.1.0")
    assert sealboard("--version").stdout == f"sealboard, version {version}\n"


def test_a_copy_has_the_same_version_until_a_file_is_edited_added_or_renamed(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    errors, template = copy / "errors.py", copy / "github/workflows/templates/sync.yml.j2"
    errors.write_bytes(errors.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    (copy / ".DS_Store").touch()
    (copy / "__pycache__").mkdir()
    (copy / "__pycache__/errors.pyc").touch()
    seen = [version_in(copy)]
    assert seen == [package.__version__]
    for change in (
        lambda: template.write_bytes(template.read_bytes() + b"#"),
        (copy / "new.py").touch,
        lambda: errors.rename(copy / "errors2.py"),
    ):
        change()
        seen.append(version_in(copy))
    assert len(set(seen)) == 4
