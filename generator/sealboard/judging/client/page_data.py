"""The data that the judging pages load: a packet, joined with the judge's own media."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import JsonValue

from sealboard.errors import Report, fault
from sealboard.judging.client.media import Videos, conversion, read_texts
from sealboard.judging.client.workspace import Workspace
from sealboard.judging.packets import PacketItem
from sealboard.judging.schemes import find_scheme

_FINAL = "The references are final: your sent answers stay, and new ones do not change them."


@dataclass(frozen=True)
class PageData:
    """What one judge works on.

    `send` hands their answers in and says what it did. `keeping` tells them where answers are kept.
    """

    workspace: Workspace
    send: Callable[[], str]
    videos: Videos = field(default_factory=lambda: Videos({}))
    texts: dict[str, JsonValue] = field(default_factory=dict)
    keeping: str = (
        "Every answer is saved on this machine at once, so you can stop when you like. For more "
        "items, press Send, and start the command again once the board has taken your answers."
    )

    def saved(self, items: Iterable[PacketItem]) -> dict[str, JsonValue]:
        """Return the last reply to each of these items, by ticket, and the counts of all replies.

        The `unreceived` are those that the packet does not have, whether or not they were sent.
        """
        workspace, log = self.workspace, self.workspace.log
        with log.lock:
            unsent, unreceived = workspace.unsent, log.unreceived(workspace.packet.received)
            sent = len(log.replies) - len(unsent)
            replies = filter(None, (log.reply_to(item.assignment) for item in items))
            return {
                "counts": {"sent": sent, "unsent": len(unsent), "unreceived": len(unreceived)},
                "replies": {r.assignment.ticket: {"answer": r.answer, "at": r.at} for r in replies},
            }

    def to_json(self) -> dict[str, JsonValue]:
        """Return all that the page starts with."""
        packet, items = self.workspace.packet, self.workspace.items
        return self.saved(items) | {
            "title": packet.title,
            "judge": packet.judge.split("/")[1],
            "keeping": _FINAL if packet.final else self.keeping,
            "final": packet.final,
            "context": packet.context,
            "texts": self.texts,
            "conversions": {video: conversion(path) for video, path in self.videos.files.items()},
            "items": [
                {"ticket": item.assignment.ticket, "queue": item.assignment.queue, **item.show}
                for item in items
            ],
        }


def load_page_data(
    workspace: Workspace,
    folder: Path | None,
    report: Report,
    *,
    thorough: bool = False,
    send: Callable[[], str] | None = None,
) -> PageData:
    """Find a packet's media in `folder`, and report what is missing or will not play.

    If `thorough`, the codecs of all the benchmark's videos are checked. Without `send`, the page's
    button writes the answers into the workspace's board.
    """
    packet, send = workspace.packet, send or workspace.send_locally
    if folder is None:
        remedy = f"Name their folder once, with --media FOLDER. {' '.join(packet.obtain.split())}"
        raise fault("the media's folder has not been given", remedy.strip())
    if find_scheme(packet.task).medium == "text":
        texts: dict[str, JsonValue] = {}
        for part, media in enumerate((packet.media[:1], packet.media[1:] or packet.media)):
            wanted = {item.assignment.key[part] for item in workspace.items}
            texts[("queries", "documents")[part]] = {**read_texts(folder, media, wanted, report)}
        return PageData(workspace, send, texts=texts)
    needed = sorted({item.assignment.key[0] for item in packet.items})
    listed = sorted({*packet.media, *(item.assignment.key[0] for item in workspace.items)})
    videos = Videos.find(folder, listed)
    videos.check(listed if thorough else needed, report, probe=thorough)
    return PageData(workspace, send, videos)
