"""The main flows in a second browser. The other browser tests use Chromium."""

import pytest
from selenium.webdriver import Keys

from tests.browser import firefox

CSS = "css selector"


@pytest.mark.slow
def test_sorting_filtering_and_comparing_work_in_firefox(site):
    with firefox() as driver:

        def find(selector):
            return driver.find_element(CSS, selector)

        def listed():
            find("[data-ready] table:not([aria-busy])")
            return [row.get_attribute("data-run") for row in driver.find_elements(CSS, ".runs tr")]

        driver.set_window_size(1300, 900)
        driver.get((site / "index.html").as_uri())
        paper = find("body").value_of_css_property("background-color")
        find(".theme").click()
        find("h3 a[href^='quiz']").click()
        assert listed()[:3] == ["red/large", "blue/wide", "red/small"]
        assert find("body").value_of_css_property("background-color") != paper

        for _ in range(2):
            find("[data-sort='f.size'] button").click()
        find("[aria-controls=filters]").click()
        find("[name='max.size']").send_keys("100")
        driver.refresh()
        assert listed() == ["red/small", "blue/wide"]
        for run in listed():
            find(f"[data-run='{run}'] input").click()
        find("[type=search]").send_keys("WIDE")
        assert listed() == ["blue/wide"]

        find(".tray a").click()
        assert "blue / wide" in find(".comparison .verdict").text
        assert find(".comparison .focus b").text == "−0.3000"
        find(".chosen input").send_keys("large", Keys.ENTER)
        assert driver.current_url.endswith("runs=red/small,blue/wide,red/large")

        find(".sections a[href*='metrics']").click()
        assert find(".chart circle").size["width"] > 0
        assert driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")
