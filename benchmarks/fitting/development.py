"""Ranking tasks: three of the modern sets, Linux's manual pages, STS-B's training part, CLINC's
test part, and the three whole collections without the documents of the paper's sets.

Labels teach what shares a topic. Threads, titles, duplicates and links teach the order within one.
"""

import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import modern_sets
from benchmarks.fitting.manuals import read_pages
from index.base.arrays import Matrix
from searcher.evaluation.pairs import read_pairs

Record = dict[str, Any]

DOCUMENTS = 1_500
QUERIES = 200
MAX_PER_TOPIC = 100  # two topics would otherwise be most of Reuters
MIN_CHARACTERS = 150
ALIKE_TITLES = 0.2  # a cosine: about two telling words in common
REPORTED = {
    "reuters21578": ["smallreuters"],
    "ohsumed": ["med100"],
    "20newsgroups": ["newssim3", "newsdiff3"],
}
PARAPHRASE = 0.7  # STS-B's rating of 3.5: the same but for unimportant details
FITTED_MODERN_SETS = ("seamonkey", "peps", "stackoverflow")
"""The terms of the other four allow only evaluation."""
INTENTS = "triage-clinc"
MODERN_WEIGHT = 3  # each other task comes in three sizes
INTENTS_WEIGHT = 6  # against three tasks of short texts whose labels are broad topics
TOPIC_WEIGHT = 3  # of whole documents by label, which is what classification asks
THREADED_GROUPS = ("sci.med", "sci.electronics", "comp.sys.mac.hardware", "rec.autos")

_QUOTATION = re.compile(r"^(\s*\w{0,3}[>|:#].*|.*(writes|wrote|says):\s*|In article.*)$", re.M)
_SIGNATURE = re.compile(r"\n--+ *\n.*", re.S)


@dataclass(frozen=True)
class Task:
    name: str
    documents: list[str]
    queries: list[str]
    gains: Matrix
    """A row a query, from 0 to 1; NaN for the document that the query was taken from."""
    weight: float = 1
    is_divisible: bool = True
    """Query i comes from document i, so that the first few make a small collection's task."""


def ranking_tasks(data: Path) -> Iterator[Task]:
    stories, abstracts, posts = (unreported(data, name) for name in REPORTED)
    stories = capped([story for story in stories if story["labels"]])[:DOCUMENTS]
    yield _by_label("Reuters topics", stories, "text", TOPIC_WEIGHT)
    yield _by_label("Reuters topics, by headline", stories, "title")
    yield _by_label("OHSUMED categories", abstracts[:DOCUMENTS], "text", TOPIC_WEIGHT)
    grouped = [post | {"labels": [post["label"]]} for post in posts[:DOCUMENTS]]
    yield _by_label("Newsgroups", grouped, "text", TOPIC_WEIGHT)
    cardiology = [abstract for abstract in abstracts if abstract.get("label") == "C14"][:DOCUMENTS]
    yield _by_title("Cardiology, by title", cardiology)
    oncology = [abstract for abstract in abstracts if abstract.get("label") == "C04"][:DOCUMENTS]
    yield _by_subject("Oncology subjects", oncology, "text")
    yield _by_subject("Oncology subjects, by title", oncology, "title")
    replies = [post | {"text": own_words(post)} for post in posts]
    replies = [post for post in replies if len(post["text"]) >= MIN_CHARACTERS]
    replies = [post for post in replies if post["label"] in THREADED_GROUPS]
    replies = [post | {"title": _subject(post), "labels": [_subject(post)]} for post in replies]
    sizes = Counter(post["title"] for post in replies)
    replies = sorted((p for p in replies if sizes[p["title"]] > 1), key=lambda p: p["title"][::-1])
    replies = _shuffled(replies[:DOCUMENTS])
    yield _by_label("Threads", replies, "text")
    yield _by_label("Threads, by subject", replies, "title")
    yield _by_label("Headlines", [story | {"text": story["title"]} for story in stories], "text")
    titles = [abstract | {"text": abstract["title"]} for abstract in abstracts[:DOCUMENTS]]
    yield _by_label("Medical titles", titles, "text")
    yield _paraphrases(data)
    yield _intents(data)
    yield from (_modern(data, name) for name in FITTED_MODERN_SETS)


def manual_task(debian: Path) -> Task:
    pages = random.Random(0).sample(found := read_pages(debian), len(found))
    cites = np.array([[other.name in page.see_also for other in pages] for page in pages], float)
    gains = np.maximum(cites, cites.T / 2)[:QUERIES]
    np.fill_diagonal(gains, np.nan)
    texts = [page.text for page in pages]
    return Task("Manual pages", texts, texts[:QUERIES], gains, MODERN_WEIGHT, False)


