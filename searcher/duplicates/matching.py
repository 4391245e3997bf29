"""Decides whether two citations are of one work.

Each field agrees, differs or is unknown, and rules combine the fields, as in ASySD, Bramer's method
and BibDedupe. A false match hides a study from a review, while a missed one costs a second look. So
the less alike two titles are, the more must agree. docs/reference/duplicates.md has the rules.
"""

from functools import cached_property
from itertools import pairwise, product

from searcher.duplicates.citations import Citation, is_same_journal
from searcher.duplicates.titles import Likeness, is_misspelt, split_words

Agreement = bool | None
"""True if a field agrees, False if it differs, and None if the records do not tell."""

MIN_SHARED_NAMES = 0.5  # of the shorter list, which may be cut short or have only initials
SAME_ABSTRACT, OTHER_ABSTRACT = 0.8, 0.4  # shares of the shorter one's pairs of words
MIN_TELLING_WORDS = 5  # A shorter title, such as "Editorial" or "Heart failure", names many works.
MIN_OWN_PAGES = 3
MIN_ARTICLE_NUMBER = 10_000  # Few volumes have so many pages.
MAX_YEARS_IN_PRESS = 3  # from appearing online to appearing in an issue


class Comparison:
    """Two citations, field by field."""

    def __init__(self, a: Citation, b: Citation) -> None:
        self._a, self._b = a, b
        self.doi, self.pmid = _agree(a.doi or None, b.doi or None), _agree(a.pmid, b.pmid)
        self.volume, self.issue = _agree(a.volume, b.volume), _agree(a.issue, b.issue)
        self.year = _agree(a.year, b.year)
        self._years_apart = abs(a.year - b.year) if a.year and b.year else 0

    @cached_property
    def title(self) -> Likeness:
        return self._a.title.compare(self._b.title)

    @cached_property
    def authors(self) -> Agreement:
        ours, theirs = self._a.names, self._b.names
        if not ours or not theirs or min(ours).isascii() != min(theirs).isascii():
            return None  # Names in two scripts cannot be compared.
        shared, needed = len(ours & theirs), MIN_SHARED_NAMES * min(len(ours), len(theirs))
        if shared < needed:
            pairs = [pair for pair in product(ours - theirs, theirs - ours) if is_misspelt(*pair)]
            shared += min(len({a for a, _ in pairs}), len({b for _, b in pairs}))
        return True if shared >= needed else None if shared else False

    @cached_property
    def journal(self) -> Agreement:
        a, b = self._a, self._b
        if a.issns & b.issns:
            return True
        return is_same_journal(a.journal, b.journal) if a.journal and b.journal else None

    @cached_property
    def pages(self) -> Agreement:
        firsts = self._a.first_page, self._b.first_page
        if firsts[0] != firsts[1] and 1 in firsts:
            return (
                None  # Online, an article has pages 1-12 in one database and a number in another.
            )
        return _agree(*firsts)

    @cached_property
    def abstract(self) -> Agreement:
        ours, theirs = _pair_words(self._a.abstract), _pair_words(self._b.abstract)
        if not ours or not theirs:
            return None
        shared = len(ours & theirs) / min(len(ours), len(theirs))
        return True if shared >= SAME_ABSTRACT else False if shared < OTHER_ABSTRACT else None

    def list_agreeing(self) -> list[str]:
        """Return the names of the fields that agree."""
        fields = {
            "doi": self.doi,
            "pmid": self.pmid,
            "title": self.title >= Likeness.PART,
            "authors": self.authors,
            "year": self.year,
            "journal": self.journal,
            "volume": self.volume,
            "pages": self.pages,
        }
        return [name for name, agrees in fields.items() if agrees]

    @cached_property
    def is_one_work(self) -> bool:
        if self.pmid and (self.title >= Likeness.SIMILAR or self.authors):
            return True
        if self.pmid is False or self.doi is False:  # A few works have two, and some are mistyped.
            return self._is_exact and not self._is_notice_of_other
        if self.doi:
            return self._confirms_doi()
        if self._has_one_place:
            return self._confirms_place()
        if self._are_two_parts or self._is_notice_of_other or not self._may_have_one_place():
            return False
        return self._confirms_title() if self.title == Likeness.SAME else self._confirms_text()

    @property
    def is_contradictory(self) -> bool:
        """Whether they are surely two works, so that no third record may join them."""
        if self.is_one_work:
            return False
        if self.doi or self._has_one_place:
            return self.authors is False or self.abstract is False or self._are_two_parts
        is_elsewhere = False in (self.doi, self.pmid, self.volume, self.pages)
        is_other_report = self._a.stage != self._b.stage or self._years_apart > 1
        is_sibling = self._are_two_parts or self._is_notice_of_other
        return is_elsewhere or is_sibling or (is_other_report and not self.journal)

    @cached_property
    def _has_one_place(self) -> bool:
        """Whether both start on one page of one volume.

        Databases get years and volumes wrong, so a range of pages makes up for either.
        """
        if not self.pages or (self._a.first_page == 1 and self.issue is False):
            return False
        if self.volume:
            return self._years_apart <= 1 or self._has_own_pages
        if self.year and self.journal:
            return self.volume is None or self._has_own_pages
        return self.volume is None and self._years_apart <= 1 and self._has_own_range

    @property
    def _has_own_pages(self) -> bool:
        """Whether the pages are one work's alone. Letters and meeting abstracts share theirs."""
        is_numbered = (self._a.first_page or 0) >= MIN_ARTICLE_NUMBER and self._years_apart <= 1
        counts = {each.page_count for each in (self._a, self._b)} - {1}
        is_long = len(counts) == 1 and counts.pop() >= MIN_OWN_PAGES
        return bool(self.pages) and (is_long or is_numbered)

    @property
    def _has_own_range(self) -> bool:
        is_one_range = self._a.last_page == self._b.last_page and self._a.first_page != 1
        return self._has_own_pages and is_one_range

    @property
    def _is_exact(self) -> bool:
        is_same_title = self.title == Likeness.SAME and self.journal is not False
        return bool(self._has_one_place and self.volume and is_same_title and self.authors)

    @property
    def _is_notice_of_other(self) -> bool:
        """Whether one may be a correction of the other, a comment on it or a reply to it."""
        return self._a.title.notice != self._b.title.notice

    @property
    def _are_two_parts(self) -> bool:
        return self.title != Likeness.SAME and self._a.title.has_other_numbers(self._b.title)

    @property
    def _is_translated(self) -> bool:
        return self._a.title.is_translated or self._b.title.is_translated

    @property
    def _has_telling_title(self) -> bool:
        return min(len(self._a.title.words), len(self._b.title.words)) >= MIN_TELLING_WORDS

    def _confirms_doi(self) -> bool:
        """A DOI is not enough: a meeting's abstracts share one, as do a letter and its reply."""
        if self.title == Likeness.SAME:
            return not (self.authors is False and self.pages is False)
        if self._is_notice_of_other and not self._has_one_place:
            return False  # An erratum is often given its article's DOI.
        if self.authors is False or self.pages is False:
            return bool(self.abstract) and self.title >= Likeness.SIMILAR
        return self._explains_other_title()

    def _confirms_place(self) -> bool:
        if self.title == Likeness.SAME and self._has_telling_title:
            # Chinese names are often turned round, which leaves no word in common.
            return self.authors is not False or self._has_own_pages or bool(self.abstract)
        if self.title == Likeness.SAME:
            return bool(self.authors or (self.authors is None and self.journal))
        is_same_source = self.journal or (self.title >= Likeness.SIMILAR and self.authors)
        return bool(is_same_source) and self.authors is not False and self._explains_other_title()

    def _explains_other_title(self) -> bool:
        """Given one DOI or place, return whether unlike titles may still be one work's."""
        a, b = self._a, self._b
        if self._has_own_pages and (self.authors or self.title >= Likeness.SIMILAR):
            return self.abstract is not False or self._is_translated or self._has_own_range
        if self._are_two_parts:
            return False
        if self.abstract and (self.title >= Likeness.PART or not (a.stage or b.stage)):
            return bool(self.authors) or self.title >= Likeness.SIMILAR
        # One database calls a reply "Reply", and another gives it the letter's title.
        is_renamed = self._is_translated or a.title.notice or b.title.notice
        if self.authors and is_renamed and not (a.stage or b.stage):
            return True
        if a.title.notice and a.title.notice == b.title.notice and self.title >= Likeness.SIMILAR:
            return True
        is_vouched_for = self.authors or self._has_telling_title
        return bool(is_vouched_for) and self.title == Likeness.PART and self.abstract is not False

    def _may_have_one_place(self) -> bool:
        """Return whether nothing shows that they were published in two places."""
        a, b = self._a, self._b
        if self.journal is False and not (self.volume and self.year and self.authors):
            return False
        if a.stage != b.stage and not (self.journal and (self.volume or self.abstract)):
            return False
        if bool(a.journal) != bool(b.journal) and self.year is False and not self.volume:
            return False  # The one without a journal is likely a preprint or a report.
        is_in_press = self._may_be_in_press
        if self._years_apart > (MAX_YEARS_IN_PRESS if is_in_press or self.volume else 1):
            return False
        if False not in (self.volume, self.issue, self.pages):
            return True
        if not (self.title == Likeness.SAME and self.authors and a.stage == b.stage):
            return False
        if self.volume is False:  # An article in press may be filed under the current volume.
            is_paged_once = self.pages is None and max(a.page_count, b.page_count) >= MIN_OWN_PAGES
            return bool(self.abstract and self.journal and is_paged_once)
        # One may give an article's number where the other gives its pages, or mistype a page.
        is_near = self.issue is not False and self._has_telling_title and a.overlaps(b)
        return bool(self.volume and (self.abstract or (is_near and self.abstract is None)))

    @property
    def _may_be_in_press(self) -> bool:
        """Whether the earlier record may be the later one as it first appeared online."""
        earlier, later = sorted((self._a, self._b), key=lambda each: each.year or 0)
        has_no_issue = earlier.volume is None and earlier.issue is None and later.volume is not None
        return bool(has_no_issue and self.journal and self.authors)

    def _confirms_title(self) -> bool:
        if self.authors is False:
            return bool(self.abstract and self.journal)
        is_one_source = self.journal or not (self._a.journal or self._b.journal)
        is_in_one_year = bool(self.authors and self.year and is_one_source)
        if not self._has_telling_title:
            return bool(self.abstract) or (is_in_one_year and self.abstract is None)
        return self.abstract is not False or (is_in_one_year and bool(self.journal))

    def _confirms_text(self) -> bool:
        """Return whether the authors and other fields show that both records are the same work.

        This decides when the titles differ, and no DOI or place of publication is shared.
        """
        if not self.authors:
            return False
        if self.abstract:
            return self.title >= Likeness.SIMILAR or self._is_translated
        lost_subtitle = self._has_telling_title and self._a.title.lacks_only_subtitle(self._b.title)
        return bool(lost_subtitle and self.journal and self.year and self.abstract is None)


def _agree(a: object, b: object) -> Agreement:
    return None if a is None or b is None else a == b


def _pair_words(text: str) -> set[tuple[str, str]]:
    words = split_words(text)
    return set(pairwise(words))
