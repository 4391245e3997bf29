"""Strips the markup from LaTeX, in one pass over its tokens.

No file is included. An unknown command is dropped, and its arguments are kept as text.
pylatexenc names the symbols; its own converter is slow, and fails on common commands such as href.
"""

import re
from functools import cache
from typing import IO
from unicodedata import normalize

from index.readers import limits
from index.readers.cleaning import one_line, with_title
from index.readers.content import Content
from index.readers.formats.plain import read_text

_TOKEN = re.compile(r"\\[a-zA-Z@]++\*?|\\.|\$\$?|[{}&~]|[^\\${}&~]++", re.DOTALL)
_COMMENT = re.compile(r"(\\(?:url|href)\{[^{}\n]*+\}|\\.)|%.*+(\n[ \t]*+(?!\n))?")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_OPTION = re.compile(r"[ \t]*+(?:\[[^\[\]]{0,500}+\][ \t]*+)++")
_BEFORE_ARGUMENT = re.compile(r"\s*+(?:\[[^\[\]]{0,500}+\]\s*+|#\d)*+(?:(\\[a-zA-Z@]++)|(?=\{))")
_ACCENTED = re.compile(r"\s*+(?:\{\s*+\\?([a-zA-Z]?)\s*+\}|\\([ij])\b ?|([a-zA-Z]))")
_ABBREVIATION = re.compile(
    r"\\(?:(?:re)?newcommand|def)\*?\{?\\([a-zA-Z]++)\}?\{((?:[^{}#]|\{[^{}#]{0,80}+\}){1,80}+)\}"
)
_END_OF_MATH = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”"}
_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdckb",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331",
        strict=True,
    )
)


def _each(names: str, value: int = 1) -> dict[str, int]:
    return dict.fromkeys(names.split(), value)


MORE_SYMBOLS = {
    **dict.fromkeys(("textless", "lt"), "<"),
    **dict.fromkeys(("textgreater", "gt"), ">"),
    "textbar": "|",
    "textunderscore": "_",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textleq": "≤",
    "textgeq": "≥",
    "slash": "/",
    "S": "§",
    "pounds": "£",
    "euro": "€",
    **{
        prefix + name: letter
        for prefix in ("text", "up")
        for name, letter in zip(
            _each("alpha beta gamma delta epsilon eta theta kappa lambda pi rho sigma tau chi"),
            "αβγδεηθκλπρστχ",
            strict=True,
        )
    },
    "upmu": "μ",
}
"""The symbols that reference managers write and pylatexenc does not name."""


_UNREAD_ARGUMENTS = {
    **_each("label ref eqref pageref autoref cref Cref vref nameref url href hyperref index"),
    **_each("input include includegraphics includepdf lstinputlisting graphicspath bibitem"),
    **_each("documentclass usepackage RequirePackage usetikzlibrary usetheme usecolortheme"),
    **_each("bibliography bibliographystyle addbibresource pagestyle thispagestyle pagenumbering"),
    **_each("vspace hspace color textcolor colorbox rowcolor cellcolor cline cmidrule parbox"),
    **_each("hypersetup geometry lstset tikzset captionsetup selectlanguage foreignlanguage"),
    **_each("author date thanks email affiliation address institute scalebox raisebox todo"),
    **_each("newcommand renewcommand providecommand DeclareMathOperator def newtheorem let", 2),
    **_each("setlength addtolength setcounter addtocounter multicolumn multirow resizebox", 2),
    **_each("rule fontsize markboth", 2),
    **_each("newenvironment renewenvironment definecolor addcontentsline", 3),
}
"""How many of a command's arguments hold no prose."""
_UNREAD_ENVIRONMENTS = _each(
    "equation align alignat eqnarray gather multline displaymath math tikzpicture picture "
    "comment thebibliography filecontents CCSXML"
)
_VERBATIM = _each("verbatim Verbatim lstlisting minted")
_ENVIRONMENT_ARGUMENTS = _each("tabular longtable minipage subfigure multicols column minted") | (
    _each("tabularx wrapfigure list", 2)
)
_HEADINGS = _each(
    "part chapter section subsection subsubsection paragraph subparagraph caption frametitle "
    "subtitle abstract"
)
_SPACES = {
    **dict.fromkeys(("\\", "newline", "item"), "\n"),
    **dict.fromkeys((" ", "\n", ",", ";", ":", "quad", "qquad", "and", "hfill", "footnote"), " "),
    "par": "\n\n",
    "%": "%",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "today": "",
    "-": "",
}


def read(stream: IO[bytes]) -> Content:
    source = read_text(stream)
    if len(source) > limits.MAX_RENDERED_CHARACTERS:
        return Content(source)
    source = _COMMENT.sub(lambda match: match[1] or "", source)
    source = _expand_macros(source)
    preamble, begins, body = source.partition(r"\begin{document}")
    body = body.partition(r"\end{document}")[0] if begins else preamble
    title, keywords = (one_line(_argument_text(source, name)) for name in ("title", "keywords"))
    abstract = _argument_text(preamble, "abstract") if begins else ""
    text = with_title(title, f"{abstract}\n\n{_Converter(body).text()}".strip())
    author = one_line(_argument_text(source.replace(r"\and", ","), "author")).replace(" ,", ",")
    metadata = {"author": author, "keywords": [*filter(None, re.split(" ?[,;] ?", keywords))]}
    heading = one_line(_argument_text(body, "(?:chapter|section)"))
    return Content(text, title or heading or None, {k: v for k, v in metadata.items() if v})