def read_records(path: Path) -> list[Record]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def unreported(data: Path, name: str) -> list[Record]:
    seen = {r["text"] for own in REPORTED[name] for r in read_records(data / own / "docs.jsonl.gz")}
    distinct = {record["text"]: record for record in read_records(data / name / "docs.jsonl.gz")}
    fit = (r for text, r in distinct.items() if text not in seen and len(text) >= MIN_CHARACTERS)
    return _shuffled([record for record in fit if record.get("title")])


def _shuffled(records: list[Record]) -> list[Record]:
    return random.Random(0).sample(records, len(records))


def capped(records: Sequence[Record]) -> list[Record]:
    taken, kept = Counter[str](), []
    for record in records:
        taken[record["labels"][0]] += 1
        if taken[record["labels"][0]] <= MAX_PER_TOPIC:
            kept.append(record)
    return _shuffled(kept)


def _by_label(name: str, records: Sequence[Record], query: str, weight: float = 1) -> Task:
    labels = [set(record["labels"]) for record in records]
    gains = np.array([[len(a & b) / len(a | b) for b in labels] for a in labels[:QUERIES]])
    np.fill_diagonal(gains, np.nan)
    return Task(
        name, [r["text"] for r in records], [r[query] for r in records[:QUERIES]], gains, weight
    )


def _paraphrases(data: Path) -> Task:
    """Labels teach broad topics. This teaches short texts the fine differences as well."""
    pairs = read_pairs(data / "stsb" / "pairs.tsv")
    pairs = pairs.take(pairs.parts == "train")
    alike = np.random.default_rng(0).permutation((pairs.ratings >= PARAPHRASE).nonzero()[0])[
        :QUERIES
    ]
    gains = np.zeros((len(pairs.names), len(pairs.names)), np.float16)
    gains[pairs.left, pairs.right] = gains[pairs.right, pairs.left] = pairs.ratings >= PARAPHRASE
    np.fill_diagonal(gains, np.nan)
    asked = pairs.left[alike]
    queries = [pairs.names[row] for row in asked]
    return Task("Paraphrases", list(pairs.names), queries, gains[asked].astype(float), 1, False)


def fitted_intents(records: Sequence[Record]) -> set[str]:
    """Return the half of CLINC's intents that the fit sees."""
    return set(sorted({record["label"] for record in records if record["label"]})[::2])


def _intents(data: Path) -> Task:
    """Requests differ in what they ask for, though they share a topic and most of their words."""
    records = [r for r in read_records(data / INTENTS / "docs.jsonl.gz") if r["split"] == "test"]
    texts, labels = [r["text"] for r in records], np.array([r["label"] for r in records])
    gains = (labels[:, None] == labels).astype(float)
    np.fill_diagonal(gains, np.nan)
    asked = np.isin(labels, [*fitted_intents(records)]).nonzero()[0]
    queries = [texts[row] for row in asked]
    return Task("Intents", texts, queries, gains[asked], INTENTS_WEIGHT, False)


def _modern(data: Path, name: str) -> Task:
    modern = modern_sets.load(data, name)
    gains = [
        [
            np.nan if each.id == query.own else query.grades.get(each.id, 0)
            for each in modern.documents
        ]
        for query in modern.queries
    ]
    texts, queries = [each.text for each in modern.documents], [q.text for q in modern.queries]
    return Task(name, texts, queries, np.array(gains), MODERN_WEIGHT, False)


def _by_title(name: str, records: Sequence[Record]) -> Task:
    bodies = [record["text"].removeprefix(record["title"]) for record in records]
    return Task(name, bodies, [r["title"] for r in records[:QUERIES]], np.eye(QUERIES, len(bodies)))


def _by_subject(name: str, records: Sequence[Record], query: str) -> Task:
    """Abstracts are on one subject if their titles are alike, which the documents do not show."""
    bodies = [record["text"].removeprefix(record["title"]) for record in records]
    titles = [record["title"] for record in records]
    vectors = TfidfVectorizer(stop_words="english").fit_transform(titles)
    gains = (vectors[:QUERIES] @ vectors.T).toarray()
    gains[gains < ALIKE_TITLES] = 0
    np.fill_diagonal(gains, np.nan)
    return Task(name, bodies, (titles if query == "title" else bodies)[:QUERIES], gains)


def own_words(post: Record) -> str:
    """Without the subject and the quotations, which would give the thread away."""
    body = post["text"].removeprefix(post["title"])
    return _QUOTATION.sub("", _SIGNATURE.sub("", body)).strip()


def _subject(post: Record) -> str:
    return re.sub(r"^(re: *)+", "", post["title"].strip(), flags=re.I)
