"""Reads BibTeX and BibLaTeX files."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import IO

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import Entry, ParsingFailedBlock, String

from index.readers import limits
from index.readers.cleaning import clean_text, one_line
from index.readers.context import ReadContext
from index.readers.formats.latex import MORE_SYMBOLS, phrase_text
from index.readers.records.lines import Record, Revised
from index.readers.references.fields import build_documents, reference
from index.readers.skips import SkipKind, Skipped, UnreadableError
from index.readers.streams import decode, read_whole, record_too_large
from index.text.documents import Document

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # we report bad entries

_NAMES = {
    "title": "title booktitle",
    "abstract": "abstract",
    "authors": "author editor",
    "year": "year date",
    "journal": "journal journaltitle booktitle",
    "keywords": "keywords author_keywords keyword",
    "volume": "volume",
    "issue": "number issue",
    "pages": "pages eid",
    "publisher": "publisher",
    "issn": "issn isbn",
    "language": "language",
    "original_title": "origtitle",
    "pmid": "pmid",
}
_MAX_STRING_LENGTH = 10_000  # strings made of strings could otherwise double at each step
_SYNTAX = re.compile(r'\\.|[{}"]|(?P<entry>@\w+[ \t]*[{(])|(?P<comment>(?<![^\s,{}"])%)')
_LITERAL_SIGN = re.compile(
    r"(?<![^\s(])~(?= ?\d)"
    r"|(?<![\\$])\$(?=\d[\d.,]*+(?:[ -]?[a-zA-Z]{2}|[kKmM]?[;:)]|[kKmM]?[-/– ]*+\$\d|[kKmM]?$))"
)
_COMMAND = re.compile(r"\\([a-zA-Z]+)")


def read(stream: IO[bytes], context: ReadContext) -> Iterator[Document | Skipped]:
    records = list(_records(clean_text(decode(read_whole(stream, limits.MAX_TEXT_BYTES)))))
    return build_documents(lambda: iter(records), context, "key", is_id_local=True)


def _records(source: str) -> Iterator[Record]:
    strings: dict[str, str] = {}
    blocks = [  # an entry with a repeated key or field is usable
        (block.ignore_error_block or block) if isinstance(block, ParsingFailedBlock) else block
        for block in parse_string(_without_comments(source), parse_stack=[]).blocks
    ]
    keys = Counter(block.key for block in blocks if isinstance(block, Entry))
    for block in blocks:
        line = (block.start_line or 0) + 1
        if isinstance(block, String):
            strings[block.key.lower()] = _resolve(block.value, strings)[:_MAX_STRING_LENGTH]
        elif isinstance(block, Entry):
            yield line, _reference(block, strings, block.key if keys[block.key] == 1 else "")
        elif isinstance(block, ParsingFailedBlock):
            yield line, UnreadableError(SkipKind.MALFORMED, "a brace or a quote is not closed")


def _without_comments(source: str) -> str:
    """Cut the comments that stand outside the values, as Biber does. Inside one, % is a sign."""
    if "%" not in source:
        return source
    lines, depth, is_quoted = [], 0, False
    for line in source.split("\n"):
        for token in _SYNTAX.finditer(line):
            is_in_value = depth > 1 or is_quoted
            if token["comment"] and not is_in_value:
                line = line[: token.start()]
                break
            if token["entry"] and not (is_in_value and token.start()):
                depth, is_quoted = 1, False  # even after an entry that was left open
            else:
                opens = token[0] == "{" or bool(token["entry"] and token[0].endswith("{"))
                depth = max(depth + opens - (token[0] == "}"), 0)
                is_quoted ^= token[0] == '"' and depth == 1
        lines.append(line)
    return "\n".join(lines)


def _reference(entry: Entry, strings: dict[str, str], key: str) -> object:
    raw = {field.key.lower(): _resolve(field.value, strings) for field in reversed(entry.fields)}
    record = _convert(raw, key, entry.entry_type, _text)
    if key or not isinstance(record, dict):
        return record
    former = _convert(raw, key, entry.entry_type, _former_text)  # Its id was a hash of its text.
    return Revised(record, former) if isinstance(former, dict) else record


def _text(value: str) -> str:
    """Return a value as text. Databases leave the ~ of "about" and the $ of a price unescaped."""
    signs = {"~": r"{\textasciitilde}", "$": r"\$"}
    value = value.replace(r"{\textasciicircum}", r"{\string^}")  # It is the sign, not the accent.
    return phrase_text(_LITERAL_SIGN.sub(lambda sign: signs[sign[0]], value))


def _former_text(value: str) -> str:
    return phrase_text(_COMMAND.sub(lambda x: "{}" if x[1] in MORE_SYMBOLS else x[0], value))


def _convert(raw: dict[str, str], key: str, kind: str, text: Callable[[str], str]) -> object:
    fields = {
        name: [raw[x] for x in names.split() if raw.get(x)][:1] for name, names in _NAMES.items()
    }
    fields["authors"] = [name for x in fields["authors"] for name in _split(x, r"\sand\s")]
    fields["keywords"] = [
        word for x in fields["keywords"] for word in re.split(";" if ";" in x else ",", x)
    ]
    fields = {name: [one_line(text(x)) for x in items] for name, items in fields.items()}
    verbatim = {name: [re.sub(r"[\\{}]", "", raw.get(name, ""))] for name in ("doi", "url")}
    return reference(fields | verbatim | {"key": [key], "type": [kind]})


def _resolve(value: str, strings: dict[str, str]) -> str:
    """Return a field's value, whose parts are joined by #.

    Each part is in braces or quotes, or is the name of a string.
    """
    parts, size = [], 0
    for part in map(str.strip, _split(value, "#")):
        parts.append(part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part))
        if (size := size + len(parts[-1])) > limits.MAX_RECORD_CHARACTERS:
            raise record_too_large()
    return "".join(parts)


def _split(value: str, separator: str) -> Iterator[str]:
    """Split the value at each separator that is outside braces and quotes."""
    depth, start, is_quoted = 0, 0, False
    for match in re.finditer(rf'\\.|[{{}}"]|({separator})', value):
        depth += (match[0] == "{") - (match[0] == "}")
        is_quoted ^= match[0] == '"' and depth == 0
        if match[1] and depth == 0 and not is_quoted:
            yield value[start : match.start()]
            start = match.end()
    yield value[start:]
