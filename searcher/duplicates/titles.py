"""Compares the titles of publications, without what databases add to them or spell differently."""

import html
import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain, product, starmap

from rapidfuzz.distance import OSA, Indel

MAX_LENGTH = 1_000  # Only so many characters are compared. No real title is longer.
MIN_SIMILARITY = 0.75
MIN_PART_WORDS = 3  # Fewer words, such as "Heart failure", begin too many titles.
MIN_MISSPELT_LETTERS = 5  # In a shorter word one letter matters: hepatitis B, IL-6, type II.

_GREEK = {
    code: unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(ord("α"), ord("ω") + 1)
}
_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "þ": "th", "&": " "}
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"\d+|[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_MARKUP = re.compile(r"</?[a-z][\w:-]*(?: [^<>=]+=[^<>]*)?/?>|\((?:r|tm)\)|[®™©]", re.IGNORECASE)
_REMARK = re.compile(
    r"[\[(](?:(?:erratum|retraction|comment|republished|reprint\w*) (?:appears )?(?:in|from)\b"
    r"|published (?:erratum|correction)|retracted article)(?:[^\[\]()]|\([^()]*\))*[\])]?"
    r"|[\[(](?:review|\d+ refs?|references|abstract|letter|editorial|see comments?|in press"
    r"|not available|no title"
    r"|(?:structured|provisional) abstract|author'?s'? transl\w*|with consumer summary)[\])]"
    r"|^\W*(?:retracted(?: article)?|withdrawn)\s*:",
    re.IGNORECASE,
)
"""What a database says about the work. "[Erratum appears in ...]" is on the article itself."""
_LANGUAGE = re.compile(r"(?<=[.?!\]]) ?\[(?:Article in |in )?[A-Z][a-z]+(?:, [A-Z][a-z]+)*\]\W*$")
_ENDING = re.compile(r"(.{15,}?)(?: = (.+)| ?\[([^\[\]]+)\]\W*)")
"""A title, and then a remark or the title in another language."""
_SEQUEL = frozenset({"continued", "follow", "part", "protocol", "revisited", "update"})
_NOTICES = {
    "correction": r"^\W*(?:(?:author|publisher)'?s? )?(?:errat(?:um|a)|corrigend(?:um|a)|addendum"
    r"|correction(?= to\b|\s*[:.\"“‘']|$))|[.:(\[\"”’'-]\s*(?:erratum|corrigendum|correction)\W*$"
    r"|\(vol\.? \d+, (?:pg|art)",
    "retraction": r"^\W*(?:(?:notice of )?retraction(?: not\w+)?(?= to\b|\s*[:.\"“‘']|$)"
    r"|expression of concern)|[:(]\s*retraction(?: of vol.*|\W*)$",
    "reply": r"^\W*(?:(?:the )?authors?\W*s? (?:repl(?:y|ies)|respon(?:se|ds?))|(?:in |a )?reply\b"
    r"|in response\b|(?:a )?rejoinder|response(?: to (?:[\"“‘']|(?:the )?(?:letter|comment)"
    r"|\w+ (?:et al|and colleagues))|\s*:))"
    r"|[.:(\[?–—-]\s*(?:(?:the )?authors?\W*s? |in |a )?(?:repl(?:y|ies)|rejoinder)\b"
    r"|(?:[.:(\[?–—]|\s-)\s*(?:authors?\W*s? |in )?response\W*$",
    "comment": r"^\W*(?:re\s*:|(?:a |editorial |invited )?comment(?:s|ary)?(?: on\b| to\b|\s*:)"
    r"|letter (?:to the editor|regarding|by)|discussion of\b|(?:peer )?review (?:of|for) [\"“‘']"
    r"|faculty opinions recommendation|decision letter)"
    r"|[.:(\[?–—-]\s*(?:editorial |invited )?(?:comment(?:ary)?|discussion)\W*$",
}
"""The marks of a piece that is about another work, and repeats that work's title."""
_NOTICE_PATTERNS = {kind: re.compile(marks, re.IGNORECASE) for kind, marks in _NOTICES.items()}
_NUMBER_WORDS = {
    word: str(number)
    for words in (
        "i ii iii iv v vi vii viii ix x",
        "one two three four five six seven eight nine ten",
    )
    for number, word in enumerate(words.split(), 1)
}
_SLIGHT_WORDS = frozenset({"a", "an", "the", "and", "of", "s", *_GREEK.values()})
"""The words that a database may lose. A Greek letter often becomes a question mark."""
_SYNONYMS = {frozenset((name, name[0])) for name in _GREEK.values()} | {
    frozenset(pair.split()) for pair in ("versus vs", "programme program", "programmes programs")
}


class Likeness(IntEnum):
    DIFFERENT = 0
    SIMILAR = 1
    """Most of the words are the same, but some were replaced."""
    PART = 2
    """One has all the other's words and more, such as a subtitle, or has them in another order."""
    SAME = 3
    """The titles differ in spelling at most."""


