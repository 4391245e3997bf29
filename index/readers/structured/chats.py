"""Converts the JSON that chat programs export to records with `id`, `text` and `modified`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from html import unescape
from typing import Any

from index.readers.context import ReadContext

Object = dict[str, Any]
"""An object of JSON."""

_SLACK_EVENTS = re.compile(r"(?:channel|group)_(?:join|leave|name|archive|unarchive)|tombstone")
_SLACK_MARKUP = re.compile(r"<([@#!]?)([^<>|]*+)(?:\|([^<>]*+))?>")
_SLACK_ESCAPE = re.compile("&(?:amp|lt|gt);")
_CITATION = re.compile(r"\ue200[^\ue200\ue201]*+\ue201|【\d+(?::\d+)?†[^【】]*+】|[\ue200-\ue206]")
_UNSHOWN_ROLES = ("system", "tool")


def convert_slack(message: Object, context: ReadContext) -> Object | None:
    """Return a message with its links and mentions as they are shown, or None for an event."""
    if _SLACK_EVENTS.fullmatch(str(message.get("subtype"))):
        return None
    names = _slack_names(context.read_neighbour("../users.json"))

    def shown(markup: re.Match[str]) -> str:
        sign, target, label = markup.groups()
        if sign == "@":
            name = label or names.get(target)
            return f"@{name}" if name else ""
        if sign == "#":
            return f"#{label}" if label else ""
        return label or (f"@{target}" if sign and "^" not in target else target)

    cards = _objects(message.get("attachments"))  # Programs often post nothing else.
    parts = _strings([message.get("text")]) or _strings(
        card.get(name) for card in cards for name in ("pretext", "title", "text")
    )
    text = _SLACK_MARKUP.sub(shown, "\n\n".join(parts))
    if not (text := _SLACK_ESCAPE.sub(lambda escape: unescape(escape[0]), text).strip()):
        return None
    channel, stamp = context.file.path.parent.name, str(message.get("ts") or "")
    sender = _object(message.get("user_profile")).get("real_name") or message.get("username")
    return _scalars(message) | {
        "id": stamp and f"{channel}/{stamp}".lstrip("/"),
        "text": text,
        "modified": stamp.partition(".")[0],
        "channel": channel,
        "from": names.get(str(message.get("user"))) or sender,
        "attachments": _strings(file.get("name") for file in _objects(message.get("files"))),
    }


@lru_cache(maxsize=1)  # An export has a file for each day of each channel.
def _slack_names(members: bytes | None) -> Mapping[str, str]:
    with suppress(ValueError, RecursionError):
        return {
            str(user.get("id")): names[0]
            for user in _objects(json.loads(members or b"[]"))
            if (names := _strings([user.get("real_name"), user.get("name")]))
        }
    return {}


def convert_telegram(message: Object, chat: Object) -> Object | None:
    """Return a message with its formatted pieces joined, or None if it has no words."""
    pieces = text if isinstance(text := message.get("text"), list) else [text]
    words = (piece.get("text") if isinstance(piece, dict) else piece for piece in pieces)
    poll = _object(message.get("poll"))
    answers = (answer.get("text") for answer in _objects(poll.get("answers")))
    written = "".join(word for word in words if isinstance(word, str))
    if not (parts := _strings([written, poll.get("question"), *answers])):
        return None
    return _scalars(message) | {
        "id": f"{chat.get('id', '')}/{message['id']}".lstrip("/") if "id" in message else None,
        "text": "\n".join(parts),
        "modified": message.get("date_unixtime") or message.get("date"),
        "chat": chat.get("name"),
    }


def convert_chatgpt(conversation: Object, _: ReadContext) -> Object:
    """Return what was said on the branch that was last shown, without tools and reasoning."""
    nodes = {id: _object(node) for id, node in _object(conversation.get("mapping")).items()}
    branch: list[Object] = []
    id = str(conversation.get("current_node"))
    while node := nodes.pop(id, None):
        branch.append(node)
        id = str(node.get("parent"))
    turns = []
    for message in (_object(node.get("message")) for node in branch[::-1] or nodes.values()):
        is_shown = (
            _object(message.get("author")).get("role") not in _UNSHOWN_ROLES
            and message.get("recipient") in (None, "all")
            and not _object(message.get("metadata")).get("is_visually_hidden_from_conversation")
        )
        if is_shown and isinstance(parts := _object(message.get("content")).get("parts"), list):
            turns += _strings(x.get("text") if isinstance(x, dict) else x for x in parts)
    changed = conversation.get("update_time") or conversation.get("create_time")
    return _scalars(conversation) | {
        "id": conversation.get("id") or conversation.get("conversation_id"),
        "text": _CITATION.sub("", "\n\n".join(turns)),
        "modified": str(changed or "").partition(".")[0],
    }


def convert_claude(conversation: Object, _: ReadContext) -> Object:
    turns = []
    for message in _objects(conversation.get("chat_messages")):
        blocks = (
            block for block in _objects(message.get("content")) if block.get("type") == "text"
        )
        turns += _strings(block.get("text") for block in blocks) or _strings([message.get("text")])
    return {
        "id": conversation.get("uuid"),
        "title": conversation.get("name"),
        "text": "\n\n".join(turns),
        "modified": conversation.get("updated_at"),
        "created_at": conversation.get("created_at"),
    }


def _scalars(fields: Object) -> Object:
    return {name: value for name, value in fields.items() if not isinstance(value, dict | list)}


def _object(value: object) -> Object:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> Iterator[Object]:
    return (item for item in (value if isinstance(value, list) else ()) if isinstance(item, dict))


def _strings(values: Iterable[object]) -> list[str]:
    return [value for value in values if isinstance(value, str) and value.strip()]
