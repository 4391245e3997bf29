"""Extracts the text that a mail program shows for one part of a message."""

import re
from email.message import Message
from typing import Any

from index.readers.cleaning import clean_text
from index.readers.streams import decode

MAX_LINK_LENGTH = 120
"""A longer address is dropped from the text, since nobody types or reads it."""

_TAG = r"(?:!doctype|html|head|body|meta|style|div|p|br|table|tr|td|span|font|center|h\d|ul|a|b)"
_OPENS_AS_HTML = re.compile(rf"<{_TAG}[\s/>]", re.IGNORECASE)
_HTML_BREAK = re.compile(r"<br ?/?>|</(?:p|div|td|a)>", re.IGNORECASE)
_HTML_BREAK_AT_END = re.compile(rf"(?:{_HTML_BREAK.pattern}|</html>|</table>)$", re.IGNORECASE)
_MIN_HTML_BREAKS = 3
_FLOWED_BREAK = re.compile(r"(?<!^--) \n(?=[^>\n])", re.MULTILINE)
_LINK = re.compile(
    r" ?(?:<(?P<angled>https?://[^\s<>]++)>|\[(?P<squared>https?://[^\s\[\]]++)\]"
    r"|\( ?(?P<rounded>https?://[^\s()]++) ?\)|(?P<bare>https?://[^\s<>]++))"
    r"| ?<(?:mailto|tel):[^\s<>]++>|\[cid:[^\s\[\]]++\]"
)
_TRACKING = re.compile(
    r"[?&;](?:utm_\w+|mc_[ce]id|fbclid|gclid|mkt_tok|_hsenc|trk|upn)="
    r"|://(?:clicks?|track(?:ing)?|links?|trk)\.|/(?:track|click)[/?]"
    r"|(?<![a-z\d])(?=[a-z]*+\d)[a-z\d]{16}",  # a token that names the recipient
    re.IGNORECASE,
)


def body_text(part: Message) -> str:
    """Return the text of a part that is plain text or HTML."""
    content: Any = part.get_payload(decode=True)
    source = clean_text(decode(content, part.get_content_charset())).strip()
    if part.get_content_subtype() == "html" or _is_html(source):
        from index.readers.formats import html

        if part.get("content-location", "").startswith("http"):  # a web page saved as MHTML
            return html.read_page(source).text
        source = html.joined(html.fragment_paragraphs(source))
    elif str(part.get_param("format")).lower() == "flowed":
        source = _FLOWED_BREAK.sub(
            "" if str(part.get_param("delsp")).lower() == "yes" else " ", source
        )
    return _LINK.sub(_unless_tracking, source).strip()


def _is_html(source: str) -> bool:
    """Return whether a plain-text part is really HTML, and does not just quote a tag or two."""
    breaks = len(_HTML_BREAK.findall(source))
    is_framed = _OPENS_AS_HTML.match(source) or _HTML_BREAK_AT_END.search(source[-20:])
    return breaks >= _MIN_HTML_BREAKS or bool(is_framed and (breaks or "</" in source))


def _unless_tracking(link: re.Match[str]) -> str:
    address = link[link.lastgroup] if link.lastgroup else None
    is_readable = address and len(address) <= MAX_LINK_LENGTH and not _TRACKING.search(address)
    return link[0] if is_readable else ""
