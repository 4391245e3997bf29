"""Which references are one work. All of them are invented."""

import random
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searcher import Document
from searcher.duplicates import linking
from searcher.duplicates.citations import Citation, is_same_journal
from searcher.duplicates.matching import Comparison
from searcher.duplicates.references import FIELD_NAMES, Reference

TITLE = "Randomised trial of β-blockers after stroke in older men: the Harbour study"
ABSTRACT = (
    "We gave 400 survivors of a first stroke either a daily tablet or a placebo, and followed them "
    "for three years. Fewer of the treated had a second stroke, and falls were no more common."
)
OTHER_ABSTRACT = (
    "Early results from two wards suggest that patients tolerate the drug well. Recruitment goes "
    "on at six more hospitals, where nurses record blood pressure twice a day until discharge."
)
ARTICLE = Reference(
    TITLE,
    ABSTRACT,
    ("Müller, Anna K.", "van der Berg, Jan", "O'Neill, Siobhan"),
    (),
    "2019",
    "1123-1129",
    "10.1234/jcs.2019.17",
    journal="Journal of Clinical Stroke Research",
    volume="41",
    issue="6",
)
SPARSE = {"doi": "", "abstract": ""}
IN_PRESS = SPARSE | {"volume": "", "issue": "", "pages": ""}
ELSEWHERE = SPARSE | {"issue": "9", "pages": "1802"}
MEETING = {"doi": "10.1234/jcs.suppl1", "issue": "Suppl 1", "pages": "S12", "abstract": ""}
LETTER = SPARSE | {"pages": "77"}


def cite(**changes):
    return Citation.from_reference(replace(ARTICLE, **changes))


def is_one_work(ours, theirs):
    a, b = cite(**ours), cite(**theirs)
    assert Comparison(a, b).is_one_work == Comparison(b, a).is_one_work
    return bool(linking.link_citations([a, b], 2))


@pytest.mark.parametrize(
    "title",
    [
        TITLE.upper() + ".",
        "Randomized trial of beta blockers after stroke in older men - The HARBOUR Study",
        "Randomised trial of ?-blockers after stroke in older men: the Harbour study",
        "Randomised trial of b-blockers after stroke in older men: the Harbor study",
        "A randomised trial of &beta;-blockers after <i>stroke</i> in older men. Harbour study",
        f"{TITLE}. [Review] [45 refs]",
        f"{TITLE}.[Erratum appears in J Clin Stroke Res. 2019 Sep;41(9):1802]",
        f"{TITLE} (Retracted article. See vol. 42, pg. 7, 2020)",
        f"RETRACTED: {TITLE}",
        f"[{TITLE}].",
        f"{TITLE}. [German]",
        f"{TITLE} [Randomisierte Studie zu Betablockern nach Schlaganfall bei älteren Männern]",
        f"Randomisierte Studie zu Betablockern nach Schlaganfall bei älteren Männern = {TITLE}",
        "Randomised trial of β-blockers after stroke in older men",
    ],
)
def test_a_title_matches_however_a_database_spells_it(title):
    assert is_one_work({}, IN_PRESS | {"title": title})


@pytest.mark.parametrize(
    "authors",
    [
        ("Mueller AK", "Berg J van der", "ONeill S"),
        ("MULLER, A",),
        ("Anna K. Müller", "Jan van der Berg", "et al."),
        ("M?ller, A.K.", "Vanderberg, J.", "O’Neill, S."),
        ("Muller A.K.Van Der Berg J.O'Neill S.",),
    ],
)
def test_authors_match_in_any_form(authors):
    assert Comparison(cite(), cite(authors=authors)).authors


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("J Natl Cancer Inst", "Journal of the National Cancer Institute", True),
        ("BMJ (Clinical research ed.)", "British Medical Journal", True),
        ("JAMA : the journal of the American Medical Association", "JAMA", True),
        ("Stroke. Conference: International Stroke Conference", "Stroke", True),
        ("Zhonghua yi xue za zhi [Chinese medical journal]", "Chin Med J", True),
        ("Lancet", "The Lancet Oncology", False),
        ("J Neurol", "Journal of Neurosurgery", False),
    ],
)
def test_a_journal_is_known_by_its_abbreviation(a, b, expected):
    assert is_same_journal(a, b) == is_same_journal(b, a) == expected


