"""Finds the words in XML and JSON of an unknown layout, and leaves the markup and the data."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import unescape
from xml.etree.ElementTree import Element

from index.readers.cleaning import clean_text, one_line
from index.readers.credentials import holds_secret

MAX_WORD_LENGTH = 40
"""A longer value in ASCII without a space is a key, an address or encoded data."""

_INLINE = re.compile(
    r"(?:\w+-)?(?:[biu]|em|strong|span|style|su[bp]|italic|bold|emphasis|hi|font)|[wa]-[rt]"
)
_WORD_PROPERTIES = re.compile(r"[wa]-(?:[rp]Pr|proofErr|bookmark\w+|lastRenderedPageBreak)")
_BLOCK = re.compile(
    r"(?:\w+-)?(?:[pl]|(?:sim)?para(?:graph)?|title|head(?:ing)?|h\d|div|br|lb|sec(?:tion)?|note|"
    r"(?:list-?)?item|li|t[dhr]|entry|row|cell|line(?:-break)?|(?:foot|end)note|fn|tab|s)"
)
_UNSEEN = re.compile(r"(?:\w+-)?(?:script|styles|instrText|delText|binData|binary-data)")
_TEXT_ATTRIBUTES = ("text", "title", "body", "label", "description", "_note")
_STYLE_ATTRIBUTES = re.compile(r"xmlns|class|style|font|face|schemaLocation", re.IGNORECASE)
_HTML = re.compile(r"</[a-z][\w:-]*>|<br ?/?>", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{60}[A-Za-z0-9+/=\s]*+")
_LONE_WORD = re.compile(r"[^\W\d_]+(?:[-'’/.][^\W\d_]+)*[.,:;!?]?|[A-Z]{0,8}[-#]?\d[\d.,/-]{0,15}")
_FLAGS = ("true", "false", "null")
_PHRASE = re.compile(r"[^\W\d_]{2}[,.:;!?]? +\w|[^\0-\u0dff\W]{4}")  # Some scripts have no spaces.
_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[|]]>|<[/?!]?[^\W\d][^<>]*+>", re.DOTALL)


def is_phrase(text: str) -> bool:
    """Return whether the text has two words in a row, as no name of a setting has."""
    return bool(_PHRASE.search(text))


def html_text(source: str) -> str:
    """Return a value as text. If it is HTML, a blank line still parts its paragraphs."""
    if not _HTML.search(source):
        return clean_text(source).strip()
    from index.readers.formats.html import fragment_paragraphs, joined

    return joined(fragment_paragraphs(source.replace("\n\n", "<p>")))


def json_texts(value: object, name: str = "") -> Iterator[str]:
    """Yield the strings of a JSON value that a person would read, in order."""
    if isinstance(value, str):
        yield from _readable(name, value)
    elif isinstance(value, list):
        for item in value:
            yield from json_texts(item, name)
    elif isinstance(value, dict):
        name = setting_name(value)
        for key, item in value.items():
            yield from _readable("", key) if len(key.split()) > 3 else ()  # as in questions
            yield from json_texts(item, name if key.lower() == "value" else key)


def xml_texts(element: Element) -> Iterator[str]:
    """Yield the paragraphs of an element, and the attributes that hold words."""
    if _UNSEEN.fullmatch(element.tag):
        return
    setting = setting_name(element.attrib)
    for name, value in element.items():
        if name in _TEXT_ATTRIBUTES or (is_phrase(value) and not _STYLE_ATTRIBUTES.search(name)):
            yield from _readable(setting if name == "value" else name, value)
    name = setting if _names_secret(setting) else element.tag
    pieces: list[str] = []
    is_secret_next = False  # as after <key>Password</key>
    for piece in _contents(element):
        if isinstance(piece, str):
            pieces.append(piece)
        else:
            yield from _readable(name, _unwrapped(pieces))
            yield from () if is_secret_next else xml_texts(piece)
            pieces = []
            is_secret_next = piece.tag.lower() in ("key", "name") and _names_secret(piece.text)
    yield from _readable(name, _unwrapped(pieces))


def texts_between_tags(source: str) -> Iterator[str]:
    """Yield the text of XML that is not well-formed, as far as its tags can be told."""
    name, at = "", 0
    for tag in _MARKUP.finditer(source + "<end>"):
        yield from _readable(name, _unwrapped([unescape(source[at : tag.start()])]))
        name, at = tag[0].strip("<>").partition(" ")[0], tag.end()


def join_paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(texts)


def _contents(element: Element, is_in_text: bool = False) -> Iterator[str | Element]:
    """Yield an element's content in order: strings for text, and elements for other children.

    Inline children are flattened into strings. Word's formatting properties are dropped.
    """
    own = [element.text or "", *(child.tail or "" for child in element)]
    is_in_text = is_in_text or any(map(str.strip, own))
    yield own[0]
    for child, tail in zip(element, own[1:], strict=True):
        is_block = _BLOCK.fullmatch(child.tag) or _UNSEEN.fullmatch(child.tag)
        if _INLINE.fullmatch(child.tag):
            yield from _contents(child, is_in_text)
        elif is_in_text and not is_block and not _names_secret(child.tag):
            yield from _contents(child, is_in_text)
            yield "" if tail else " "  # as between the parts of a name
        elif not _WORD_PROPERTIES.fullmatch(child.tag):
            yield child
        yield tail


def _names_secret(name: str | None) -> bool:
    return holds_secret((name or "").strip()[:MAX_WORD_LENGTH], "")


def setting_name(fields: Mapping[str, object]) -> str:
    """Return what a pair such as {"key": "password", "value": "x"} calls its value."""
    return str(fields.get("key") or fields.get("name") or "")


def _unwrapped(pieces: list[str]) -> str:
    return join_paragraphs(filter(None, map(one_line, re.split(r"\n\s*\n", "".join(pieces)))))


def _readable(name: str, value: str) -> Iterator[str]:
    if not (value := value.strip()) or _BASE64.fullmatch(value) or holds_secret(name, value):
        return
    if not (text := html_text(value)) or text in _FLAGS:
        return
    is_one_token = text.isascii() and not re.search(r"\s", text)
    if not is_one_token or (len(text) <= MAX_WORD_LENGTH and _LONE_WORD.fullmatch(text)):
        yield text