@dataclass(frozen=True, slots=True)
class Title:
    forms: tuple[tuple[str, ...], ...]
    """The words of the whole title, and of the title without an ending in square brackets."""
    translations: tuple[tuple[str, ...], ...]
    """The words of the title in another language."""
    notice: str
    """A key of `_NOTICES`, or nothing for a work of its own."""
    is_translated: bool

    @classmethod
    def parse(cls, title: str, original: str = "") -> "Title":
        text = _REMARK.sub(" ", _MARKUP.sub("", html.unescape(title[:MAX_LENGTH]))).strip()
        text, languages = _LANGUAGE.subn("", text)
        is_bracketed = text.startswith("[") and text.rstrip(". ").endswith("]")
        main, ending = _split_ending(text)
        forms = [*filter(None, map(_title_words, (text, main)))]
        others = map(_title_words, (ending, original[:MAX_LENGTH]))
        translations = tuple(words for words in others if len(words) > MIN_PART_WORDS)
        notice = next((kind for kind, marks in _NOTICE_PATTERNS.items() if marks.search(text)), "")
        is_translated = bool(languages or is_bracketed or translations)
        return cls(tuple(forms) or translations or ((),), translations, notice, is_translated)

    @property
    def words(self) -> tuple[str, ...]:
        return self.forms[0]

    def compare(self, other: "Title") -> Likeness:
        # Two translations are not compared, since both may be one remark that we took for a title.
        pairs = chain(
            product(self.forms, other.forms + other.translations),
            product(self.translations, other.forms),
        )
        return max(starmap(_compare, pairs))

    def has_other_numbers(self, other: "Title") -> bool:
        """Return whether each has a number that the other lacks, as parts I and II have."""
        ours, theirs = ({word for word in each.words if word.isdigit()} for each in (self, other))
        return bool(ours - theirs and theirs - ours)

    def lacks_only_subtitle(self, other: "Title") -> bool:
        """Return whether one title opens the other, and the rest does not name a sequel."""
        shorter, longer = sorted((self.words, other.words), key=len)
        is_sequel = any(word.isdigit() or word in _SEQUEL for word in longer[len(shorter) :])
        return "".join(longer).startswith("".join(shorter)) and not is_sequel


def split_words(text: str) -> list[str]:
    """Return a text's words and numbers, without case or accents."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
        text = text.translate(_LETTERS).translate(_GREEK)
    return _WORD.findall(text.lower())


def _split_ending(text: str) -> tuple[str, str]:
    """Return the title without its ending, and the ending if it is long enough for a title."""
    if not (match := _ENDING.fullmatch(text)):
        return "", ""
    title, ending = match[1], match[2] or match[3]
    if len(ending) > len(title) / 2:
        return title, ending
    return title if match[3] else "", ""


def _title_words(text: str) -> tuple[str, ...]:
    return tuple(_NUMBER_WORDS.get(word, word) for word in split_words(text))


def _compare(ours: tuple[str, ...], theirs: tuple[str, ...]) -> Likeness:
    if not ours or not theirs:
        return Likeness.DIFFERENT
    if "".join(ours) == "".join(theirs):
        return Likeness.SAME
    changes = [each for each in _find_changes(ours, theirs) if not _is_spelling(*each)]
    if not changes:
        return Likeness.SAME
    if min(len(ours), len(theirs)) >= MIN_PART_WORDS and any(
        all(not change[side] for change in changes) for side in (0, 1)
    ):
        return Likeness.PART
    if sorted(ours) == sorted(theirs):  # The isotope [3H] is also written H-3.
        return Likeness.PART
    shorter, longer = sorted(("".join(ours), "".join(theirs)), key=len)
    if len(ours) >= MIN_PART_WORDS and longer.startswith(shorter) and len(theirs) >= MIN_PART_WORDS:
        return Likeness.PART  # It was cut off within a word.
    is_similar = Indel.normalized_similarity(shorter, longer) >= MIN_SIMILARITY
    return Likeness.SIMILAR if is_similar else Likeness.DIFFERENT


def _find_changes(
    ours: tuple[str, ...], theirs: tuple[str, ...]
) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Return what each title has between the runs of words that they share."""
    changes, here, there = [], 0, 0
    for run in Indel.opcodes(ours, theirs).as_matching_blocks():
        if run.a > here or run.b > there:
            changes.append((ours[here : run.a], theirs[there : run.b]))
        here, there = run.a + run.size, run.b + run.size
    return changes


def _is_spelling(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Return whether two runs of words differ only by spacing, slight words or a letter a word."""
    if "".join(ours) == "".join(theirs):
        return True
    if len(ours) == len(theirs) == 1 and frozenset(ours + theirs) in _SYNONYMS:
        return True
    a, b = ([word for word in run if word not in _SLIGHT_WORDS] for run in (ours, theirs))
    if not a and not b:  # One may be lost, but alpha is not beta.
        return not all(set(run) & set(_GREEK.values()) for run in (ours, theirs))
    pairs = zip(a, b, strict=True) if len(a) == len(b) else [("".join(a), "".join(b))]
    return all(x == y or is_misspelt(x, y) for x, y in pairs)


def is_misspelt(a: str, b: str) -> bool:
    is_word = max(len(a), len(b)) >= MIN_MISSPELT_LETTERS and (a + b).isalpha()
    return is_word and OSA.distance(a, b, score_cutoff=1) <= 1
