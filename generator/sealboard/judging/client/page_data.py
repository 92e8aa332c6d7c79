"""The data that the judging pages load: a packet, joined with the judge's own media."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import JsonValue

from sealboard.errors import Report, fault
from sealboard.judging.client.media import Videos, conversion, read_texts
from sealboard.judging.client.workspace import Workspace
from sealboard.judging.packets import PacketItem
from sealboard.judging.schemes import find_scheme


@dataclass(frozen=True)
class PageData:
    """What one judge works on.

    `send` hands their answers in and says what it did. `keeping` tells them where answers are kept.
    """

    workspace: Workspace
    send: Callable[[], str]
    videos: Videos = field(default_factory=lambda: Videos({}))
    texts: dict[str, JsonValue] = field(default_factory=dict)
    keeping: str = "Every answer is saved on this machine at once, so you can stop when you like."

    def counts(self) -> dict[str, JsonValue]:
        """Return how many replies are sent and not sent, and how many the packet does not have."""
        workspace, log = self.workspace, self.workspace.log
        with log.lock:
            unsent = {(each.assignment.queue, each.assignment.key) for each in workspace.unsent}
            given = {(each.assignment.queue, each.assignment.key) for each in log.replies.values()}
            unreceived = len(log.unreceived(workspace.packet.received))
        return {"sent": len(given - unsent), "unsent": len(unsent), "unreceived": unreceived}

    def reply_json(self, ticket: str) -> JsonValue:
        """Return the last reply to an item, if there is one."""
        reply = self.workspace.log.replies.get(ticket)
        return {"answer": reply.answer, "at": reply.at} if reply else None

    def to_json(self) -> dict[str, JsonValue]:
        """Return the items, each with its last reply."""
        packet = self.workspace.packet
        return {
            "title": packet.title,
            "judge": packet.judge.split("/")[1],
            "keeping": self.keeping,
            "counts": self.counts(),
            "context": packet.context,
            "texts": self.texts,
            "conversions": {video: conversion(path) for video, path in self.videos.files.items()},
            "items": [self._item_json(item) for item in self.workspace.items],
        }

    def _item_json(self, item: PacketItem) -> JsonValue:
        ticket, queue = item.assignment.ticket, item.assignment.queue
        return {"ticket": ticket, "queue": queue, "reply": self.reply_json(ticket), **item.show}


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
