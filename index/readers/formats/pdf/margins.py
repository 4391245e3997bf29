"""Finds running headers, footers and page numbers: lines at a page's edge that others repeat."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from index.readers.formats.pdf.pages import Line

MAX_ROWS = 4
"""The most rows that a header or a footer may have."""

MIN_REPEATS = 3
"""The fewest pages that must share a chapter's header. A file of two pages needs both."""

COMMON_SHARE = 0.4
"""A line on this share of the pages is common. Left and right pages may have different headers."""

SET_OFF = 1.7
"""A line this many times its size from the next row is no part of the same paragraph."""

LARGE = 1.15
"""A line whose font is this many times the body's size is a heading."""

_DRIFT = 4  # points that a line may move from page to page
_MAX_LENGTH = 300
_NUMBER = re.compile(r"\d{1,9}|^[ivxl]{1,7}\b|\b[ivxl]{1,7}$")
_PAGE_NUMBER = re.compile(
    r"(?P<word>(?:page|p\.|seite|página|pagina) ?)?[-–—\[( ]*(?P<number>\d{1,4}|[ivxl]{1,7})"
    r"(?: ?(?:/|of|von|de|sur|di|van) ?\d{1,4})?[-–—\]) ]*"
)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}


@dataclass(frozen=True)
class _Candidate:
    line: Line
    page: int
    edge: int
    """The page's edge: 1 for the top, and -1 for the bottom."""
    row: int
    """The row's number, counted from the edge."""
    is_set_off: bool
    """Whether a gap lies between it, or a row further in, and the body."""


def running_lines(pages: Sequence[Sequence[Line]], body_size: float) -> set[Line]:
    candidates = [each for number, page in enumerate(pages) for each in _candidates(page, number)]
    filled = sum(map(bool, pages))
    running = {each.line for each in candidates if _is_page_number(each, len(pages))}
    for pattern, group in _repeats(candidates):
        running.update(_running_among(group, pattern[1] is not None, filled, body_size))
    running.update(_in_running_rows(candidates, running, body_size))

    reached: set[tuple[int, int, int]] = set()  # a repeat further in than the body's text stays
    found = set()
    for each in candidates:
        if each.line in running and (not each.row or (each.page, each.edge, each.row) in reached):
            reached.add((each.page, each.edge, each.row + 1))
            found.add(each.line)
    return found


def _candidates(lines: Sequence[Line], page: int) -> Iterator[_Candidate]:
    """Yield the lines of a page's outermost rows, from each edge inwards."""
    for edge in (1, -1):
        rows: list[list[Line]] = []
        for line in sorted(lines, key=lambda line: -edge * line.baseline):
            if rows and abs(rows[-1][0].baseline - line.baseline) < _DRIFT:
                rows[-1].append(line)
            elif len(rows) > MAX_ROWS:
                break
            else:
                rows.append([line])
        gaps = [
            abs(outer[0].baseline - inner[0].baseline) > SET_OFF * outer[0].size
            for outer, inner in pairwise(rows)
        ] or [True]
        for number, row in enumerate(rows[:MAX_ROWS]):
            is_set_off = any(gaps[number : number + (2 if row[0].is_in_margin else 1)])
            for line in row:
                if len(line.text) <= _MAX_LENGTH:
                    yield _Candidate(line, page, edge, number, is_set_off)


def _is_page_number(candidate: _Candidate, pages: int) -> bool:
    """Return whether the line is a page number, judging by its own page alone.

    A year or a total is too high to be one.
    """
    text = candidate.line.text.lower()
    if (
        candidate.line.is_in_margin
        and pages > 1
        and f"page {candidate.page + 1} of {pages}" in text
    ):
        return True
    match = _PAGE_NUMBER.fullmatch(text)
    if not match or candidate.row > 1:
        return False
    is_apart = candidate.is_set_off and not candidate.row
    if match["word"]:
        return is_apart or candidate.line.is_in_margin
    number = _value(match["number"])
    is_likely = number == candidate.page + 1 or (candidate.line.is_in_margin and number <= pages)
    return is_apart and is_likely


def _repeats(
    candidates: list[_Candidate],
) -> Iterator[tuple[tuple[str, int | None], list[_Candidate]]]:
    """Yield groups of lines at one height that are equal, or differ only by a page number."""
    groups = defaultdict[tuple[str, int | None], list[_Candidate]](list)
    for each in candidates:
        text = each.line.text.lower()
        groups[text, None].append(each)
        for number in _NUMBER.finditer(text):
            rest = f"{text[: number.start()]}#{text[number.end() :]}"
            groups[rest, _value(number[0]) - each.page].append(each)
    for pattern, group in groups.items():
        if len(group) > 1:
            yield from ((pattern, level) for level in _by_height(group))


def _by_height(candidates: list[_Candidate]) -> list[list[_Candidate]]:
    levels: list[list[_Candidate]] = []
    for each in sorted(candidates, key=lambda each: each.line.baseline):
        if levels and each.line.baseline - levels[-1][0].line.baseline < _DRIFT:
            levels[-1].append(each)
        else:
            levels.append([each])
    return levels


def _running_among(
    group: list[_Candidate], counts_pages: bool, pages: int, body_size: float
) -> list[Line]:
    repeats = len({each.page for each in group})
    first = min(group, key=lambda each: each.page)
    is_large = first.line.size > LARGE * body_size
    is_common = repeats >= max(min(MIN_REPEATS, pages), 2, COMMON_SHARE * pages)
    if counts_pages:  # as "Exercise 3" may do, on the third page
        has_little_else = bool(_PAGE_NUMBER.fullmatch(first.line.text.lower()))
        is_marginal = first.line.is_in_margin and is_common
        if repeats < 2 or (is_large and not has_little_else):
            return []
        return [each.line for each in group if each.is_set_off or is_marginal]
    span = max(each.page for each in group) - first.page + 1
    is_chapters = repeats >= max(MIN_REPEATS, COMMON_SHARE * span)
    is_outermost = not first.row and first.is_set_off and (first.edge > 0 or is_common)
    is_letterhead = first.line.is_in_margin and repeats == pages
    if is_letterhead or ((first.line.is_in_margin or is_outermost) and not is_large):
        is_short_files = pages <= MIN_REPEATS + 1 and repeats > 1
        if is_common or is_chapters or is_short_files:
            return [each.line for each in group if each.is_set_off or is_common]
    # It may be a slide's title or the head of a long table, which should be found once.
    return [each.line for each in group if is_common and each.page != first.page]


def _in_running_rows(
    candidates: list[_Candidate], running: set[Line], body_size: float
) -> list[Line]:
    """Return the lines that stand where only headers do.

    This finds the header of a short chapter, which no other page repeats.
    """
    outermost = [each for each in candidates if not each.row and each.is_set_off]
    numbered = {each for each in outermost if _NUMBER.search(each.line.text.lower())}
    found = []
    for level in _by_height([each for each in candidates if not each.row]):
        known = sum(each.line in running for each in level)
        is_apart = sum(each.is_set_off for each in level) >= 0.9 * len(level)
        if is_apart and known >= MIN_REPEATS and 2 * known >= len(level):
            found += [
                each.line
                for each in level
                if each.line.size <= LARGE * body_size and (each.page or each in numbered)
            ]
    return found


def _value(number: str) -> int:
    if number.isdigit():
        return int(number)
    values = [_ROMAN[letter] for letter in number]
    return sum(-one if one < after else one for one, after in pairwise([*values, 0]))
