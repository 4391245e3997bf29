"""Classifying: five triage sets beside a linear SVM, few labels, the paper's sets, and the time."""

import gzip
import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.pages import write_table
from benchmarks.results.study import Study
from searcher import Classification, Document, Index, Label, Suggestion

TRIAGE = ("react", "vscode", "bitcoin", "eclipse", "clinc")
PAPER = ("smallreuters", "med100", "newssim3", "newsdiff3")
FEW_LABELS, DRAWS, TESTED = (6, 20), range(2), 100
PAPER_DOCUMENTS = 1_000
TIMED = {"triage-clinc": 4_500, "20newsgroups": 5_000}
BINS = 10

Record = Mapping[str, Any]


def run(study: Study) -> None:
    for name, (header, measure) in TABLES.items():
        write_table(study.docs / "learner.md", name, header, measure(study))


def measure_triage(study: Study) -> list[tuple[object, ...]]:
    rows = []
    for name in TRIAGE:
        records = read(study, f"triage-{name}")
        train, test = ([r for r in records if r["split"] == part] for part in ("train", "test"))
        with labelled(study, f"triage-{name}", records, train) as index:
            learned = {each.id: each for each in index.classify_unlabelled()}
            voted = {e.id: e for e in index.classify_unlabelled(method="knn", min_confidence=0)}
            reported = index.classification_quality().accuracy
        answers, truth = [learned[r["id"]] for r in test], np.array([r["label"] for r in test])
        is_right = np.array([*map(best_label, answers)]) == truth
        outside = [learned[r["id"]].label is None for r in records if r["split"] == "outside"]
        figures = (
            np.mean(predict_by_svm(train, test) == truth),
            np.mean([voted[r["id"]].label for r in test] == truth),
            is_right.mean(),
            reported,
            calibration_error(np.array([each.confidence for each in answers]), is_right),
            np.mean([each.label is None for each in answers]),
        )
        rows.append((name, *figures, np.mean(outside) if outside else None))
    return [*rows, ("Mean", *np.mean([row[1:-1] for row in rows], axis=0), None)]


def measure_few_labels(study: Study) -> Iterator[tuple[object, ...]]:
    """Yield the mean accuracy over the trackers. Numbers for names show what the names add."""
    for count in FEW_LABELS:
        found = []
        for name in (f"triage-{name}" for name in TRIAGE[:-1]):
            records = read(study, name)
            numbers = {x: str(n) for n, x in enumerate(sorted({r["label"] for r in records}))}
            numbered = [{**record, "label": numbers[record["label"]]} for record in records]
            for seed in DRAWS:
                runs = (records, "knn"), (numbered, "learned"), (records, "learned")
                pairs = [predict(study, name, own, count, seed, method) for own, method in runs]
                found.append([np.mean(np.equal(*pair)) for pair in pairs])
        yield count, *np.mean(found, axis=0)


def measure_paper(study: Study) -> Iterator[tuple[object, ...]]:
    for name in PAPER:
        records, row = random.Random(0).sample(read(study, name), PAPER_DOCUMENTS), []
        for share, seeds, tested in (0.8, DRAWS[:1], len(records)), (0.05, DRAWS, 2 * TESTED):
            count = int(share * len(records))
            for method in "knn", "learned":
                pairs = [predict(study, name, records, count, s, method, tested) for s in seeds]
                row.append(np.mean([f1_score(*pair, average="weighted") for pair in pairs]))
        yield name, *row


def measure_time(study: Study) -> Iterator[tuple[object, ...]]:
    """Yield the processor time of whole commands, with every document labelled."""
    for name, count in TIMED.items():
        records = [r for r in read(study, name) if r.get("split") != "outside"]
        with tempfile.TemporaryDirectory() as folder:
            lines = (json.dumps(record) for record in random.Random(0).sample(records, count))
            Path(folder, "docs.jsonl").write_text("\n".join(lines), "utf-8")
            classify = "classify", "--text", records[0]["text"][:200]
            seconds = [time_command(folder, *x) for x in (("index", "docs.jsonl"), *[classify] * 2)]
        yield name, count, *(f"{each:.1f}" for each in seconds)


TABLES = {
    "triage": (
        ["Set", "LinearSVC", "`knn`", "`learned`", "Its own estimate", "Calibration error",
         "Test left unlabelled", "Outside left unlabelled"],
        measure_triage,
    ),
    "handful": (["Labelled documents", "`knn`", "`learned`, numbers for names", "`learned`"],
                measure_few_labels),
    "topics": (["Set", "80%: `knn`", "`learned`", "5%: `knn`", "`learned`"], measure_paper),
    "time": (["Set", "Documents", "`index`, s", "First `classify`, s", "Later ones, s"],
             measure_time),
}  # fmt: skip


def read(study: Study, name: str) -> list[Record]:
    with gzip.open(study.data / name / "docs.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [*map(json.loads, lines)]


@contextmanager
def labelled(
    study: Study, name: str, records: Sequence[Record], train: Sequence[Record]
) -> Iterator[Index]:
    """Yield an index of all the records, in which only `train` has labels."""
    with Index(study.indexes / f"{name}-unlabelled") as index:
        index.add(Document(r["id"], r["text"], r.get("title") or None) for r in records)
        labels = {record["id"]: record["label"] for record in train}
        index.labels.add(Label(record["id"], labels.get(record["id"])) for record in records)
        yield index


def predict(
    study: Study,
    name: str,
    records: Sequence[Record],
    count: int,
    seed: int,
    method: str,
    tested: int = TESTED,
) -> tuple[list[str], list[str]]:
    """Label `count` random records, and return the right and the suggested labels of others."""
    shuffled = random.Random(seed).sample(records, len(records))
    train, test = shuffled[:count], shuffled[count:][:tested]
    with labelled(study, name, records, train) as index:
        answers = index.classify_many([r["text"] for r in test], method=method, min_confidence=0)
        return [r["label"] for r in test], [best_label(each) if each else "" for each in answers]


def best_label(answer: Classification | Suggestion) -> str:
    return answer.probabilities[0].label


def predict_by_svm(train: Sequence[Record], test: Sequence[Record]) -> Any:
    svm = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
    svm.fit([r["text"] for r in train], [r["label"] for r in train])
    return svm.predict([r["text"] for r in test])


def calibration_error(confidences: Any, is_right: Any) -> float:
    """Return the mean gap between confidence and accuracy, in bins of equal width."""
    bins = np.minimum(confidences * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - is_right)).sum() / len(bins))


def time_command(folder: str, *arguments: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "searcher", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