SAME = {
    "online first": ({}, IN_PRESS | {"year": "2017", "journal": "J Clin Stroke Res"}),
    "online pages": ({}, SPARSE | {"year": "2017", "pages": "1-7"}),
    "title alone": ({}, IN_PRESS | {"authors": (), "year": "", "journal": ""}),
    "short last page": ({}, SPARSE | {"pages": "1123-9", "title": TITLE[:31]}),
    "pages as a date": ({"pages": "11-15"}, SPARSE | {"pages": "Nov-15"}),
    "mistyped page": ({}, SPARSE | {"pages": "1124-1129"}),
    "wrong year": ({}, SPARSE | {"year": "2009"}),
    "wrong volume": ({}, SPARSE | {"volume": "2019"}),
    "article number": ({}, {"doi": "", "pages": "e20417"}),
    "two DOIs": ({}, {"doi": "10.2307/99"}),
    "DOI in capitals": (
        IN_PRESS | {"doi": "10.1/a<b>"},
        {"doi": "10.1/A&lt;B&gt;", "year": "2001"},
    ),
    "group as author": ({}, IN_PRESS | {"authors": ("Harbour Study Group",)}),
    "names turned round": (
        {"authors": ("Zhang, W.", "Liu, X.")},
        SPARSE | {"authors": ("Wei, Z.", "Xin, L.")},
    ),
    "untranslated": ({}, SPARSE | {"title": "Betablocker nach dem Schlaganfall"}),
    "untranslated with a DOI": (
        {"title": f"[{TITLE}]"},
        IN_PRESS | {"doi": ARTICLE.doi, "title": "Betablocker nach dem Schlaganfall"},
    ),
    "original title": (
        {"title": "[Not Available].", "original_title": "Betablocker nach dem ersten Schlaganfall"},
        IN_PRESS | {"title": "Betablocker nach dem ersten Schlaganfall"},
    ),
    "one reply": (LETTER | {"title": "Authors' reply"}, LETTER | {"title": f"{TITLE} Reply"}),
    "one erratum": (
        ELSEWHERE | {"title": f"Erratum: {TITLE}", "authors": ()},
        ELSEWHERE | {"title": f"{TITLE} (vol 41, pg 1123, 2019)"},
    ),
    "numbered abstract": (MEETING, MEETING | {"title": f"P-112 {TITLE}"}),
    "part in two spellings": (
        {"title": f"{TITLE}, part II"},
        IN_PRESS | {"title": f"{TITLE}. Part 2"},
    ),
}
DIFFERENT = {
    "erratum": ({}, IN_PRESS | {"title": f"Erratum to: {TITLE}", "abstract": ABSTRACT}),
    "erratum with the DOI": ({}, IN_PRESS | {"title": f"Correction: {TITLE}", "doi": ARTICLE.doi}),
    "unmarked erratum": ({}, ELSEWHERE),
    "retraction": ({}, IN_PRESS | {"title": f"{TITLE}: Retraction"}),
    "comment": ({}, IN_PRESS | {"title": f"Re: {TITLE}"}),
    "reply": ({}, IN_PRESS | {"title": f"{TITLE} - Authors' reply"}),
    "letter and reply": (LETTER, LETTER | {"authors": ("Okafor, C.",)}),
    "parts": ({"title": f"{TITLE}. I"}, IN_PRESS | {"title": f"{TITLE}. II", "abstract": ABSTRACT}),
    "sequel": ({}, IN_PRESS | {"title": f"{TITLE}, five-year follow-up"}),
    "women": ({}, IN_PRESS | {"title": TITLE.replace("men", "women")}),
    "alpha": ({}, IN_PRESS | {"title": TITLE.replace("β", "α")}),
    "meeting abstract": ({}, MEETING | {"doi": "", "abstract": ABSTRACT}),
    "meeting without pages": ({}, IN_PRESS | {"type": "Conference Abstract"}),
    "one DOI for a meeting": (MEETING, MEETING | {"title": TITLE.replace("men", "women")}),
    "one page at a meeting": (
        MEETING | {"abstract": ABSTRACT},
        MEETING | {"title": f"{TITLE} of falls", "abstract": OTHER_ABSTRACT},
    ),
    "preprint": ({"doi": ""}, IN_PRESS | {"journal": "", "doi": "10.1101/2019.01.02"}),
    "thesis": ({}, IN_PRESS | {"journal": "", "type": "THES"}),
    "another journal": ({}, IN_PRESS | {"journal": "Harbour Medicine", "abstract": ABSTRACT}),
    "another DOI": ({}, IN_PRESS | {"doi": f"{ARTICLE.doi}.pub2", "abstract": ABSTRACT}),
    "updated review": (
        IN_PRESS | {"pages": "CD012345", "issue": "4"},
        IN_PRESS | {"pages": "CD012345", "issue": "4", "year": "2015"},
    ),
    "two editorials": (
        IN_PRESS | {"title": "Editorial"},
        IN_PRESS | {"title": "Editorial", "year": "2020"},
    ),
    "no title": (IN_PRESS | {"title": "[Not Available]"}, IN_PRESS | {"title": "[Not Available]"}),
    "other authors": ({}, IN_PRESS | {"authors": ("Okafor, C.",)}),
    "one remark": (
        IN_PRESS | {"title": "Falls on the ward [abstract of the conference]"},
        IN_PRESS | {"title": "Sleep after a stroke [abstract of the conference]"},
    ),
}


