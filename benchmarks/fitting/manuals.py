"""Linux's manual pages, as long technical documents whose SEE ALSO says which are related."""

import gzip
import re
from dataclasses import dataclass
from pathlib import Path

MIN_CHARACTERS = 3_000

_SEE_ALSO = re.compile(r'^\.SH "?SEE ALSO.*', re.M | re.S)
_REFERENCE = re.compile(r"^\.BR (\S+) \((\d)\w*\).*$", re.M)
_COMMENT = re.compile(r"""^[.']\\".*\n|^\.TH .*\n""", re.M)
_PARAGRAPH = re.compile(r"^\.(?:PP|P|IP|TP|SH|SS)\b", re.M)
_MARKUP = re.compile(r'^\.\w+|\\f\w|\\\[\w+\]|\\\(..|\\.|"', re.M)


@dataclass(frozen=True)
class Page:
    name: str
    text: str
    """Without its references to other pages, which would give the answer away."""
    see_also: frozenset[str]


def read_pages(debian: Path) -> list[Page]:
    """`debian` holds the unpacked packages `manpages` and `manpages-dev`."""
    pages = []
    for path in sorted(debian.glob("usr/share/man/man[2-7]/*.gz")):
        source = "" if path.is_symlink() else gzip.decompress(path.read_bytes()).decode()
        source = _COMMENT.sub("", source)
        cited = _REFERENCE.findall("".join(_SEE_ALSO.findall(source)))
        body = _REFERENCE.sub("", _SEE_ALSO.sub("", source)).partition(".SH NAME\n")[2]
        paragraphs = (_MARKUP.sub(" ", each).split() for each in _PARAGRAPH.split(body))
        text = "\n\n".join(" ".join(words) for words in paragraphs if words)
        if len(text) >= MIN_CHARACTERS:
            pages.append(Page(path.stem, text, frozenset(map(".".join, cited))))
    return pages
