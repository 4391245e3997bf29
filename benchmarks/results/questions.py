"""What people type: look-ups, typos, questions that nothing answers, and passages."""

import gzip
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from statistics import fmean
from string import ascii_lowercase
from typing import Any

from benchmarks.results.peers import bm25
from benchmarks.results.study import Study
from index.text.passages import passage_spans
from rerank.learned.measure import Learned
from searcher import Document, Hits, Index, NoWordsError

COMMONEST_AUTHORS = 50
PARAGRAPH_BREAK = "\n\n"

Span = tuple[str, int, int]
"""A document's id, and a start and an end in its text."""
Row = Sequence[object]


def run(study: Study) -> None:
    study.table("lookups", ["references-gambling", "Queries", "Share"], _look_up(study))
    header = ["No good match on triage-clinc", "Queries", "By a fixed threshold", "searcher"]
    study.table("verdicts", header, _judge(study))
    articles, questions = _read_articles(study)
    with _index(study, "xquad-articles", articles) as index:
        header = [f"{len(questions)} questions", "The first passage overlaps the answer's"]
        study.table("passages", header, _rank_passages(index, articles, questions))
        header = ["Questions", "Corrected", "Passage found", "Passage found without correction"]
        study.table("typos", header, _mistype(index, questions))


def _look_up(study: Study) -> Iterator[Row]:
    with Index(study.indexes / "references-gambling") as index:
        index.update(study.data / "references-gambling")
        by_doi, by_surname = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for document in index.documents():
            if doi := document.metadata.get("doi"):
                by_doi[doi.lower()].add(document.id)
            for author in document.metadata.get("authors", ()):
                by_surname[author.partition(",")[0]].add(document.id)
        found = (index.search(doi, 1)[0].id in ids for doi, ids in by_doi.items())
        yield "A DOI finds its paper first", len(by_doi), fmean(found)
        commonest = Counter({name: len(ids) for name, ids in by_surname.items()})
        names = [name for name, _ in commonest.most_common(COMMONEST_AUTHORS)]
        for case, spell in ("capitalised", str), ("in lower case", str.lower):
            shares = []
            for name in names:
                hits = index.search(spell(name), len(ids := by_surname[name]))
                shares.append(len(ids & {hit.id for hit in hits}) / len(ids))
            yield f"An author's n papers are the first n hits, {case}", len(names), fmean(shares)


def _judge(study: Study) -> Iterator[Row]:
    splits = defaultdict[str, list[Document]](list)
    for row in _read_rows(study, "triage-clinc"):
        splits[row["split"]].append(Document(row["id"], row["text"]))

    def is_below(hits: Hits | None) -> bool:
        return not hits or hits[0].score < (Learned.weak_score or 0)

    with _index(study, "clinc-training", splits["train"]) as index:
        for split, name in ("outside", "Queries that fit no intent"), ("test", "Test queries"):
            found = [*index.search_many(each.text for each in splits[split])]
            weak = (not hits or hits.is_weak for hits in found)
            yield name, len(found), fmean(map(is_below, found)), fmean(weak)


def _rank_passages(
    index: Index, articles: Sequence[Document], questions: Sequence[tuple[str, Span]]
) -> Iterator[Row]:
    spans = [(each.id, *span) for each in articles for span in passage_spans(each.text)]
    texts = {each.id: each.text for each in articles}
    scores = bm25([text for text, _ in questions], [texts[id][a:b] for id, a, b in spans])
    answers = [answer for _, answer in questions]
    yield "bm25s", fmean(map(_overlaps, (spans[at] for at in scores.argmax(axis=1)), answers))
    yield "searcher", fmean(_finds(index, *each) for each in questions)


def _mistype(index: Index, questions: Sequence[tuple[str, Span]]) -> Iterator[Row]:
    chance = random.Random(0)

    def slip(word: re.Match[str]) -> str:
        at, letter = chance.randrange(len(word[0]) - 1), chance.choice(ascii_lowercase)
        head, own, next_one, tail = word[0][:at], word[0][at], word[0][at + 1], word[0][at + 2 :]
        slips = [next_one, next_one + own, letter + next_one, own + letter + next_one]
        return head + chance.choice(slips) + tail

    mistyped = [(re.sub(r"[A-Za-z]{6,}", slip, text), answer) for text, answer in questions]
    for name, own in ("As written", questions), ("A slip in each long word", mistyped):
        yield (
            name,
            fmean(index.search(text).searched_as is not None for text, _ in own),
            fmean(_finds(index, text, answer) for text, answer in own),
            fmean(_finds(index, Document("", text), answer) for text, answer in own),
        )


def _finds(index: Index, question: str | Document, answer: Span) -> bool:
    try:
        (hit,) = index.passages(question, 1)
    except NoWordsError:
        return False
    return _overlaps((hit.id, hit.start, hit.end), answer)


def _overlaps(a: Span, b: Span) -> bool:
    return a[0] == b[0] and max(a[1], b[1]) < min(a[2], b[2])


def _read_articles(study: Study) -> tuple[list[Document], list[tuple[str, Span]]]:
    """Return XQuAD's English articles, and each question with the paragraph that answers it."""
    texts, questions = defaultdict[str, str](str), list[tuple[str, Span]]()
    english = (row for row in _read_rows(study, "parallel-xquad") if row["language"] == "en")
    for row in sorted(english, key=lambda row: row["paragraph"]):
        article, start = row["label"], len(texts[row["label"]])
        questions += [(q, (article, start, start + len(row["text"]))) for q in row["questions"]]
        texts[article] += row["text"] + PARAGRAPH_BREAK
    return [Document(id, text.rstrip()) for id, text in texts.items()], questions


def _read_rows(study: Study, name: str) -> list[dict[str, Any]]:
    with gzip.open(study.data / name / "docs.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [*map(json.loads, lines)]


@contextmanager
def _index(study: Study, name: str, documents: Iterable[Document]) -> Iterator[Index]:
    with Index(study.indexes / name) as index:
        index.add(documents)
        yield index
