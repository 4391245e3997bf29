"""Removes the hidden and the deleted text from RTF, which anydoc would read as any other."""

import re

_HIDES = re.compile(rb"\\(?:v|deleted)(?![a-zA-Z0])")
_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]++)(?P<number>-?\d{1,10})? ?|\\'[\da-fA-F]{2}|\\.|[{}]|[^\\{}]++", re.S
)
_CHARACTERS = {  # the control words that stand for text
    *(b"u", b"tab", b"emdash", b"endash", b"bullet"),
    *(b"lquote", b"rquote", b"ldblquote", b"rdblquote"),
}


def without_unseen_text(rtf: bytes) -> bytes:
    """Return the RTF without the text that is hidden, or deleted as a tracked change."""
    if not _HIDES.search(rtf):
        return rtf
    kept, at = bytearray(), 0
    groups = [frozenset[bytes]()]  # the properties that hide the text of each open group
    while token := _TOKEN.match(rtf, at):
        word, number, at = token["word"], token["number"], token.end()
        if token[0] == b"{":
            groups.append(groups[-1])
        elif token[0] == b"}":
            del groups[max(len(groups) - 1, 1) :]
        elif word in (b"v", b"deleted"):
            groups[-1] = groups[-1] - {word} if number == b"0" else groups[-1] | {word}
        elif word == b"plain":
            groups[-1] = frozenset()
        elif word == b"bin":  # Raw bytes follow, and may look like braces.
            at += max(int(number or 0), 0)
        elif groups[-1] and token[0] != rb"\*" and (word is None or word in _CHARACTERS):
            continue
        kept += rtf[token.start() : at]
        if word and word != b"bin" and groups[-1] and not token[0].endswith(b" "):
            kept += b" "  # What ended the control word may be dropped next.
    return bytes(kept)
