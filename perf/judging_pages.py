"""How long after a judge's key is the next item on the screen? Measured in Chromium.

The clock starts at the key's own time stamp. It stops a frame after the next item is shown with
its video frame decoded and its mugshots drawn.
Each item is a shot of another video than the one before: H.264, 720 × 576, a key frame every 2 s.

    python -m perf.judging_pages [ITEMS] [SECONDS_AN_ITEM]
"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from sealboard.errors import Report
from sealboard.judging.client.page_data import load_page_data
from sealboard.judging.client.server import serving
from sealboard.judging.demo import Demo
from sealboard.judging.packets import Assignment, PacketItem
from tests.browser import QUIET

VIDEOS, SECONDS = [f"video-{n}" for n in range(5)], 60
WATCH = """() => {
  const current = () => document.querySelector(".view:not([hidden])");
  const frame = () => new Promise(requestAnimationFrame);
  window.delays = [];
  addEventListener("keydown", async (event) => {
    const before = current();
    if (!before || !["Enter", "n"].includes(event.key)) return;
    const done = (view) => view && view !== before
      && view.querySelector("video").readyState >= 2 && !view.querySelector(".loading");
    do await frame(); while (!done(current()));
    await frame();
    delays.push(performance.now() - event.timeStamp);
  }, true);
}"""


def write_video(folder):
    source = f"-v error -f lavfi -i testsrc2=size=720x576:rate=25:duration={SECONDS}"
    target = "-c:v libx264 -preset ultrafast -pix_fmt yuv420p -g 50 -movflags +faststart"
    subprocess.run(["ffmpeg", *source.split(), *target.split(), folder / "all.mp4"], check=True)
    for video in VIDEOS:
        shutil.copyfile(folder / "all.mp4", folder / f"{video}.mp4")


def packet_of(queue, count, rng):
    """Return items and their context. A shot has three names out of thirty."""
    box = [0.3, 0.2, 0.6, 0.7]
    people = {
        f"person_{n}": {"video": rng.choice(VIDEOS), "time": rng.uniform(0, SECONDS), "box": box}
        for n in range(30)
    }
    items = []
    for n in range(count):
        video, start = VIDEOS[n % len(VIDEOS)], rng.uniform(0, SECONDS - 5)
        names = sorted(rng.sample(sorted(people), 3))
        assignment = Assignment(
            queue=queue,
            key=(video, str(n)),
            asked=tuple(names),
            last_word=False,
            ticket=f"{queue}{n}",
        )
        clip = {"video": video, "start": start, "end": start + 4}
        items.append(
            PacketItem(
                assignment=assignment,
                show={**clip, "names": names, "name": names[0], "source": "image"},
            )
        )
    return {"items": tuple(items), "context": {"people": people, "spellings": []}, "media": ()}


def measure(page, address, keys, count, pace):
    page.goto(address)
    page.get_by_role("button", name="Start").wait_for()
    page.evaluate(WATCH)
    page.wait_for_timeout(1000 * pace)
    page.keyboard.press("Enter")
    for number in range(count):
        page.wait_for_timeout(1000 * pace)
        for key in keys:
            page.keyboard.press(key)
        page.wait_for_function(f"() => delays.length > {number}", polling=250)
    return page.evaluate("delays")


def main(count=40, pace=2.0):
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, count = Path(name), int(count)
        write_video(folder)
        workspace = Demo.create(folder).workspace("organiser")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        for queue, keys in {"label": ("1", "Enter"), "evidence": ("n",)}.items():
            packet = workspace.packet.model_copy(
                update=packet_of(queue, count + 1, random.Random(0))
            )
            with serving(
                load_page_data(replace(workspace, packet=packet), folder, Report())
            ) as address:
                delays = sorted(measure(page, address, keys, count, pace))
            print(
                f"{queue}: median {statistics.median(delays):.0f} ms, slowest {delays[-1]:.0f} ms; "
                f"{sum(delay <= 100 for delay in delays)} of {count} within 100 ms"
            )


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
