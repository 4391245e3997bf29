"""Converts Jira's wiki markup to text. What a code block holds is kept as it is."""

import re

_VERBATIM = re.compile(r"\{(?:code|noformat)(?::[^{}\n]{0,200})?\}")
_ESCAPED = re.compile(r"\\([][{}*_!|+^~?#-])")
_ESCAPE_OFFSET = 0x10FF00  # An escaped sign hides among the private characters meanwhile.
_HIDDEN = {_ESCAPE_OFFSET + code: code for code in range(128)}
_LINK_TARGET = r"(?:https?://|ftp://|file:|mailto:|[#^~/]|[A-Z][A-Z\d_]+-\d)"
_RULES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\{panel:(?:[^{}\n|]{0,80}\|){0,9}title=([^{}\n|]{0,200})[^{}\n]{0,200}\}", r"\1\n"),
        (r"\{(?:color|anchor|status)(?::[^{}\n]{0,200})?\}", ""),
        (r"\{(?:quote|panel|expand|info|note|tip|warning)(?::[^{}\n]{0,200})?\}", "\n"),
        (
            r"![^\s!|][^!|\n]{0,300}?\.(?i:png|jpe?g|gif|bmp|svg|webp|mp4|mov)(?:\|[^!\n]{0,300})?!",
            "",
        ),
        (r"!https?://[^\s!|]{1,2000}(?:\|[^!\n]{0,300})?!", ""),
        (r"\[~accountid:[^][\n]{1,200}\] ?", ""),
        (rf"\[([^][|\n]{{1,500}})\|{_LINK_TARGET}[^][\n]{{0,2000}}\]", r"\1"),
        (r"\[(?:[~^]|mailto:|(?=https?://))([^][|\n]{1,2000})\]", r"\1"),
        (r"^[ \t]*+(?:h[1-6]\.|bq\.|[*#]{1,6}+(?= )|-{4,}$) *", ""),
        (r"\{([*_+^~-])\}|\{\}(?=\w)|(?<=\S)\{\}(?=\}\})", ""),  # the editor's marks within a word
        (r"\{\{(.{1,500}?)\}\}", r"\1"),
        *[
            (
                r"(?<![^\s(|*_+\"'])([*_+])(?<!__)(?=[^\s*+])(?!\1)(.{1,500}?)(?<=\S)\1(?![^\W_])",
                r"\2",
            )
        ]
        * 2,
        (r"(?<!\S)\((?:[/x!?iyn+*-]|on|off|flag(?:off)?)\)(?!\S) ?", ""),  # icons
        (r"(?<!\S)\\\\(?!\S)", "\n"),
    )
]
_TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)


def wiki_text(source: str) -> str:
    """Return a Jira description or comment as a reader of the ticket sees it."""
    parts = _VERBATIM.split(source)
    if len(parts) > 1:
        parts = [part.strip("\n") for part in parts]
    shown = (part if number % 2 else _prose(part) for number, part in enumerate(parts))
    return "\n".join(filter(None, shown))


def _prose(source: str) -> str:
    text = _ESCAPED.sub(lambda sign: chr(_ESCAPE_OFFSET + ord(sign[1])), source)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    text = _TABLE_ROW.sub(lambda row: re.sub(r"\|+", "\t", row[0]).strip(), text)
    return re.sub(r"\n{3,}", "\n\n", text.translate(_HIDDEN)).strip()
