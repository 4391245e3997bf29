"""Strips the markup from reStructuredText, line by line.

docutils would drop the text of every directive and role that it does not know, which is most of
those in a Sphinx project.
"""

import re
from collections.abc import Iterator
from typing import IO

from index.readers.cleaning import one_line
from index.readers.content import Content
from index.readers.formats.plain import read_text

_RULE = re.compile(r"([!-/:-@\[-`{-~])\1{2,}+|(?:={2,}+ ++)++=++|\+[-=+]++")
_EXPLICIT = re.compile(
    r"\.\.(?: ++(?:(\[[^\]]*+\])|([\w.+-]++(?::[\w.+-]++)*+) ?::)? *+(.*)|$)|__ .*"
)
_FIELD = re.compile(r":([^:`]++):(?: ++(.*)|$)")
_BULLET = re.compile(r"(?:[-*+•|]|#\.|\d++[.)]) ++")
_INLINE = re.compile(
    r"``(?P<literal>[^`]++(?:`[^`]++)?)``"
    r"|(?<![\w:])(?::[\w.+:-]{1,60}:)?`(?P<role>[^`]++)`(?:__?|:[\w.+-]++:)?"
    r"|(?<![\w*])\*\*?+(?P<stressed>[^\s*][^*]*+)(?<!\s)\*\*?(?!\w)"
    r"|(?<![\w|])\|(?P<substituted>[^\s|][^|\n]*+)(?<!\s)\|_*+"
    r"| ?\[[\w#*.-]++\]_|\\ |\\(?P<escaped>\W)|(?<![\w.])(?P<linked>[^\W_]++)__?(?!\w)"
)
_UNREAD = {
    *("autoclass", "autofunction", "automodule", "autosummary", "contents", "currentmodule"),
    *("default-role", "graphviz", "highlight", "image", "include", "index", "literalinclude"),
    *("math", "meta", "module", "raw", "role", "sectnum", "tabularcolumns", "toctree"),
}
"""Directives that hold no prose."""
_CODE = {"code", "code-block", "doctest", "sourcecode", "testcode"}
_UNREAD_ARGUMENT = _CODE | {"class", "container", "figure", "only", "rst-class", "versionadded"}
_METADATA = {"author", "authors", "category", "date", "keywords", "slug", "status", "tags"}


def read(stream: IO[bytes]) -> Content:
    reader = _Reader()
    text = "\n".join(reader.lines(read_text(stream).expandtabs().split("\n")))
    return Content(re.sub(r"\n{3,}", "\n\n", text).strip(), reader.title, reader.metadata)


class _Reader:
    def __init__(self) -> None:
        self.title: str | None = None
        self.metadata: dict[str, str | list[str]] = {}
        self._paragraph: list[str] = []
        self._in_options = False
        self._block: tuple[int, bool] | None = None
        """The open block's indent, and whether the lines under it are code (True) or unread."""

    def lines(self, source: list[str]) -> Iterator[str]:
        for raw in [*source, ""]:
            line, indent = raw.strip(), len(raw) - len(raw.lstrip())
            if self._in_options and _FIELD.match(line):
                continue
            self._in_options = False
            if self._block and line and indent > self._block[0]:
                yield line if self._block[1] else ""
            elif not line:
                yield self._end_paragraph()
            else:
                self._block = None
                yield from self._take(line, indent)

    def _take(self, line: str, indent: int) -> Iterator[str]:
        if _RULE.fullmatch(line):
            is_heading = len(self._paragraph) == 1 and " " not in line and line[:2] != "+-"
            text = self._end_paragraph()
            self.title = self.title or (one_line(text) if is_heading else None)
            yield text
        elif explicit := _EXPLICIT.fullmatch(line):
            yield self._end_paragraph()
            footnote, name, rest = explicit.groups("")
            self._in_options = bool(name)
            if name in _CODE or name in _UNREAD or not (name or footnote):  # or a comment or target
                self._block = indent, name in _CODE
            elif name not in _UNREAD_ARGUMENT:
                self._paragraph.append(rest)
        elif (field := _FIELD.fullmatch(line)) and field[1].lower() in _METADATA:
            name, value = field[1].lower(), field[2] or ""
            is_list = name in ("keywords", "tags")
            self.metadata[name] = [*map(str.strip, value.split(","))] if is_list else value
        else:
            if line.endswith("::"):
                self._block = indent, True
                line = line[:-2] if line[-3:-2] in ("", " ") else line[:-1]
            if line.startswith("|") and line.endswith("|") and " |" in line:  # a row of a table
                line = " ".join(line.replace("|", " ").split())
            line = f"{field[1]}: {field[2] or ''}" if field else line
            while bullet := _BULLET.match(line, 0, 20):
                line = line[bullet.end() :]
            self._paragraph.append(line)

    def _end_paragraph(self) -> str:
        text, self._paragraph = "\n".join(self._paragraph), []
        return _INLINE.sub(_inline_text, text).strip() + "\n" if text else ""


def _inline_text(match: re.Match[str]) -> str:
    text = match[match.lastgroup] if match.lastgroup else ""
    if match.lastgroup != "role":
        return text
    if text.endswith(">"):  # a target follows the words
        text = text.rpartition("<")[0].rstrip() or text[1:-1]
    return text.lstrip("~!")
