"""Says how good a classifier is, from its answers on documents that it had not seen."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from index.base.arrays import Ints, Vector
from searcher.classification.targets import Targets

MAX_TESTED = 600  # documents: an accuracy is then known to about 0.02, and each costs a search
MIN_TESTED = 20  # With fewer, an accuracy says next to nothing.
MIN_TESTED_OF_LABEL = 3
MIN_RECALL = 0.5  # A label is weak if more of its documents get another.
SHOWN_WEAK_LABELS = 5
SIGNIFICANCE = 1.645  # standard errors, for a one-sided test at 5%


@dataclass(frozen=True)
class LabelQuality:
    """How one label's documents fared when their label was hidden.

    Attributes:
        label: The label.
        documents: How many documents have it.
        tested: How many of those were tested.
        right: How many of the tested ones got it.
        predicted: How many tested documents got it, rightly or not.
        mistaken_for: The label that its documents got most often instead, if any did.
    """

    label: str
    documents: int
    tested: int
    right: int
    predicted: int
    mistaken_for: str | None


@dataclass(frozen=True)
class ClassificationQuality:
    """How often `classify` is right, by cross-validation on the labelled documents.

    Attributes:
        field: The field that was learned, or None for the labels.
        labelled: How many documents there are to learn from.
        tested: How many of them were tested, each with its own label hidden.
        accuracy: The share of documents whose best label is right, from 0 to 1.
        baseline: The accuracy of always guessing `commonest`.
        commonest: The label that most documents have.
        beats_baseline: Whether `accuracy` is above `baseline` by more than chance would explain.
        is_guessing: Whether it is not, although enough documents were tested to tell.
        labels: The figures for each label, the commonest first.
        weak_labels: The labels that most of their own documents did not get, the worst first.
        summary: These findings as sentences for a person.
    """

    field: str | None
    labelled: int
    tested: int
    accuracy: float
    baseline: float
    commonest: str
    beats_baseline: bool
    is_guessing: bool
    labels: tuple[LabelQuality, ...]
    weak_labels: tuple[str, ...]
    summary: str


@dataclass(frozen=True)
class HeldOut:
    """The right labels of a sample of documents, and those that they got with their own hidden."""

    truth: Ints
    predicted: Ints


def weigh_sample(targets: Targets, labels: Ints) -> Vector:
    """Return weights, 1 on average, that undo a sample's leaning towards the rare labels."""
    weights: Vector = targets.counts[labels] / np.bincount(labels)[labels]
    return weights / float(weights.mean())


def assess(targets: Targets, held_out: HeldOut) -> ClassificationQuality:
    truth, commonest = held_out.truth, int(targets.counts.argmax())
    weights, is_right = weigh_sample(targets, truth), truth == held_out.predicted
    accuracy = round(float(np.mean(weights * is_right)), 4)
    baseline = round(float(targets.counts[commonest] / targets.counts.sum()), 4)
    gains = weights * (is_right.astype(int) - (truth == commonest))
    beats_baseline = bool(gains.sum() > SIGNIFICANCE * np.linalg.norm(gains))  # McNemar's test
    order = (-targets.counts).argsort(kind="stable").tolist()
    labels = tuple(_assess_label(targets, held_out, number) for number in order)
    weak = sorted(filter(_is_weak, labels), key=lambda each: each.right / each.tested)
    sentences = [
        f"Cross-validated on {len(truth):,} labelled documents, {accuracy:.0%} of the answers are "
        f"right. Always guessing {targets.names[commonest]!r} would get {baseline:.0%}."
    ]
    if len(truth) < MIN_TESTED:
        sentences.append("That is too few to judge by: label more.")
    elif not beats_baseline:
        sentences.append("The suggestions are no better than that guess, so do not rely on them.")
    if weak:
        sentences.append(_describe_weak_labels(weak))
    return ClassificationQuality(
        targets.field,
        len(targets.doc_ids),
        len(truth),
        accuracy,
        baseline,
        targets.names[commonest],
        beats_baseline,
        len(truth) >= MIN_TESTED and not beats_baseline,
        labels,
        tuple(each.label for each in weak),
        "\n".join(sentences),
    )


def _assess_label(targets: Targets, held_out: HeldOut, number: int) -> LabelQuality:
    got = Counter(held_out.predicted[held_out.truth == number].tolist())
    tested, right = got.total(), got.pop(number, 0)
    return LabelQuality(
        targets.names[number],
        int(targets.counts[number]),
        tested,
        right,
        int((held_out.predicted == number).sum()),
        targets.names[got.most_common(1)[0][0]] if got else None,
    )


def _is_weak(label: LabelQuality) -> bool:
    return label.tested >= MIN_TESTED_OF_LABEL and label.right < MIN_RECALL * label.tested


def _describe_weak_labels(weak: list[LabelQuality]) -> str:
    shown = [
        f"{each.label!r} ({each.right} of {each.tested} right, taken for {each.mistaken_for!r})"
        for each in weak[:SHOWN_WEAK_LABELS]
    ]
    rest = len(weak) - len(shown)
    return f"It cannot tell {', '.join(shown)}{f' and {rest} more' if rest else ''}."
