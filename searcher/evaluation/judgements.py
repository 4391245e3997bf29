"""Queries and the documents that are relevant to them, in BEIR's layout."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from index.base.errors import SearcherError
from index.readers import read_queries
from index.readers.rows import read_table
from index.store.collection import Snapshot
from searcher.evaluation.datasets import Dataset

QUERY, DOCUMENT, GRADE = "query-id", "corpus-id", "score"
MAX_GRADE = 1000  # far above any scale in use; trec_eval's memory grows with the grade


@dataclass(frozen=True)
class Topic:
    """A query and its relevance judgements."""

    id: str
    text: str
    grades: Mapping[str, int]
    """The grade of each judged document. A grade above 0 means relevant."""
    own: str | None = None
    """The id of the document that the query was taken from, which must not count as a hit."""


def read_topics(dataset: Dataset, part: str = "test") -> list[Topic]:
    """Read the judged queries. `part` picks one of BEIR's several files of judgements."""
    queries, judged = dataset.find("queries"), dataset.find(f"qrels/{part}", "qrels")
    if judged and judged.is_dir():
        offered = ", ".join(sorted(path.name.partition(".")[0] for path in judged.iterdir()))
        raise SearcherError(f"no {part}.tsv in {judged}", f"Choose a --part from: {offered}")
    if not queries or not judged:
        raise SearcherError(
            f"no {'qrels.tsv' if queries else 'queries.jsonl'} in {dataset.folder}",
            "Give a folder with queries.jsonl, and qrels.tsv or qrels/test.tsv",
        )
    grades: dict[str, dict[str, int]] = {}
    for row in read_table(judged, [QUERY, DOCUMENT, GRADE]):
        grade = row.number(GRADE)
        if not grade.is_integer() or abs(grade) > MAX_GRADE:
            raise SearcherError(
                f"{judged}, line {row.line}: the score {grade:g} is not a grade",
                f"Give a whole number up to {MAX_GRADE}, with 0 for not relevant",
            )
        grades.setdefault(row.cells[QUERY], {})[row.cells[DOCUMENT]] = max(int(grade), 0)
    topics = [
        Topic(query.id, query.text, grades.pop(query.id), None if own is None else str(own))
        for query in read_queries(queries)
        if query.id in grades
        for own in [query.metadata.get("doc_id")]
    ]
    if grades:
        raise SearcherError(
            f"{judged} judges the query {next(iter(grades))!r}, which is not in {queries}",
            "Add it, or remove its judgements",
        )
    return topics


def resolve_topics(snapshot: Snapshot, dataset: Dataset, topics: list[Topic]) -> list[Topic]:
    """Rename the topics' documents to the index's ids, and drop topics with nothing relevant."""
    named = {name for topic in topics for name in topic.grades}
    ids = {name: dataset.id_in(snapshot, name) for name in named}
    usable = []
    for topic in topics:
        own = dataset.id_in(snapshot, topic.own) if topic.own else _query_in_corpus(snapshot, topic)
        grades = {ids[name] or name: grade for name, grade in topic.grades.items()}
        grades.pop(own or "", None)
        if any(grades.values()):
            usable.append(Topic(topic.id, topic.text, grades, own))
    relevant = {name for topic in topics for name, grade in topic.grades.items() if grade}
    missing = sorted(name for name in relevant if ids[name] is None)
    if not usable or len(missing) == len(relevant):
        raise SearcherError(
            "no document is judged relevant to a query",
            "Check that corpus-id holds the documents' ids, and that some scores are above 0",
        )
    if missing:
        dataset.warn(
            f"relevant, but not among the documents: {len(missing):,}, such as {missing[0]!r}"
        )
    if len(usable) < len(topics):
        dataset.warn(
            f"queries left out, as nothing is relevant to them: {len(topics) - len(usable):,}"
        )
    return usable


def _query_in_corpus(snapshot: Snapshot, topic: Topic) -> str | None:
    """Return the id of the document that is the query itself, as in some BEIR sets, or None.

    Other sets number both queries and documents from 1, so the text must match as well as the id.
    """
    (doc_id,) = snapshot.doc_ids_of([topic.id])
    is_copy = doc_id is not None and topic.text in snapshot.documents(np.array([doc_id]))[0].text
    return topic.id if is_copy else None
