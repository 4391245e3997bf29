"""Recognises private keys and files of credentials, which must never enter an index."""

import codecs
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import dropwhile
from pathlib import PurePath
from typing import Any, TypeVar

from index.readers.content import Content
from index.readers.skips import SkipKind, UnreadableError
from index.text.documents import Document

Text = TypeVar("Text", Content, Document)

KEY_MARK = "[private key left out]"
"""The text that replaces a private key or an access token that was pasted into a document."""

MIN_SETTINGS_SHARE = 0.6
"""A file is a settings file if this share of its lines, comments aside, are settings."""

MIN_SENTENCE_WORDS = 6
MAX_NOTE_LENGTH = 500
"""A text this short that has no sentences, and labels a password, exists to hold it."""
MAX_TITLE_ROWS = 5
"""The header of a table of logins may follow this many rows."""

_FILE_NAME = re.compile(
    r"(?:id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|ssh_host_\w+_key|secring\.gpg|kubeconfig"
    r"|[._]netrc|\.?pgpass(?:\.conf)?|\.?htpasswd|\.git-credentials|\.(?:npm|pypi|env)rc"
    r"|\.env\..*|.*\.(?:env|ppk|p8|p12|pfx|jks|keystore|keytab|kdbx?|1pux|1pif|psafe3|tfstate)"
    r"|(?:secrets?|credentials)\.(?:ya?ml|toml|ini|xml|properties))"
    r"(?:\.(?:bak|backup|old|orig))?(?:\.gz)?~?",
    re.IGNORECASE,
)
_SUGGESTIVE_NAME = re.compile(
    r"(?:^|[\W_])(?:passwords?|credentials|creds|secrets?|token|api.?keys?"
    r"|(?:recovery|backup).?codes)[\d _()-]*(?:\.(?:txt|md|rtf|docx?|odt|xlsx?|ods))?$|\.key$",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(
    r"^PuTTY-User-Key-File-\d|^AGE-SECRET-KEY-1\w{50}|^(?:RSA )?Private-Key: \(\d+ bit"
    r"|^<KeePassFile\b|^machine \S+\s+login \S+\s+password \S+\s*$",
    re.MULTILINE,
)

# In a string of JSON or of a program, a key's line breaks are spelt out. In a reply they are
# quoted. A manual's example has dots or a few words where a real key has a long run of Base64.
_GAP = r"(?:[\s>]|\\[rn])"
_PRIVATE_KEY = re.compile(
    rf"-{{4,5}} ?BEGIN [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)? ?-{{4,5}}{_GAP}*+"
    rf"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,80}}{_GAP}*+){{0,5}}"
    rf"[A-Za-z0-9+/]{{20}}(?:(?:[A-Za-z0-9+/=]|{_GAP}){{0,20000}}+-{{4,5}} ?END [A-Z0-9 ]+-{{4,5}}"
    rf"|[A-Za-z0-9+/=]*+(?:{_GAP}++[A-Za-z0-9+/=]{{20,}}+)*+)"  # it was cut short
)

_TOKEN_PREFIXES = (
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xoxb-", "xoxp-"),
    *("sk_live_", "rk_live_", "sk-proj-", "sk-ant-", "pypi-AgE"),
)
"""The prefixes by which GitHub, GitLab, Slack, Stripe and others mark their access tokens."""
# A manual's example has a row of x's where a real token has digits among its letters.
_TOKEN = rf"(?<![A-Za-z0-9])(?:{'|'.join(_TOKEN_PREFIXES)})(?=[\w-]{{0,60}}\d)[\w-]{{20,}}+"
_KEY_OR_TOKEN = re.compile(f"{_PRIVATE_KEY.pattern}|(?a:{_TOKEN})")
_MARKS = (
    ("_", [prefix for prefix in _TOKEN_PREFIXES if "_" in prefix]),
    ("-", ["PRIVATE KEY", *(prefix for prefix in _TOKEN_PREFIXES if "_" not in prefix)]),
)
"""A character, and the marks of the secrets that contain it. The character is quicker to find."""
_LONE_TOKEN = re.compile(r"(?a)(?=.*[A-Za-z])(?=.*\d)(?=.*[A-Za-z0-9]{20})[\w+/=.-]+")
_PASSWORD = r"pass(?:word|wd|phrase)|passwort|mot.?de.?passe|contraseña|pwd"
_API_SECRET = (
    r"(?:client|api|app|consumer).?secret|(?:secret|private|api|account).?(?:access.?)?key"
    r"|(?:access|refresh|auth|api|session).?token|client.key.data|key.?base"
)
_SECRET_FIELD = re.compile(rf"(?:.*[\W_])?(?:{_PASSWORD}|{_API_SECRET})", re.IGNORECASE)
_SECRET_SETTING = re.compile(rf"(?:{_PASSWORD}|{_API_SECRET}|secret|token|_pass)$", re.IGNORECASE)
_OTHER_SECRET_SETTINGS = ("auth", "authorization", "cookie", "pass", "pin", "pw", "psk")
_ACCOUNT_FIELD = re.compile(
    r"(?:login.?)?(?:user.?(?:name|id)?|login(?:.?name)?|account|benutzer(?:name)?|identifiant"
    r"|usuario|access.?key.?id)",
    re.IGNORECASE,
)
_SETTING = re.compile(
    r"""(?:export |set |- )?["']?([\w.$:/-]+?)["']? ?\s*[=:]\s*("[^"]*"|'[^']*'|\S*?)[,;]?"""
    r"(?:\s+#.*)?|\[[^\]]+\]|- \S+|[\[\]{}],?"
)
_PLACEHOLDER = re.compile(
    r"[$<{%\[].*|[x*.]*|\d{1,3}|yes|no|true|false|null|none|required|optional|string|changeme"
    r"|your.*|.*[ _]here|expired|reset|forgotten",
    re.IGNORECASE,
)
_LABELLED_PASSWORD = re.compile(
    rf"[-* ]*(?:[\w-]+ ){{0,3}}[\w-]*?(?:{_PASSWORD}|{_API_SECRET}|\bpw)\** ?[:=]\**\s*(\S+)",
    re.IGNORECASE,
)
_CODE_FILE = re.compile(
    r"\.(?:php|inc|py|rb|[jt]s|java|cs|go|sh|ps1|xml|config|conf|cfg|cnf|ini|toml|ya?ml|tf(?:vars)?"
    r"|properties)(?:\.(?:bak|backup|old|orig))?(?:\.gz)?~?$",
    re.IGNORECASE,
)
_SETTINGS_FILE = re.compile("conf|settings", re.IGNORECASE)
_SECRET_NAME = rf"(?:{_PASSWORD}|{_API_SECRET}|secret|_pass)"
_SECRET_IN_CODE = re.compile(
    rf"""{_SECRET_NAME}(?:["']\]?\s*(?:=>|[=:])|(?-i:(?<=[A-Z]))["'],|\s*[=:])\s*["']([^"'\s]+)["'](?!\s*(?::|=>))"""
    rf"|{_SECRET_NAME}>([^<\s]+)</"  # an XML element
    r"""|;\s*(?:password|pwd)=([^;"'\s]+)""",  # a connection string
    re.IGNORECASE,
)
_URL_WITH_PASSWORD = re.compile(r"://[^\s:/@]*:[^\s/@$<{]+@")
_RANDOM_WORD = re.compile(r"(?<!\S)(?!\w+://)(?=\S*\d)(?=\S*[^\W\d])\S{6,}|\b\d{4} ?\d{4}\b")
_JSON_STRING = re.compile(r'(?<!\\)"([\w -]{1,40})"\s*:\s*"([^"\\]*)')
_TEXT_FIELDS = {"text", "body", "abstract"}
"""Records with such a field are documents. They are read, and lose only their secret fields."""

_MAX_LINE_LENGTH = 300  # only the start of a longer line is examined


def refuse_by_name(*names: str) -> None:
    """Raise if one of a file's names is that of a key, a key store or a file of credentials."""
    if any(_FILE_NAME.fullmatch(PurePath(name).name) for name in names):
        raise _refusal("its name is that of a private key or a file of credentials")


def suggests_credentials(name: str) -> bool:
    """Return whether people give this name to a list of passwords. An essay may have it too."""
    return bool(_SUGGESTIVE_NAME.search(name))


def refuse_by_content(head: bytes, name: str, is_document: bool) -> None:
    """Raise if a file of text that starts with `head` exists to hold credentials.

    `is_document` says whether the name has a document's extension. Such a file is not refused
    for a key that was pasted into it: `without_secrets` cuts that out.
    """
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    if not is_document and _PRIVATE_KEY.search(text):
        raise _refusal("it holds a private key")
    if _CODE_FILE.search(name) and _has_secret_in_code(text, name):
        raise _refusal("it is a settings file with a password or a key in it")
    if text.lstrip().startswith(("{", "[")) and _is_json_of_credentials(text):
        raise _refusal("it holds keys or passwords")
    refuse_by_text(text, name)


def refuse_by_text(text: str, name: str) -> None:
    """Raise if the text is a list of credentials, and not prose that mentions some."""
    lines = [line.strip()[:_MAX_LINE_LENGTH] for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith(("#", ";", "//"))]
    if _is_login_table(lines):
        raise _refusal("it is a table of logins with their passwords")
    is_list = suggests_credentials(name) or _SIGNATURE.search(text)
    if is_list and not _has_sentences(lines) and any(map(_RANDOM_WORD.search, lines)):
        raise _refusal("it holds keys or passwords")
    if len(text) <= MAX_NOTE_LENGTH and _is_note_of_a_secret(lines):
        raise _refusal("it is a note of a password or a token")
    settings = [match for line in lines if (match := _SETTING.fullmatch(line))]
    if len(settings) >= MIN_SETTINGS_SHARE * len(lines) and any(map(_sets_a_secret, settings)):
        raise _refusal("it is a settings file with a password or a key in it")


def holds_secret(name: str, value: str) -> bool:
    """Return whether a setting of unknown XML or JSON is a password, a key or a token."""
    is_named = _names_a_secret_setting(name) and len(value.split(None, 4)) <= 4
    is_in_value = ("=" in value and _SECRET_IN_CODE.search(value)) or (
        "@" in value and _URL_WITH_PASSWORD.search(value)
    )
    return is_named or bool(is_in_value and not _has_sentences([value]))


@lru_cache(maxsize=1024)
def _names_a_secret_setting(name: str) -> bool:
    return bool(_SECRET_SETTING.search(name)) or name.lower() in _OTHER_SECRET_SETTINGS


def refuse_login(record: Document) -> None:
    """Raise if the record is an account with its password."""
    if _is_login_header(name for name, value in record.metadata.items() if value):
        raise _refusal("it is a login with its password")


def without_secrets(whole: Text) -> Text:
    """Return the document without its private keys, tokens and fields that hold passwords."""
    text: str = whole.text
    starts = whole.page_starts
    if _may_hold_key(text):
        for key in reversed([*_KEY_OR_TOKEN.finditer(text)]):
            shift = len(KEY_MARK) - len(key[0])
            starts = tuple(at if at <= key.start() else max(at, key.end()) + shift for at in starts)
        text = _KEY_OR_TOKEN.sub(KEY_MARK, text)
        if text != whole.text and not text.replace(KEY_MARK, "").strip():
            raise _refusal("it holds a private key or a token")
    title, metadata = _scrub(whole.title), _scrub(whole.metadata)
    if (text, title, metadata) == (whole.text, whole.title, whole.metadata):
        return whole
    return replace(whole, text=text, title=title, metadata=metadata, page_starts=starts)


def _may_hold_key(text: str) -> bool:
    """Rule out most texts by substring search, which is much quicker than the pattern."""
    if len(text) <= 20:
        return False
    return any(rarest in text and any(map(text.__contains__, marks)) for rarest, marks in _MARKS)


def _scrub(value: Any) -> Any:
    if isinstance(value, str):
        return _KEY_OR_TOKEN.sub(KEY_MARK, value) if _may_hold_key(value) else value
    if isinstance(value, list):
        return [*map(_scrub, value)]
    if isinstance(value, Mapping):
        return {key: _scrub(own) for key, own in value.items() if not _is_secret(key, own)}
    return value


def _is_secret(field: str, value: object) -> bool:
    return (
        isinstance(value, str) and _names_a_secret(str(field)) and not _PLACEHOLDER.fullmatch(value)
    )


@lru_cache(maxsize=1024)  # the records of a file repeat a few names
def _names_a_secret(field: str) -> bool:
    return len(field.split()) <= 3 and bool(_SECRET_FIELD.fullmatch(field))


def _is_login_table(lines: list[str]) -> bool:
    """Return whether the lines are a table of logins and their passwords.

    Only the header counts, since a ticket's tags may well be "login, password".
    """
    rows = [re.split("[,;\t|]", line.strip(",;|")) for line in lines[: MAX_TITLE_ROWS + 2]]
    header, *body = [*dropwhile(lambda cells: len(cells) < 2, rows)] or [[]]
    return _is_login_header(header) and any(len(cells) > 1 for cells in body)


def _is_login_header(cells: Iterable[str]) -> bool:
    names = [cell.strip("\"' ") for cell in cells]
    if _TEXT_FIELDS.intersection(map(str.lower, names)):
        return False
    return any(map(_names_a_secret, names)) and any(map(_ACCOUNT_FIELD.fullmatch, names))


def _is_json_of_credentials(text: str) -> bool:
    fields = _JSON_STRING.findall(text)
    names = {name.lower() for name, _ in fields}
    if names & _TEXT_FIELDS:
        return False
    secrets = [name for name, value in fields if _is_secret(name, value)]
    is_web_key = {"kty", "d"} <= names
    is_registry_login = "auth" in names and '"auths"' in text
    return (
        is_web_key
        or is_registry_login
        or _is_login_header([*secrets, *filter(_ACCOUNT_FIELD.fullmatch, names)])
        or any(re.search(_API_SECRET, name, re.IGNORECASE) for name in secrets)
    )


def _sets_a_secret(setting: re.Match[str]) -> bool:
    name, value = setting[1] or "", (setting[2] or "").strip("\"'")
    is_named = _SECRET_SETTING.search(name) or (re.search("_KEY$", name) and len(value) >= 16)
    return bool(
        (is_named and not _PLACEHOLDER.fullmatch(value)) or _URL_WITH_PASSWORD.search(setting[0])
    )


def _has_secret_in_code(text: str, name: str) -> bool:
    """Return whether code assigns a secret. Outside a settings file, it must also look random."""
    values = (match[match.lastindex or 0] for match in _SECRET_IN_CODE.finditer(text))
    is_settings = _SETTINGS_FILE.search(PurePath(name).name)
    return any(
        not _PLACEHOLDER.fullmatch(value) and (is_settings or _RANDOM_WORD.match(value))
        for value in values
    )


def _is_note_of_a_secret(lines: list[str]) -> bool:
    if len(lines) == 1 and _LONE_TOKEN.fullmatch(lines[0]):
        return True
    values = (match[1] for line in lines if (match := _LABELLED_PASSWORD.fullmatch(line)))
    has_password = any(_RANDOM_WORD.match(x) and not _PLACEHOLDER.fullmatch(x) for x in values)
    return has_password and not _has_sentences(lines)


def _has_sentences(lines: list[str]) -> bool:
    """Return whether at least a third of the lines are prose."""
    words = (sum(word.strip(".,;:!?").isalpha() for word in line.split()) for line in lines)
    return 3 * sum(count >= MIN_SENTENCE_WORDS for count in words) >= len(lines)


def _refusal(cause: str) -> UnreadableError:
    return UnreadableError(SkipKind.SECRET, cause)