def phrase_text(source: str) -> str:
    """Return a BibTeX value as plain text. A %, an & and a lone $ are taken literally."""
    if not re.search(r"[\\{}$~`']|--", source):
        return source
    plain = "[&$]" if source.replace(r"\$", "").count("$") % 2 else "&"
    return _Converter(re.sub(rf"(?<!\\)({plain})", r"\\\1", source)).text()


def _expand_macros(source: str) -> str:
    """Expand, once, the short commands that take no argument, such as a method's name."""
    meanings = dict(_ABBREVIATION.findall(source))
    return re.sub(
        r"\\(?:([a-zA-Z]++)|.)",
        lambda match: f"{{{meanings[match[1]]}}}" if match[1] in meanings else match[0],
        _ABBREVIATION.sub("", source),
    )


def _argument_text(source: str, command: str) -> str:
    if not (match := re.search(rf"\\{command}\*?\s*+(?:\[[^\[\]]*+\]\s*+)?(?=\{{)", source)):
        return ""
    return _Converter(source[match.end() : _end_of_group(source, match.end())]).text()


def _end_of_group(source: str, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(source, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if depth == 0:
            return brace.end()
    return len(source)


class _Converter:
    def __init__(self, source: str) -> None:
        self._source, self._at = source, 0
        self._group_ends: list[str] = []
        """What to write at the end of each open group."""
        self._next_group_end = ""
        self._absent: set[str] = set()

    def text(self) -> str:
        pieces = []
        while token := _TOKEN.match(self._source, self._at):
            self._at = token.end()
            pieces.append(self._convert(token[0]))
        lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
        text = re.sub(r" (?=[.,;](?:\s|$))", "", "\n".join(lines))  # where a citation stood
        return normalize("NFC", re.sub(r"\n{3,}", "\n\n", text).strip())

    def _convert(self, token: str) -> str:
        if token in _END_OF_MATH:
            formula = self._until(_END_OF_MATH[token])
            return _formula_text(formula) if token in ("$", r"\(") else " "
        if token == "{":
            self._group_ends.append(self._next_group_end)
            self._next_group_end = ""
            return ""
        if token == "}":
            return self._group_ends.pop() if self._group_ends else ""
        if token in ("&", "~"):
            return " "
        if token.startswith("\\"):
            return self._command(token[1:].removesuffix("*"))
        return re.sub("---?|``|''", lambda match: _LIGATURES[match[0]], token)

    def _command(self, name: str) -> str:
        if name in _ACCENTS and (letter := self._skip(_ACCENTED)):
            base = letter[letter.lastindex or 1]
            return base + _ACCENTS[name] if base else ""
        if name in ("begin", "end"):
            return self._environment(self._argument().removesuffix("*"), name == "begin")
        if name == "verb" and self._at < len(self._source):
            self._at += 1
            return self._until(self._source[self._at - 1])
        if name == "iffalse":
            self._until(r"\fi")
        if name in _UNREAD_ARGUMENTS or name in ("title", "keywords") or "cite" in name.lower():
            for _ in range(_UNREAD_ARGUMENTS.get(name, 1)):
                self._argument()
            return ""
        if name in _symbols() and name not in _SPACES:
            is_letter = name.isalpha() and len(name) <= 2  # as in Stra\ss e
            self._at += is_letter and self._source.startswith(" ", self._at)
            return _symbols()[name]
        if name not in ("item", " ", "\n", "%"):
            self._skip(_OPTION)
        if name in _HEADINGS:
            self._next_group_end = "\n\n"
            return "\n\n"
        return _SPACES.get(name, "")

    def _environment(self, name: str, is_begun: bool) -> str:
        if is_begun:
            self._skip(_OPTION)
            for _ in range(_ENVIRONMENT_ARGUMENTS.get(name, 0)):
                self._argument()
            if name in _UNREAD_ENVIRONMENTS or name in _VERBATIM:
                inside = self._until(rf"\end{{{name}")
                self._at += self._source.startswith("*", self._at)
                self._group_ends.append("")  # for the brace that closes the name
                return f"\n\n{inside}\n\n" if name in _VERBATIM else "\n"
        return "\n\n"

    def _argument(self) -> str:
        """Skip the next argument and the options before it, and return the argument."""
        if not (before := self._skip(_BEFORE_ARGUMENT)) or before[1]:
            return ""
        start, self._at = self._at, _end_of_group(self._source, self._at)
        return self._source[start + 1 : self._at - 1]

    def _skip(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self._source, self._at)
        self._at = match.end() if match else self._at
        return match

    def _until(self, closing: str) -> str:
        """Consume and return the text up to `closing`. If that never comes, consume nothing."""
        end = -1 if closing in self._absent else self._source.find(closing, self._at)
        if end < 0:
            self._absent.add(closing)  # so that the rest is not searched again and again
            return ""
        start, self._at = self._at, end + len(closing)
        return self._source[start:end]


def _formula_text(formula: str) -> str:
    """Return an inline formula as text, since it is often a name such as CO$_2$."""
    named = re.sub(r"\\([a-zA-Z]+|.)", lambda match: _symbols().get(match[1], ""), formula)
    return re.sub(r"[{}^_]", "", named)


@cache
def _symbols() -> dict[str, str]:
    from pylatexenc.latex2text import get_default_latex_context_db

    macros = get_default_latex_context_db().iter_macro_specs()
    texts = {macro.macroname: macro.simplify_repl for macro in macros}
    return (
        {"%": "%"}
        | MORE_SYMBOLS
        | {name: text for name, text in texts.items() if isinstance(text, str) and len(text) == 1}
    )
