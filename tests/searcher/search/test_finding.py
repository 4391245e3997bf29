"""What a search must find."""

import re
from gzip import compress

import numpy as np
import pytest

from index.text.tokens import Tokens
from searcher import Document, Index, compare
from searcher.evaluation.validation import cross_validate
from searcher.feedback.folds import document_folds, stratified_folds
from tests.index.readers import odd_folder
from tests.support import example_documents, ids, lee, news, write


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    """500 unrelated documents, more than the candidate stage passes on."""
    stories = [story for story in news() if not re.search("obes|cigarette", story)]  # on lifestyle
    stories += [story[len(story) // 2 :] for story in stories[:201]]
    with Index(tmp_path_factory.mktemp("crowd") / "index") as index:
        index.add(Document(str(number), text) for number, text in enumerate(stories))
        yield index


def test_texts_that_share_no_word_find_each_other(workers):
    heart = [each for each in example_documents() if each.id in ("angina", "lifestyle-and-risk")]
    stems = [set(Tokens.from_texts([each.text]).words.terms) for each in heart]
    assert not stems[0] & stems[1]
    workers.add(heart)
    assert [ids(workers.related(each.id, 1)) for each in heart] == [[heart[1].id], [heart[0].id]]


def test_a_long_report_is_found_by_its_last_paragraph_and_finds_by_it(workers):
    filler = " ".join(
        "\n\n".join(each.text for each in example_documents() * 5).split(" ")[:15_000]
    )
    ending = "Police say arsonists lit several of the bushfires that threaten homes near Sydney."
    own = "Beekeepers calm a colony with smoke before they lift frames of honey from the hive."
    workers.add([Document("report", f"{filler}\n\n{ending} {own}"), Document("bees", own)])
    assert "report" in ids(workers.search("How a beekeeper takes honey out of hives", 3))
    assert "bees" in ids(workers.related("report"))


def test_every_readable_file_of_an_odd_folder_comes_first_for_its_text(tmp_path):
    (tmp_path / "odd").mkdir()
    expected = odd_folder.build(tmp_path / "odd")
    with Index("odd/inside") as index:
        index.update("odd")
        assert len(index) == len(expected.texts)
        assert {id: ids(index.search(text, 1))[0] for id, text in expected.texts.items()} == {
            id: id for id in expected.texts
        }
        assert index.compare_pairs([expected.same_site])[0].score < 0.3
        assert {outcome.status for outcome in index.update()} == {"unchanged", "skipped"}


@pytest.mark.parametrize(("name", "pack"), [("a.pdf", bytes), ("a", bytes), ("a.pdf.gz", compress)])
def test_a_hit_in_a_pdf_names_its_page(tmp_path, name, pack):
    pages = [["Interest rates and bonds."], ["Comets have tails of ice."], ["Football results."]]
    (tmp_path / name).write_bytes(pack(odd_folder.pdf_bytes(pages)))
    with Index() as index:
        index.update(name)
        assert index.search("the tail of a comet")[0].passage.page == 2


def test_an_exact_copy_outranks_a_near_one_and_ties_break_by_id():
    text = news()[0]
    with Index() as index:
        index.add([Document("c", text), Document("a", f"{text} More."), Document("b", text)])
        hits = index.search(text)
        assert [(hit.id, hit.score == 1) for hit in hits] == [
            ("b", True),
            ("c", True),
            ("a", False),
        ]
        assert index.search(text, fold_copies=True)[0].copies == ("c", "a")


def test_ids_and_labels_do_not_influence_a_score():
    scores = []
    for name in "comet", "bank":
        write(f"{name}/{name}/report.txt", "A goal in the last minute.")
        with Index(f"{name}-index") as index:
            index.update(name)
            scores.append(index.search("a comet and a goal")[0].score)
    assert scores[0] == scores[1]


def test_texts_compare_without_an_index():
    heart = compare("A clot caused the heart attack.", "Statins lower cholesterol in the arteries.")
    assert heart.score > 2 * compare("A clot caused the heart attack.", "The striker scored.").score


@pytest.mark.parametrize(
    ("measure", "by_document", "least"),
    [("huang", False, 0.77), ("huang:F2", False, 0.71), ("learned", True, 0.78)],
)
@pytest.mark.slow
def test_agreement_with_people_refitted_in_each_fold(measure, by_document, least):
    texts, pairs = lee()
    left, right, ratings = map(np.array, zip(*pairs, strict=True))
    folds = list(document_folds(left, right)) if by_document else stratified_folds(ratings)
    with Index() as index:
        index.add(Document(str(number), text) for number, text in enumerate(texts))
        with index._engine.ranker(measure) as ranker:
            evidence = ranker.measure.evidence(ranker.snapshot.analyse(texts), left, right)
            result = cross_validate(ranker.measure, evidence, ratings, folds)
    assert (result.pooled if by_document else result.by_fold.mean()) >= least
