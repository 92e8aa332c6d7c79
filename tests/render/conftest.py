import pytest

from tests.boards import answers
from tests.browser import browser  # noqa: F401
from tests.render import showcase
from tests.render.visiting import Visitor, serving


@pytest.fixture(scope="session")
def shown(tmp_path_factory):
    """The showcase board, built. Tests must not change it."""
    box = showcase.make(tmp_path_factory.mktemp("showcase"))
    box.run("build")
    return box


@pytest.fixture(scope="session")
def site(shown):
    return shown.root / "_site"


@pytest.fixture
def built(quiz):
    quiz.submit("red", "a", answers(30))
    quiz.submit("blue", "b", answers(20))
    quiz.score()
    quiz.run("build")
    return quiz


@pytest.fixture(scope="module")
def address(site):
    """Where the showcase is served, under a sub-path."""
    with serving(site.parent) as root:
        yield f"{root}{site.name}/"


@pytest.fixture(scope="module")
def visitor(browser, address):  # noqa: F811
    return Visitor(browser, address)


@pytest.fixture
def visit(visitor):
    """Open a page. The test fails if the page logs an error or calls another host."""
    visitor.faults.clear()
    yield visitor.open
    assert visitor.faults == []
