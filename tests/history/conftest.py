from tests.browser import browser
from tests.suites.conftest import _parts, entered, exam, parts

__all__ = ["_parts", "browser", "entered", "exam", "parts"]
