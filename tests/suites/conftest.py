import shutil

import pytest

from tests.suites.support import Exam


@pytest.fixture(scope="session")
def _parts(tmp_path_factory):
    return Exam.unjoined(tmp_path_factory.mktemp("parts")).root.parent


@pytest.fixture
def parts(_parts, tmp_path):
    """The three benchmarks, before they are a suite."""
    shutil.copytree(_parts, tmp_path / "exam")
    return Exam(tmp_path / "exam/board", tmp_path / "exam/outside")


@pytest.fixture
def exam(parts):
    """The suite, in which maths counts double."""
    parts.join()
    return parts


@pytest.fixture
def entered(exam):
    """The suite with two complete entries and one that lacks maths, all scored."""
    exam.enter("red", "one", art=(40, 20), law=(20, 5), maths=(30, 10))
    exam.enter("blue", "one", art=(10, 10), law=(24, 20), maths=(20, 20))
    exam.enter("blue", "half", art=(30, 3), law=(40, 3))
    exam.score()
    return exam
