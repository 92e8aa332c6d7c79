import pytest

from tests.boards import answers
from tests.browser import browser  # noqa: F401


@pytest.fixture
def scored(quiz):
    quiz.submit("red", "a", answers(live=36, final=7))
    quiz.submit("blue", "b", answers(live=20, final=13))
    quiz.score()
    return quiz