@pytest.mark.parametrize("case", SAME)
def test_records_of_one_work_are_linked(case):
    assert is_one_work(*SAME[case])


@pytest.mark.parametrize("case", DIFFERENT)
def test_works_that_look_alike_stay_apart(case):
    assert not is_one_work(*DIFFERENT[case])


def test_a_bare_record_does_not_join_two_works():
    citations = [cite(), cite(**IN_PRESS), cite(**ELSEWHERE)]
    assert all(Comparison(citations[1], other).is_one_work for other in citations[::2])
    assert len(linking.link_citations(citations, 3)) == 1


def test_blocking_finds_what_comparing_every_pair_does():
    shuffled = [cite(**side) for case in (*SAME.values(), *DIFFERENT.values()) for side in case]
    rng = random.Random(0)
    for _ in range(60):
        few = rng.sample(shuffled, 8)
        pairs = combinations(range(len(few)), 2)
        matching = {(a, b) for a, b in pairs if Comparison(few[a], few[b]).is_one_work}
        assert [(few[a], few[b]) for a, b in matching - {*linking._find_candidates(few)}] == []


def test_a_title_that_thousands_share_costs_few_comparisons():
    editorials = [cite(**SPARSE, title="Editorial", pages=str(page)) for page in range(2, 2002)]
    assert len(linking._find_candidates(editorials)) <= 2 * linking.WINDOW * len(editorials)


def test_a_tables_columns_are_read_as_a_citation():
    cells = {"Authors": "Berg J., Li X.", "Year": 2019.0, "Page start": "5", "Page end": "9"}
    cells |= {"Source title": "Stroke", "DOI": "https://doi.org/10.1/a%28b%29", "Volume": ""}
    read = Reference.from_document(Document("1", "Falls\n\nText", "Falls", metadata=cells))
    assert read == Reference(
        "Falls", "Text", ("Berg J.", "Li X."), (), "2019", "5-9", "10.1/a(b)", "Stroke"
    )


CELLS = st.text() | st.text("0123456789²٣-–. ") | st.integers() | st.floats() | st.lists(st.text())


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(), st.dictionaries(st.sampled_from([x[0] for x in FIELD_NAMES.values()]), CELLS))
def test_any_fields_can_be_compared(title, cells):
    odd = Citation.from_reference(Reference.from_document(Document("1", "", title, metadata=cells)))
    assert Comparison(odd, cite()).is_one_work == Comparison(cite(), odd).is_one_work
    assert not Comparison(odd, odd).is_contradictory
