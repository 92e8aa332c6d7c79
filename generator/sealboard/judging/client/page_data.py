"""The data that the judging pages load: a packet, joined with the judge's own media."""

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
    """What one judge works on. `afterwards` tells them what to do once the packet is done."""

    workspace: Workspace
    afterwards: str
    videos: Videos = field(default_factory=lambda: Videos({}))
    texts: dict[str, JsonValue] = field(default_factory=dict)

    def to_json(self) -> dict[str, JsonValue]:
        """Return the items, and the answers so far in the order that they were given."""
        packet = self.workspace.packet
        tickets = {item.assignment.ticket for item in packet.items}
        replies = self.workspace.log.replies.copy()
        return {
            "title": packet.title,
            "judge": packet.judge.split("/")[1],
            "afterwards": self.afterwards,
            "context": packet.context,
            "texts": self.texts,
            "conversions": {video: conversion(path) for video, path in self.videos.files.items()},
            "items": [_item_json(item) for item in packet.items],
            "answers": [[each, replies[each].answer] for each in replies if each in tickets],
        }


def load_page_data(
    workspace: Workspace,
    folder: Path | None,
    report: Report,
    *,
    thorough: bool = False,
    local: bool = False,
) -> PageData:
    """Find a packet's media in `folder`, and report what is missing or will not play.

    If `thorough`, the codecs of all the benchmark's videos are checked. `local` says that the judge
    hands their answers in without GitHub.
    """
    packet, afterwards = workspace.packet, f"Send them with: `{workspace.how_to_send(local=local)}`"
    if folder is None:
        remedy = f"Name their folder once, with --media FOLDER. {' '.join(packet.obtain.split())}"
        raise fault("the media's folder has not been given", remedy.strip())
    if find_scheme(packet.task).medium == "text":
        texts: dict[str, JsonValue] = {}
        for part, media in enumerate((packet.media[:1], packet.media[1:] or packet.media)):
            wanted = {item.assignment.key[part] for item in packet.items}
            texts[("queries", "documents")[part]] = {**read_texts(folder, media, wanted, report)}
        return PageData(workspace, afterwards, texts=texts)
    needed = sorted({item.assignment.key[0] for item in packet.items})
    listed = sorted({*packet.media, *needed})
    videos = Videos.find(folder, listed)
    videos.check(listed if thorough else needed, report, probe=thorough)
    return PageData(workspace, afterwards, videos)


def _item_json(item: PacketItem) -> JsonValue:
    return {"ticket": item.assignment.ticket, "queue": item.assignment.queue, **item.show}
