"""Reduces the syntax that Obsidian, Hugo, Jekyll, MDX and MkDocs add to its visible words.

One pass finds each construct, and steps over code, where the same signs mean something else. No
pattern scans past the start of the next construct of its kind, so unclosed ones take linear time.
"""

import re
from dataclasses import dataclass

_QUERY_LANGUAGES = frozenset(
    {"dataview", "dataviewjs", "query", "tasks", "base", "compressed-json"}
)
_INLINE_QUERY = re.compile(r"`(?:\$=|= *this\.|= *date\()")
_SHOWN_ATTRIBUTE = re.compile(r"""\b(?:title|label|caption|summary)=(?:"([^"]*)"|'([^']*)')""")
_FOOTNOTE_LABEL = re.compile(r"^[ \t>]*+\[\^([^\s\[\]]++)\]:", re.MULTILINE)
_EXPRESSION = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"

_CONSTRUCTS = {
    "fence": r"^[ \t>]*+(?:[-*+][ ]++|\d++\.[ ]++)?(?P<bar>`{3,}+|~{3,}+)(?P<language>[^\n`]*+)$"
    r"(?s:.*?)(?:^[ \t>]*+(?P=bar)[`~]*+[ \t]*+$|\Z)",
    "code": rf"(?<!`)(?P<ticks>`++){_IN_PARAGRAPH}{{0,1000}}?(?<!`)(?P=ticks)(?!`)",
    "escape": r"\\[^\w\s]",
    "raw": r"\{%-?\s*+(?:raw|highlight\b[^%\n]*+)\s*+-?%\}(?P<verbatim>(?s:.*?))"
    r"(?:\{%-?\s*+end(?:raw|highlight)\s*+-?%\}|\Z)",
    "unseen": "|".join(
        (
            r"^[ \t]*+%%(?s:(?!%%).)*+%%",  # Obsidian's comments
            r"(?<![\w%])%%(?s:(?!%%).)*+%%[ \t]*+$(?<=\n%%)",
            rf"(?<![\d%])%%(?:(?!%%){_IN_PARAGRAPH})*+%%",
            r"\{%-?\s*+comment\s*+-?%\}(?s:.*?)(?:\{%-?\s*+endcomment\s*+-?%\}|\Z)",
            r"\{/\*(?s:(?!\*/\}|\{/\*).)*+\*/\}",  # MDX's comments
            r"!\[\[[^\[\]\n]*+\]\]",  # an embedded picture or note
            r"(?<=\s)\^[A-Za-z0-9-]{4,}+$",  # a block's id
            r"(?:(?<=>)|(?<=>[ ]))\[![\w-]++\][+-]?",  # a callout's kind
            r"\{(?::|\#(?=[\w-]++[ }])|\.(?=[a-z]))[^{}\n]*+\}",  # classes and ids for the HTML
            r"^\[(?:TOC|\[_TOC_\])\]$",
        )
    ),
    "module": r"^import\s++(?:(?:[\w*, ]|\{[^{}]*+\})+?\s?from\s++)?['\"][^'\"\n]++['\"];?[ \t]*+$"
    r"|^export[ ](?:default[ ]|function[ ]\w|const[ ]\w++[ ]*+=|\{).*+(?:\n++[ \t})\]].*+)*+",
    "wiki_link": r"\[\[(?P<target>[^\s\[\]][^\[\]\n]*+)\]\](?!\()",
    "footnote": r"^[ \t>]*+\[\^[^\s\[\]]++\]:",
    "footnote_mark": r"\[\^(?P<label>[^\s\[\]]++)\]",
    "template": r"\{\{(?s:(?!\{\{|\}\}).){0,2000}+\}\}|\{%(?s:(?!\{%|%\}).){0,2000}+%\}",
    "component": rf"</?(?:[A-Z][a-z][\w.]*+|[a-z]\w*+(?=\s[^<>{{]*+(?<==)\{{))"
    rf"""(?:\s(?:[^<>{{}}"']|"[^"<]*+"|'[^'<]*+'|{_EXPRESSION})*+|/)?>""",
    "admonition": r"^[ \t]*+(?::{3,}+[ ]*+(?:\{[^{}\n]*+\}|[\w-]*+)|(?:!!!|\?\?\?\+?)[ ]++[\w-]++"
    r'|===[ ](?="))(?P<heading>.*+)',
    "highlight": r"(?<![=\w])==(?P<marked>[^\s=][^=\n]*+)(?<!\s)==(?!=)",
}
_OPENING = r"(?=^|[`\\{%!^\[<=])"  # spares trying every construct at every character
_ANY = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _CONSTRUCTS.items())
_CONSTRUCT = re.compile(f"{_OPENING}(?:{_ANY})", re.MULTILINE)


@dataclass(frozen=True)
class CommonMark:
    source: str
    indents_prose: bool
    """Whether indented lines continue a component, note or footnote, and so are not code."""


def to_commonmark(source: str) -> CommonMark:
    footnotes = set(_FOOTNOTE_LABEL.findall(source))
    kinds: set[str | None] = set()

    def replacement(match: re.Match[str]) -> str:
        if match.lastgroup == "footnote_mark" and match["label"] not in footnotes:
            return match[0]  # a regular expression, perhaps
        kinds.add(match.lastgroup)
        return _shown(match)

    plain = _CONSTRUCT.sub(replacement, source)
    return CommonMark(plain, not kinds.isdisjoint({"component", "admonition", "footnote"}))


def _shown(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "fence":
            return "" if match["language"].strip().lower() in _QUERY_LANGUAGES else match[0]
        case "code":
            return "" if _INLINE_QUERY.match(match[0]) else match[0]
        case "escape":
            return match[0]
        case "raw":
            return match["verbatim"]
        case "wiki_link":
            return _link_text(match["target"])
        case "footnote":
            return "\n"
        case "template" | "component":
            captions = ["".join(quoted) for quoted in _SHOWN_ATTRIBUTE.findall(match[0])]
            return "".join(f" {caption}\n" for caption in captions)
        case "admonition":
            return "\n" + match["heading"].strip(' "[]') + "\n"
        case "highlight":
            return _CONSTRUCT.sub(_shown, match["marked"])
    return ""


def _link_text(target: str) -> str:
    """Return the text of a wiki link: its alias, or else its note and heading."""
    path, bar, alias = target.partition("|")
    if bar:
        return alias
    note, *headings = path.split("#")
    parts = [note.rpartition("/")[2].removesuffix(".md"), *headings]
    return " ".join(part for part in parts if part and not part.startswith("^"))
