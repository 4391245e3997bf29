"""Printing ranked documents: as a table, JSON Lines or a TREC run."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from searcher import Explanation, Hit, HitRow, Hits, PassageHits, Results, pieces_of
from searcher.cli.output import (
    Emphasised,
    json_line,
    plain,
    say,
    shortened,
    shown_path,
    write,
    write_json,
    write_table,
)

Found = TypeVar("Found", bound=Results[Any])

COLUMNS = (
    "rank",
    "score",
    "margin",
    "phrase",
    "matched",
    "id",
    "label",
    "title",
    "nearest example",
)
PASSAGE_COLUMNS = ("rank", "score", "matched", "id", "page", "title")
PASSAGE_WIDTH = 94  # characters in a line of a passage, which is indented
RECOGNISED = "text recognised in a scan: words may be misspelt"

_UNSAFE = re.compile(r"[\s\0-\x1f\x7f-\x9f]")
_BEFORE_CODES = re.compile(r"(?=((?:%[0-9A-F]{2}){1,3}))%")


def write_hits(
    results: Iterable[tuple[str, Hits]],
    style: str,
    *,
    several: bool = False,
    is_ranked: bool = True,
) -> None:
    """Print each query's documents as a table, as JSON Lines or as a TREC run."""
    for query, hits in _announce(results, style, several=several):
        if style == "json":
            write("\n".join(json_line(HitRow.from_hit(query, hit)) for hit in hits))
        elif style == "trec":
            for hit in hits:
                write(f"{_token(query)} Q0 {_token(hit.id)} {hit.rank} {hit.score} searcher")
        else:
            rows = [_cells(hit, is_ranked=is_ranked) for hit in hits]
            write_table(COLUMNS, rows, [*map(_notes, hits)])


def write_passages(
    results: Iterable[tuple[str, PassageHits]], style: str, *, several: bool
) -> None:
    """Print each query's passages in full, as a table or as JSON Lines."""
    for query, hits in _announce(results, style, several=several):
        if style == "json":
            write_json({"query": query, **vars(hit)} for hit in hits)
        else:
            rows = [
                (
                    hit.rank,
                    hit.score,
                    hit.matched,
                    shown_path(hit.id),
                    hit.page,
                    shortened(hit.title),
                )
                for hit in hits
            ]
            texts = [
                textwrap.wrap(plain(hit.text), PASSAGE_WIDTH) + [RECOGNISED] * hit.recognised
                for hit in hits
            ]
            write_table(PASSAGE_COLUMNS, rows, texts)


def _announce(
    results: Iterable[tuple[str, Found]], style: str, *, several: bool
) -> Iterator[tuple[str, Found]]:
    """Pass on the results that have hits, with a heading before each and its verdict after."""
    for number, (query, hits) in enumerate(results):
        whose = f" for {shown_path(query)}" if several else ""
        if not hits:
            say(f"no matches{whose}")
            continue
        if several and style == "table":
            write(f"{chr(10) * bool(number)}Like {shortened(shown_path(query), 1000)}:")
        yield query, hits
        if hits.is_weak and not (several and style != "table"):
            say(f"no good match{whose}: the best score is {hits[0].score:.2f}")


def explanation_lines(explanation: Explanation | None) -> list[str]:
    if explanation is None:
        return []
    said = " ".join([*explanation.phrases, *explanation.concepts]).lower().split()
    said += [form for word in said for form in (f"{word}s", word.removesuffix("s"))]
    lists = {
        "evidence": [
            f"{kind} {share:.2f}" for kind, share in explanation.evidence.items() if round(share, 2)
        ],
        "shared phrases": explanation.phrases,
        "shared concepts": explanation.concepts,
        "related concepts": [
            f"{link.concept_a} ~ {link.concept_b} {link.relatedness:.2f}"
            for link in explanation.links
        ],
        "shared words": [word for word in explanation.words if word not in said],
        "corresponding words": [f"{ours} = {theirs}" for ours, theirs in explanation.translations],
    }
    return [f"{name}: {'; '.join(items)}" for name, items in lists.items() if items]


def _cells(hit: Hit, *, is_ranked: bool) -> list[object]:
    ranking = (hit.rank, hit.score) if is_ranked else (None, None)
    label = f"{hit.label} (suggested)" if hit.suggested else hit.label
    entry = shown_path(hit.id), label, shortened(hit.title), shown_path(hit.nearest_example)
    return [*ranking, hit.margin, "yes" if hit.has_phrase else None, hit.matched, *entry]


def _notes(hit: Hit) -> list[str]:
    notes = list[str]()
    if hit.excerpt and (hit.passage or hit.explanation):
        page = f", page {hit.passage.page}" if hit.passage and hit.passage.page else ""
        heading = f"best passage{page}: " if hit.passage else "excerpt: "
        pieces = ((piece.text, piece.is_marked) for piece in pieces_of(hit.excerpt))
        notes.append(Emphasised.of([(heading, False), *pieces]))
    if hit.recognised:
        notes.append(RECOGNISED)
    if hit.copies:
        notes.append(f"copies: {'; '.join(str(shown_path(id)) for id in hit.copies)}")
    return notes + explanation_lines(hit.explanation)


def _token(id: str) -> str:
    """A run's fields are separated by spaces, so those in an id are percent-encoded.

    So is a percent sign that would read as such a code, and no other: ids must still match qrels.
    """
    id = _BEFORE_CODES.sub(lambda match: "%25" if _is_ambiguous(match[1]) else "%", id)
    return _UNSAFE.sub(lambda match: quote(match[0]), id)


def _is_ambiguous(codes: str) -> bool:
    first = unquote(codes)[0]
    return first == "%" or bool(_UNSAFE.match(first))
