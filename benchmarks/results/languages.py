"""Finding, grouping and labelling across the eight languages of parallel-xquad, in one index."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from sklearn.metrics import normalized_mutual_info_score

from benchmarks.pages import write_table
from benchmarks.results.study import Study
from benchmarks.results.triage import Record, best_label, read
from searcher import Document, Index, Label

NAME, ENGLISH = "parallel-xquad", "en"


def run(study: Study) -> None:
    records = read(study, NAME)
    # The true language is metadata for the filters. It takes no part in the analysis.
    documents = [Document(r["id"], r["text"], metadata={"tongue": r["language"]}) for r in records]
    columns = []
    for encoder in (False, True):
        with study.index_of(NAME, documents, encoder=encoder) as index:
            figures = [*measure_finding(index, records), *measure_subjects(index, records)]
        columns.append(dict(figures))
    rows = [(task, *(column[task] for column in columns)) for task in columns[0]]
    write_table(study.docs / "learned.md", "languages", [NAME, "Default", "`--encoder`"], rows)


def measure_finding(index: Index, records: Sequence[Record]) -> Iterator[tuple[str, float]]:
    """Yield the share of first hits that are right, among the paragraphs of one language."""
    paragraphs = {record["id"]: record["paragraph"] for record in records}
    languages = sorted({record["language"] for record in records})
    others = [language for language in languages if language != ENGLISH]
    english = [(r["text"], r["paragraph"]) for r in records if r["language"] == ENGLISH]

    def questions(language: str) -> list[tuple[str, str]]:
        """Return the first question of each paragraph."""
        own = (record for record in records if record["language"] == language)
        return [(record["questions"][0], record["paragraph"]) for record in own]

    def precision(queries: Sequence[tuple[str, str]], language: str) -> float:
        found = index.search_many([text for text, _ in queries], 1, where=f"tongue:{language}")
        return fmean(
            bool(hits) and paragraphs[hits[0].id] == wanted
            for hits, (_, wanted) in zip(found, queries, strict=True)
        )

    yield (
        "A question finds its paragraph in the same language",
        fmean(precision(questions(language), language) for language in languages),
    )
    yield (
        "An English paragraph finds its translation",
        fmean(precision(english, language) for language in others),
    )
    yield (
        "An English question finds the paragraph in another language",
        fmean(precision(questions(ENGLISH), language) for language in others),
    )
    found = index.search_many([record["text"] for record in records], len(languages))
    yield (
        "Translations among a paragraph's first seven hits, with no filter",
        fmean(
            sum(paragraphs[hit.id] == r["paragraph"] for hit in hits or () if hit.id != r["id"])
            / len(others)
            for hits, r in zip(found, records, strict=True)
        ),
    )


def measure_subjects(index: Index, records: Sequence[Record]) -> Iterator[tuple[str, float]]:
    articles = {record["id"]: record["label"] for record in records}
    clusters = index.cluster(len({*articles.values()}))
    pairs = [(articles[id], each.number) for each in clusters for id in each.ids]
    nmi = normalized_mutual_info_score(*zip(*pairs, strict=True))
    yield "NMI of 24 clusters with the articles", nmi

    paragraphs = {record["id"]: record["paragraph"] for record in records}
    are_right = [paragraphs[p.id_a] == paragraphs[p.id_b] for p in index.duplicates(reworded=True)]
    translations = len(records) * (len(records) / len({*paragraphs.values()}) - 1) / 2
    yield "Pairs of `duplicates --reworded` that are translations", fmean(are_right or [0])
    yield "Translations that it finds", sum(are_right) / translations

    index.labels.add(Label(r["id"], r["label"]) for r in records if r["language"] == ENGLISH)
    yield (
        "Right articles in the other languages, from labels on the English",
        fmean(best_label(each) == articles[each.id] for each in index.classify_unlabelled()),
    )
