"""Reading a built site, as a program and as a browser."""

import json
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import html5lib

AXE = """async () => (await axe.run(document, {resultTypes: ["violations"], preload: false}))
    .violations.flatMap(rule => rule.nodes.map(node => `${rule.id}: ${node.html}`))"""


def parse(path):
    return html5lib.parse(path.read_text("utf-8"), namespaceHTMLElements=False)


def text(path):
    """Return a page's words, with single spaces."""
    return " ".join("".join(parse(path).find("body").itertext()).split())


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class Visitor:
    """Opens pages, and notes in `faults` each error and each request that leaves the site.

    A tab is slow to start, so one is kept for each set of options.
    """

    def __init__(self, browser, address):
        self._browser, self._address, self._bases = browser, address, ()
        self._tabs, self.faults = {}, []

    def open(self, path, width=1440, *, base=None, **options):
        key, base = tuple(options.items()), base or self._address
        self._bases += (base,)
        if key not in self._tabs:
            self._tabs[key] = self._new_tab(**options)
        page = self._tabs[key]
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(base + path)
        return page

    def _new_tab(self, *, now=None, script=None, **options):
        page, note = self._browser.new_page(**options), self.faults.append
        page.on("pageerror", lambda error: note(str(error)))
        page.on("console", lambda line: line.type in ("error", "warning") and note(line.text))
        page.on("dialog", lambda dialog: (note("a dialog opened"), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(self._bases) or note(request.url))
        if now:
            page.clock.set_fixed_time(now)
        if script:
            page.add_init_script(path=script)
        return page


def sideways(page):
    """Return how many pixels the page can be scrolled sideways."""
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def published(box, split="live", slug="quiz"):
    """Build the site, and return a split's JSON."""
    box.run("build")
    return json.loads((box.root / f"_site/api/v1/{slug}/{split}.json").read_bytes())


def page(box, path):
    return (box.root / "_site" / path).read_text("utf-8")
