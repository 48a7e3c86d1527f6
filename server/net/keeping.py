"""Which ally lists a step sends to the disk, and which of its replies must wait for that."""

import re

from bkstealth.server.net.desk import Answer
from bkstealth.server.net.roster import Roster
from bkstealth.server.storage import AllyStore
from bkstealth.server.world.actions import Reply
from bkstealth.server.world.world import World

_LIST_EDIT = re.compile(r"\s*/bkstealth\s+(?!list\b)", re.IGNORECASE)


def keep_lists(world: World, roster: Roster, store: AllyStore) -> list[Answer]:
    """Start the last step's writes, and return its replies."""
    editors = [_editor(reply) for reply in world.replies]
    # Only people's lists are kept: a scenario's bots start each run afresh.
    changed = [
        event["name"]
        for event in world.events
        if event["type"] == "allies" and roster.find(event["name"])
    ]
    # An edit that changed nothing is written too, since the one that it repeats may have failed.
    names = dict.fromkeys([*changed, *filter(None, editors)])
    writes = {name: store.save(name, world.roster.allies_of(name)) for name in names}
    return [
        Answer(reply, writes.get(name)) for reply, name in zip(world.replies, editors, strict=True)
    ]


def _editor(reply: Reply) -> str | None:
    """The player whose `/bkstealth add` or `remove` this acknowledges."""
    return reply.command.name if reply.ok and _LIST_EDIT.match(reply.command.text) else None
