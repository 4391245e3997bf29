"""Parses XML as a stream of elements, without letting the parser expand any entity.

Every `&` that starts no character is hidden from the parser. So no entity can name a file or
multiply, and a bare `&` or an `&nbsp;` does not end the file, as they would in strict XML.
"""

import re
from collections.abc import Container, Iterator
from html import unescape
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from index.readers import limits
from index.readers.skips import SkipKind, UnreadableError, too_large
from index.readers.streams import BLOCK_BYTES, as_text, peek

_HIDDEN = "\U0010fffb"
_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)")
_REFERENCE = re.compile(rf"{_HIDDEN}(?:(#?[\w.-]{{1,40}});)?")
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # Exports have them all the same.
_SHORT_SECTION = re.compile(r"<!\[CDATA\[([^<&\]]{0,200})]]>")
"""Matches a CDATA section that is not needed. Evernote nests some in others, which XML forbids."""
_UNFINISHED = (("<", 212), ("&", 5))
"""What may start a section or an &amp; that the next block ends, and how long that may be."""
_ENCODING = re.compile(rb"""\s*<\?xml\s[^<>]*?encoding\s*=\s*["']([\w:.-]+)""")
_PROLOG = re.compile(r"<!--.*?(?:-->|\Z)|<[?!][^<>]*+|<([^\W\d][\w:.-]*+)", re.DOTALL)


class MalformedXmlError(UnreadableError):
    def __init__(self, error: expat.ExpatError) -> None:
        cause = f"not valid XML at line {error.lineno} ({expat.ErrorString(error.code)})"
        super().__init__(SkipKind.UNREADABLE, cause)


def open_xml(stream: IO[bytes]) -> IO[str]:
    declared = _ENCODING.match(peek(stream, 200))
    return as_text(stream, declared[1].decode().lower() if declared else None)


def root_name(head: str) -> str:
    """Return the name of the first element in a file that starts with `head`."""
    return next((_tag(match[1]) for match in _PROLOG.finditer(head) if match[1]), "")


def read_elements(
    text: IO[str], names: Container[str], limit: int
) -> Iterator[tuple[int, Element]]:
    """Yield the line and the tree of each outermost element that has one of these names.

    A prefix joins its name with a hyphen, as in `dc-title`. A tree may hold `limit` characters.
    """
    collector = _Collector(names, limit)
    text.seek(0)
    block = text.read(BLOCK_BYTES).lstrip("\ufeff \t\n")
    while block:
        following = text.read(BLOCK_BYTES)
        for start, length in _UNFINISHED if following else ():
            if (cut := block.rfind(start, -length)) > 0:
                block, following = block[:cut], block[cut:] + following
        block = _SHORT_SECTION.sub(lambda section: section[1].replace(">", "&gt;"), block)
        try:
            collector.feed(_AMPERSAND.sub(_HIDDEN, _CONTROL.sub(" ", block)), not following)
        except expat.ExpatError as error:
            yield from collector.take()
            raise MalformedXmlError(error) from error
        yield from collector.take()
        block = following


def _tag(name: str) -> str:
    return name.replace(":", "-")


class _Collector:
    def __init__(self, names: Container[str], limit: int) -> None:
        self._names, self._limit = names, limit
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = parser.specified_attributes = True  # A DTD's defaults could multiply.
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.EntityDeclHandler = self._text, self._declare
        self._entities: dict[str, str] = {}
        self._finished: list[tuple[int, Element]] = []
        self._tree: TreeBuilder | None = None
        self._pieces: list[str] = []
        self._depth = self._tree_depth = self._line = self._size = self._count = 0

    def feed(self, block: str, is_last: bool) -> None:
        self._parser.Parse(block, is_last)

    def take(self) -> list[tuple[int, Element]]:
        finished, self._finished = self._finished, []
        return finished

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value and not is_parameter:
            self._entities[name] = self._resolve(value, limits.MAX_XML_ENTITY_CHARACTERS)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.MAX_XML_DEPTH:
            cause = f"its elements nest over {limits.MAX_XML_DEPTH} deep"
            raise UnreadableError(SkipKind.TOO_LARGE, cause)
        if self._tree is None and _tag(name) in self._names:
            self._tree, self._tree_depth = TreeBuilder(), self._depth
            self._line, self._size, self._count = self._parser.CurrentLineNumber, 0, 0
        if self._tree:
            self._count += 1
            if self._count > limits.MAX_XML_ELEMENTS:
                cause = f"it has over {limits.MAX_XML_ELEMENTS:,} elements. Split it up"
                raise UnreadableError(SkipKind.TOO_LARGE, cause)
            self._flush(self._tree)
            self._tree.start(_tag(name), {key: self._shown(x) for key, x in attributes.items()})

    def _end(self, name: str) -> None:
        if self._tree:
            self._flush(self._tree)
            element = self._tree.end(_tag(name))
            if self._depth == self._tree_depth:
                self._finished.append((self._line, element))
                self._tree = None
        self._depth -= 1

    def _text(self, piece: str) -> None:
        if self._tree:
            self._pieces.append(piece)
            self._grow(len(piece))

    def _flush(self, tree: TreeBuilder) -> None:
        if self._pieces:
            text, self._pieces = "".join(self._pieces), []
            self._size -= len(text)
            tree.data(self._shown(text))

    def _shown(self, text: str) -> str:
        if _HIDDEN in text:
            text = self._resolve(text, self._limit - self._size + 1)
        self._grow(len(text))
        return text

    def _grow(self, characters: int) -> None:
        self._size += characters
        if self._size > self._limit:
            raise too_large("its text", self._limit)

    def _resolve(self, text: str, room: int) -> str:
        """Replace the hidden references, and cut the result at `room` characters."""
        left = room

        def replace(reference: re.Match[str]) -> str:
            nonlocal left
            name = reference[1]
            value = self._entities.get(name) or unescape(f"&{name};") if name else "&"
            value = value[: max(left, 0)]
            left -= len(value)
            return value

        return _REFERENCE.sub(replace, text)[:room]
