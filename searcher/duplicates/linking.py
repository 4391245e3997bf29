"""Finds the references that cite one work, in time that grows with their number.

Records are compared only if they share a key (blocking), and then only with their neighbours in
order of title (a sorted neighbourhood), so a key that thousands share costs no more than others.
"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from index.base.progress import Progress, silently
from searcher.duplicates.citations import Citation
from searcher.duplicates.matching import Comparison
from searcher.duplicates.titles import split_words

WINDOW = 12  # More databases than a review searches, so all of a work's records meet.
KEY_LETTERS = 32  # A title's opening and its end are keys, so a change to one leaves the other.
KEY_WORDS = 3  # So are its longest words, together and each with the first author.
ABSTRACT_KEY = 120  # characters
PAIRS_PER_REPORT = 2_000


@dataclass(frozen=True)
class Match:
    """Two citations of one work, by their positions, and the fields in which they agree."""

    a: int
    b: int
    fields: tuple[str, ...]


def link_citations(
    citations: Sequence[Citation], references: int, progress: Progress = silently
) -> list[Match]:
    """Return the matches, the surest first. No chain of them joins two contradictory records.

    A bare record may match both an article and its preprint. It joins the one that agrees more.
    The first `references` are known to cite publications, and every match has one of them.
    """
    pairs, matches = [pair for pair in _find_candidates(citations) if pair[0] < references], []
    for done, (a, b) in enumerate(pairs):
        if not done % PAIRS_PER_REPORT:
            progress("Comparing references", done, len(pairs))
        if (comparison := Comparison(citations[a], citations[b])).is_one_work:
            matches.append(Match(a, b, tuple(comparison.list_agreeing())))
    matches.sort(key=lambda match: ("doi" not in match.fields, -len(match.fields)))

    works: dict[int, list[int]] = {}
    kept = []
    for match in matches:
        ours, theirs = (works.setdefault(at, [at]) for at in (match.a, match.b))
        if ours is not theirs:
            if any(
                Comparison(citations[a], citations[b]).is_contradictory
                for a in ours[:WINDOW]
                for b in theirs[:WINDOW]
                if {a, b} != {match.a, match.b}
            ):
                continue
            smaller, larger = sorted((ours, theirs), key=len)
            larger += smaller
            works |= dict.fromkeys(smaller, larger)
        kept.append(match)
    return kept


def _find_candidates(citations: Sequence[Citation]) -> list[tuple[int, int]]:
    """Return the pairs worth comparing, in order, each with its lower position first."""

    def sort_key(at: int) -> tuple[str, int, int, list[str]]:
        own = citations[at]
        return "".join(own.title.words), own.year or 0, own.first_page or 0, sorted(own.names)

    rows, keys = array("q"), array("q")
    for at in sorted(range(len(citations)), key=sort_key):
        keys.extend(own := {*map(hash, _list_keys(citations[at]))})
        rows.extend([at] * len(own))
    order = np.argsort(keys, kind="stable")
    members, blocks, cells = np.array(rows)[order], np.array(keys)[order], np.empty(0, np.int64)
    for step in range(1, WINDOW + 1):
        ends = np.sort([members[:-step], members[step:]], axis=0)
        lower, higher = ends[:, blocks[:-step] == blocks[step:]]
        cells = np.union1d(cells, lower * len(citations) + higher)
    return [divmod(cell, len(citations)) for cell in cells.tolist()]


def _list_keys(citation: Citation) -> Iterator[tuple[object, ...]]:
    if citation.doi:
        yield "doi", citation.doi
    if citation.pmid:
        yield "pmid", citation.pmid
    if (page := citation.first_page) is not None:
        if page > 1:  # Half of all online articles start on page 1.
            yield "volume", page, citation.volume or citation.year
        yield "author", page, citation.first_author or citation.year
    if citation.abstract:
        yield "abstract", *split_words(citation.abstract[:ABSTRACT_KEY])
    for words in filter(None, citation.title.forms + citation.title.translations):
        letters = "".join(words)
        yield "opening", letters[:KEY_LETTERS]
        yield "end", letters[-KEY_LETTERS:]
        longest = sorted(words, key=lambda word: (-len(word), word))[:KEY_WORDS]
        yield "words", *longest
        yield from (("word", word, citation.first_author) for word in longest if citation.names)
