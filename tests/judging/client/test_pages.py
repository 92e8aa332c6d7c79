"""The pages in a real Chromium, on generated video."""

from contextlib import ExitStack
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from sealboard.errors import Report
from sealboard.judging.client.page_data import load_page_data
from sealboard.judging.client.server import serving
from sealboard.judging.demo import BLUE, GOLD, RED, SLUG, right_answer
from sealboard.judging.demo_videos import COLOURS
from tests.judging.campaigns import DEMO_REFERENCES, references, together
from tests.support import node_file

VIEW = ".view:visible"
STATE_KEYS = {"speaking": "1", "silent": "2", "no-face": "3"}
SHOWN = """() => {
  const view = document.querySelector(".view:not([hidden])"), video = view?.querySelector("video");
  return view && !view.querySelector(".loading")
    && (!video || (video.readyState >= 2 && view.querySelector(".picture").style.length));
}"""


class Seat:
    """A judge's browser. Any error in it, or request to another server, fails the test."""

    def __init__(self, page, servers):
        self.page, self.servers, self.errors, self.address = page, servers, [], ""
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("console", lambda message: self.errors.append(message.text))
        page.on("request", lambda r: r.url.startswith(self.address) or self.errors.append(r.url))

    def open(self, workspace, media, port=0):
        self.page.goto("about:blank")
        self.servers.close()
        self.errors[:] = [error for error in self.errors if "net::ERR" not in str(error)]
        self.address = self.servers.enter_context(
            serving(load_page_data(workspace, media, Report()), port)
        )
        self.page.goto(self.address)
        self.start()

    def start(self):
        expect(self.page.locator(".notice")).to_contain_text("to judge")
        self.press("Enter")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def shown(self):
        self.page.wait_for_function(SHOWN)

    def answer(self, *keys):
        """Press keys once the item is shown, and wait until the answer is saved."""
        self.shown()
        with self.page.expect_response("**/answers/*") as saved:
            self.press(*keys)
        assert saved.value.ok and saved.value.json()

    def says(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def forgive(self, *causes):
        """Forget the browser's complaints about requests that were meant to fail."""
        self.errors[:] = [e for e in self.errors if not any(each in str(e) for each in causes)]

    def find(self, selector):
        return self.page.locator(VIEW).locator(selector)

    def drag(self, *points):
        """Drag between fractions of the picture, found as a person would: by its shape."""
        self.shown()
        screen = self.find(".screen").bounding_box()
        width = min(screen["width"], screen["height"] * 16 / 9)
        height = width * 9 / 16
        for number, (x, y) in enumerate(zip(points[::2], points[1::2], strict=True)):
            left = screen["x"] + (screen["width"] - width) / 2
            top = screen["y"] + (screen["height"] - height) / 2
            self.page.mouse.move(left + x * width, top + y * height, steps=2)
            (self.page.mouse.up if number else self.page.mouse.down)()

    def violations(self):
        self.page.evaluate(node_file("axe-core/axe.min.js").read_text("utf-8"))
        rules = "{rules: {'video-caption': {enabled: false}}}"  # A judge's own videos have none.
        found = self.page.evaluate(f"axe.run({rules})")["violations"]
        return [(each["id"], each["nodes"][0]["html"]) for each in found]


@pytest.fixture
def seat(browser):
    with (
        browser.new_context(viewport={"width": 1200, "height": 700}) as context,
        ExitStack() as servers,
    ):
        seat = Seat(context.new_page(), servers)
        yield seat
        assert seat.errors == []


def answers(workspace):
    return [reply.answer for reply in workspace.log.replies.values()]


def test_evidence_and_labels_judged_in_the_browser_make_the_right_references(seat, demo, videos):
    workspace = demo.workspace("organiser")
    seat.open(workspace, videos)
    for item in workspace.items:
        right = right_answer(item.assignment)
        if item.assignment.key[2] == "example_bleu":
            seat.answer("e", "ArrowDown", "Enter", "y")  # Blue has a mugshot by now.
        elif right["name"]:
            seat.drag(*right["mugshot"]["box"])
            seat.answer("y")
        else:
            seat.answer("n")
    seat.says(".notice", "That was the last one")
    seat.says("#sent", "0 sent · 5 not sent")
    demo.pool()

    workspace = demo.workspace("example-one")
    seat.open(workspace, videos)
    for item in workspace.items:
        seat.shown()
        for name in item.show["names"]:  # The top of each mugshot is that person's hair.
            hair = "canvas => [...canvas.getContext('2d').getImageData(128, 28, 1, 1).data]"
            colour = seat.find(f"[data-name={name}] canvas").evaluate(hair)[:3]
            assert colour == pytest.approx(COLOURS[name], abs=25)
        right = right_answer(item.assignment)
        keys = [STATE_KEYS[right["states"][name]] for name in item.show["names"]]
        seat.answer(*keys, *"u" * right["unknown"], "Enter")
    demo.simulate("example-two")
    made = references(demo.board, SLUG, demo.keys["organiser"])
    assert {role: together(made, role) for role in DEMO_REFERENCES} == DEMO_REFERENCES


def test_the_box_is_right_at_any_window_size(seat, demo, videos):
    workspace = demo.workspace("organiser")
    seat.open(workspace, videos)
    for width, height in ((1900, 600), (900, 1200), (360, 740)):
        seat.page.set_viewport_size({"width": width, "height": height})
        seat.drag(0.5, 0.7, 0.2, 0.1)
        seat.page.set_viewport_size({"width": width + 150, "height": height - 50})
        seat.drag(0.35, 0.4, 0.45, 0.5)  # Its inside moves it,
        seat.drag(0.6, 0.8, 0.7, 0.9)  # and a corner resizes it.
        seat.answer("y")
        assert answers(workspace)[-1]["mugshot"]["box"] == pytest.approx(
            [0.3, 0.2, 0.7, 0.9], abs=0.01
        )
        assert seat.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_evidence_is_judged_by_keyboard_alone(seat, demo, videos):
    workspace = demo.workspace("organiser")
    assert workspace.items[0].assignment.key[:3] == ("morning-news", "000001", RED)
    with seat.page.expect_response("**/rate?id=morning-news"):
        seat.open(workspace, videos)
    seat.shown()
    seat.press("y")
    expect(seat.page.locator("#message")).to_contain_text("Draw a box")
    seat.press(
        "b", "d", "s", "Shift+D", "Shift+W", *["Shift+ArrowLeft"] * 2, *["ArrowRight"] * 3, "e"
    )
    seat.page.keyboard.type("Zoë  d'Example-Red")
    seat.press("Enter")
    expect(seat.page.locator("#message")).to_be_empty()
    assert seat.violations() == []
    seat.answer("y")
    (saved,) = answers(workspace)
    assert saved["name"] == "zoe_d_example_red"
    assert saved["mugshot"]["time"] == pytest.approx(0.35)  # The middle of the fourth frame.
    assert saved["mugshot"]["box"] == pytest.approx([0.41, 0.25, 0.61, 0.67], abs=0.002)
    seat.press("z")
    expect(seat.find(".box")).to_be_visible()
    seat.answer("y")
    assert answers(workspace) == [saved]
    seat.shown()
    for name in ("Иван Петров", "Иван Petrov"):
        seat.press("e")
        seat.page.keyboard.type(name)
        seat.press("Enter", "Shift+Y")
        seat.says("#message", "Latin letters")
        expect(seat.find("input[type=text]")).to_have_value(name)
    assert answers(workspace) == [saved]
    seat.answer("e", *"ann_b__lee", "Enter", "Shift+Y")
    assert answers(workspace)[-1] == {"name": "ann_b__lee", "mugshot": None}


def test_labels_can_be_added_skipped_and_undone_and_outlive_the_page(seat, demo, videos):
    demo.simulate("organiser")
    workspace = demo.workspace("example-one")
    assert workspace.items[0].show["names"] == [BLUE, RED]
    seat.open(workspace, videos)
    seat.shown()
    seat.press("Enter")
    expect(seat.page.locator("#message")).to_contain_text("Sort a face first")
    seat.page.wait_for_function("document.querySelectorAll('.view[hidden] video').length == 2")
    seat.page.emulate_media(color_scheme="dark")
    assert seat.violations() == []
    seat.answer("ArrowDown", "1", "a", *"gol", "Enter", "2", "Enter")
    first = {"states": {BLUE: "no-face", RED: "speaking", GOLD: "silent"}, "unknown": False}
    assert answers(workspace) == [first]

    seat.page.reload()
    seat.start()
    expect(seat.page.locator("#count")).to_have_text("1 of 8")
    seat.press("k", "z", "z")
    expect(seat.find("[aria-pressed=true]")).to_have_count(3)
    seat.answer("u", "Enter")
    assert answers(workspace) == [first | {"unknown": True}]


def test_a_shot_loops_within_its_own_times(seat, demo, videos):
    demo.simulate("organiser")
    workspace = demo.workspace("example-one")
    seat.open(workspace, videos)
    seat.shown()
    times = seat.find("video").evaluate(
        """async (video) => {
          const times = [];
          video.playbackRate = 2;
          while (!times.some((time, at) => time < times[at - 1])) {
            await new Promise(requestAnimationFrame);
            times.push(video.currentTime);
          }
          return times;
        }"""
    )
    shot = workspace.items[0].show
    assert shot["start"] <= min(times) and max(times) < shot["end"]


def test_a_shot_steps_by_its_own_frames_and_stays_in_sight_in_a_small_window(seat, demo, videos):
    demo.simulate("organiser")
    workspace = demo.workspace("example-one")
    shot = workspace.items[0].show
    with seat.page.expect_response(f"**/rate?id={shot['video']}"):
        seat.open(workspace, videos)
    seat.shown()
    for width, height in ((640, 520), (360, 640)):
        seat.page.set_viewport_size({"width": width, "height": height})
        seat.press("ArrowUp", "ArrowDown")
        for part in ("video", "[aria-current=true] .states"):
            expect(seat.find(part)).to_be_in_viewport(ratio=0.99)
    expect(seat.find(".eyebrow")).to_contain_text("person 2 of 2")
    seat.press(*["ArrowLeft"] * 21, "ArrowRight")
    time = seat.find("video").evaluate("video => video.currentTime")
    assert time == pytest.approx(shot["start"] + 0.15)  # The middle of the second frame.


def test_an_item_that_cannot_be_shown_or_saved_is_not_answered(seat, demo, videos, tmp_path):
    (tmp_path / "morning-news.mp4").write_bytes(b"not a video")
    workspace = demo.workspace("organiser")
    seat.open(workspace, tmp_path)
    expect(seat.find(".trouble")).to_contain_text("ffmpeg -i")
    seat.press("n")
    expect(seat.page.locator("#message")).to_contain_text("Press K")
    seat.press("k", "k", "k")
    expect(seat.find(".trouble")).to_contain_text("evening-news is not in your media")

    seat.open(workspace, videos)
    seat.shown()
    seat.servers.close()
    seat.press("n")
    expect(seat.page.locator("#message")).to_contain_text("Not saved")
    assert answers(workspace) == [] and seat.page.locator("#count").inner_text() == "0 of 5"

    port = urlsplit(seat.address).port
    with serving(load_page_data(workspace, videos, Report()), port):
        seat.page.get_by_role("button", name="Hand back H").click()
        seat.says("#message", "started again. Close this tab")
        seat.page.reload()
        seat.says("body", "open the whole address that it printed last")
    seat.page.close()
    seat.forgive("net::ERR", "403", "favicon", "Content Security Policy")


def test_documents_are_graded_with_one_key_and_their_markup_stays_text(seat, search):
    workspace = search.workspace("red")
    seat.open(workspace, search.media())
    expect(seat.find("article")).to_contain_text("<b>On</b>")
    assert seat.find("article b").count() == 0 and seat.find("mark").count() >= 1
    assert seat.violations() == []
    for key in "20d":
        seat.answer(key)
    assert answers(workspace) == [{"grade": grade} for grade in ("2", "0", "dont-know")]


def test_a_document_that_does_not_exist_can_only_be_not_known(seat, search):
    workspace, media = search.workspace("red"), search.media()
    (media / "documents.tsv").write_text("other\tText\n", "utf-8")
    seat.open(workspace, media)
    expect(seat.find(".trouble")).to_contain_text("press D")
    seat.press("1")
    expect(seat.page.locator("#message")).to_contain_text("cannot be answered")
    seat.answer("d")
    assert answers(workspace) == [{"grade": "dont-know"}]
    seat.page.get_by_role("button", name="Hand back 5 items with missing media").click()
    seat.says("#message", "Handed back 5 items")
    seat.page.locator("#send").click()
    seat.says("#sent", "6 sent · 0 not sent")
    search.pool()
    assert search.items("red") == [] and len(search.items("blue") + search.items("green")) == 17


def test_no_answer_is_lost_or_given_unseen_and_each_can_be_changed(seat, search):
    workspace, page = search.workspace("red"), seat.page
    seat.open(workspace, search.media())
    seat.says("#place", "New query")
    seat.find(".grades button").first.dblclick(delay=40)
    seat.says("#place", "Same query")
    seat.answer("1")
    seat.answer("2")
    seat.says("#place", "New query")
    given = [{"grade": grade} for grade in "012"]
    seat.press("z", "z", "z", "x")
    expect(seat.find("[aria-pressed=true]")).to_have_text("Relevant1")
    assert answers(workspace) == given
    seat.press("x", "x")

    other = page.context.new_page()
    other.goto(seat.address)
    other.get_by_role("button", name="Start").click()
    other.locator(f"{VIEW} .grades button").first.click()
    expect(other.locator("#count")).to_have_text("4 of 6")
    other.close()
    seat.press("2")
    seat.says("#message", "answered in another tab")
    expect(seat.find("[aria-pressed=true]")).to_have_text("Not relevant0")
    assert answers(workspace) == [*given, given[0]]
    seat.forgive("409")

    page.locator("#send").click()
    seat.says("#sent", "4 sent · 0 not sent")
    assert search.counts().judgments == 4
    workspace = search.workspace("red")
    seat.open(workspace, search.media())
    seat.says("#count", "4 of 6")
    expect(page.locator("#send")).to_be_disabled()
    seat.press("l")
    expect(page.locator(".answers li")).to_have_count(4)
    assert seat.violations() == []
    page.get_by_label("Find an answer").press_sequentially("highly")
    page.locator(".answers button").click()
    seat.answer("0")
    seat.press("l")
    page.locator(".answers button").last.click()
    seat.answer("h")
    seat.says("#sent", "2 sent · 2 not sent")
    seat.says("#count", "3 of 5")
    assert answers(workspace) == [None, given[1], given[0], given[0]]


def test_a_tab_that_is_behind_catches_up_with_all_that_another_has_answered(seat, search):
    workspace = search.workspace("red")
    seat.open(workspace, search.media())
    for item in workspace.items[:3]:
        workspace.log.answer(item.assignment, {"grade": "0"}, 1)
    seat.press("2")
    seat.says("#message", "answered in another tab")
    seat.says("#count", "3 of 6")
    seat.press("k")
    seat.says("#place", "New query")

    for item in workspace.items[3:5]:
        workspace.log.answer(item.assignment, {"grade": "1"}, 1)
    seat.page.evaluate("dispatchEvent(new Event('focus'))")
    seat.says("#sent", "5 not sent")
    expect(seat.find("article")).to_contain_text(workspace.items[3].show["document"])
    seat.press("k")
    expect(seat.find("article")).to_contain_text(workspace.items[5].show["document"])
    with seat.page.expect_response("**/answers/*"):  # D, on a Russian keyboard.
        seat.page.dispatch_event("body", "keydown", {"key": "\u0432", "code": "KeyD"})
    assert [answer["grade"] for answer in answers(workspace)] == [*"00011", "dont-know"]
    seat.forgive("409")


def test_on_a_phone_the_answer_and_the_header_stay_in_view(seat, demo, videos):
    seat.page.set_viewport_size({"width": 360, "height": 640})
    for who in ("organiser", "example-one"):
        seat.open(demo.workspace(who), videos)
        seat.shown()
        expect(seat.find(".actions")).to_be_in_viewport(ratio=0.99)
        for row in (("#count", "#sent", "#send"), ("#back", "#list")):
            boxes = [seat.page.locator(each).bounding_box() for each in row]
            assert max(b["y"] for b in boxes) < min(b["y"] + b["height"] for b in boxes)
            assert boxes[-1]["x"] + boxes[-1]["width"] <= 360
        demo.simulate(who)


def test_a_topic_is_shown_in_parts_and_the_grades_stay_in_place(seat, search):
    workspace, media = search.workspace("red"), search.media()
    first, second = dict.fromkeys(item.show["query"] for item in workspace.items)
    (media / "queries.tsv").unlink()
    (media / "topics.txt").write_text(
        f"<top><num>{first}<title>What does WHO say of HIV and DNA tests?<desc>Find advice."
        f"<narr>{'Any advice is relevant. ' * 200}</top><top><num>{second}<title>Rye</top>",
        "utf-8",
    )
    text = "What does a DNA test show of HIV, and who asks WHO? " + "More follows. " * 2000
    lines = (f"{item.show['document']}\t{text}\n" for item in workspace.items)
    (media / "documents.tsv").write_text("".join(lines), "utf-8")
    seat.open(workspace, media)
    expect(seat.find("mark")).to_have_text(["DNA", "test", "HIV", "WHO"])
    expect(seat.find(".topic h3")).to_have_text(["Description", "Narrative"])
    expect(seat.find(".grades")).to_be_in_viewport(ratio=1)
    place, scrolled = seat.find(".grades").bounding_box(), [0]
    by_mouse = seat.page.get_by_role("button", name="PageDown").click
    for scroll in (lambda: seat.press("Space"), lambda: seat.press("PageDown"), by_mouse):
        scroll()
        scrolled.append(seat.find("article").evaluate("article => article.scrollTop"))
        assert scrolled[-1] > scrolled[-2] + 300
    for _ in range(3):
        seat.answer("1")
    expect(seat.find(".query")).to_have_text("Rye")
    assert seat.find(".grades").bounding_box() == place


def test_six_names_are_all_in_view_and_none_is_saved_unseen(seat, demo, videos):
    demo.simulate("organiser")
    workspace, names = demo.workspace("example-one"), [BLUE, RED, *(f"ann_{n}" for n in "abcd")]
    item = workspace.packet.items[0]
    crowded = item.model_copy(update={"show": item.show | {"names": names}})
    workspace = replace(workspace, packet=workspace.packet.model_copy(update={"items": (crowded,)}))
    seat.open(workspace, videos)
    seat.shown()
    for name in names:
        expect(seat.find(f"[data-name={name}]")).to_be_in_viewport(ratio=0.99)
    seat.press("a")
    seat.page.keyboard.type("Иван")
    seat.press("Enter")
    seat.says("#message", "Nobody was added")

    seat.page.set_viewport_size({"width": 1200, "height": 520})
    seat.page.reload()
    seat.start()
    seat.shown()
    seat.press("1", "Enter")
    seat.says("#message", "out of view")
    assert answers(workspace) == []
    seat.answer(*["ArrowDown"] * 4, "2", "Enter")
    assert list(answers(workspace)[0]["states"].values()) == [
        "speaking",
        *["no-face"] * 4,
        "silent",
    ]
