"""`Index.review` serves a person who checks suggested labels, ratings and retraining."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from index.base.arrays import DocId
from index.base.errors import SearcherError
from index.base.progress import cancelled_when
from index.store.collection import QueryRating
from index.text.documents import Document
from rerank.measures import MeasureDescription, describe_usable_measures
from searcher.classification.classifier import Classifier, fit_method
from searcher.classification.estimate import Method
from searcher.classification.targets import LABELLED, Targets, find_fields
from searcher.explanation.cards import Card, build_cards
from searcher.explanation.side_by_side import AnalysedText
from searcher.feedback.labels import EditedLabel, LabelEdit, edit_labels
from searcher.results import Classification
from searcher.search.engine import Engine, name_of, retry_on_removal

if TYPE_CHECKING:
    from searcher.feedback.retraining import Trial

QUERY_CHARACTERS = 300  # enough to recognise a rated text

ExampleSide = Literal["like", "unlike"]
_IS_LIKED = {"like": True, "unlike": False, None: None}


@dataclass(frozen=True)
class Proposal:
    """A document and its suggested label. `vote` is None while no document has a label."""

    card: Card
    vote: Classification | None


@dataclass(frozen=True)
class Proposals:
    """One page of proposals, and how many documents lack a confirmed label in all."""

    total: int
    rows: list[Proposal]


@dataclass(frozen=True)
class LatestRating:
    """A pair's latest rating. `text` is the start of a query that is not an indexed document."""

    id_a: str
    id_b: str
    score: float
    text: str | None


class Review:
    """Lists what awaits a decision and what was decided, and tries out retraining."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._collection = engine, engine.collection

    @retry_on_removal
    def vote(
        self,
        query: str | Document,
        k: int | None = None,
        *,
        measure: str | None = None,
        min_confidence: float | None = None,
        method: str | None = None,
        field: str | None = None,
    ) -> Classification:
        """Return the label that `Index.classify` suggests. A document does not vote for itself.

        Args:
            query: An id, or a document that is not in the index.
            k: How many neighbours vote. Giving it chooses the method `knn`.
            measure: A measure's name or a model file. By default, the index's own.
            min_confidence: As for `Index.classify`.
            method: `learned`, the default, or `knn` for the neighbours' vote alone.
            field: A field of the records to learn, in place of the labels.

        Raises:
            UnknownIdError: No document has the id.
            SearcherError: The text has no words, or no document has a label.
        """
        classifier = Classifier(self._fit(measure, k, method, field), min_confidence)
        with self._engine.ranker(measure) as ranker:
            return classifier.classify_block(ranker, AnalysedText.from_query(ranker, query).block)[
                0
            ]

    @retry_on_removal
    def proposals(self, *, start: int = 0, count: int = 20, field: str | None = None) -> Proposals:
        """Return suggested labels for one page of the documents that lack a confirmed one.

        Args:
            start: How many of those documents to skip.
            count: The most documents to return.
            field: Suggest values of this field, for the documents that lack one.

        Raises:
            SearcherError: No document has a value in `field`.
        """
        with self._collection.snapshot() as snapshot:
            labelled = (
                Targets.from_index(snapshot, field).doc_ids if field else snapshot.doc_ids(LABELLED)
            )
            waiting = np.setdiff1d(snapshot.doc_ids(), labelled).astype(DocId)
            cards = build_cards(self._engine, snapshot.documents(waiting[start:][:count]))
        votes = {}
        if cards and len(labelled):
            classify = Classifier(self._fit(None, None, None, field)).classify_block
            votes = dict(self._engine.each_stored(classify, [card.id for card in cards]))
        return Proposals(len(waiting), [Proposal(card, votes.get(card.id)) for card in cards])

    def edit_labels(self, edits: Iterable[LabelEdit]) -> list[EditedLabel]:
        """Set labels as one change, without replacing any that someone has changed meanwhile.

        Args:
            edits: The new labels, which are spelt as by `Labels.set`.

        Returns:
            What became of each edit, in order.

        Raises:
            UnknownIdError: No document has one of the ids. Then nothing is changed.
        """
        return edit_labels(self._engine, [*edits])

    @retry_on_removal
    def examples(self) -> dict[str, ExampleSide]:
        """Return the stored examples by id, oldest first, for a search's `like` and `unlike`.

        A removed document is left out until it comes back.
        """
        liked = self._collection.annotations.examples()
        with self._collection.snapshot() as snapshot:
            found = zip(liked, snapshot.doc_ids_of([*liked]), strict=True)
        return {id: "like" if liked[id] else "unlike" for id, at in found if at is not None}

    def set_examples(self, sides: Mapping[str, ExampleSide | None]) -> dict[str, ExampleSide]:
        """Store examples in the index. They are neither labels nor ratings, and train nothing.

        Args:
            sides: `like` or `unlike` for each id. None takes a document out of the examples.

        Returns:
            All the examples, as `examples` returns them.

        Raises:
            UnknownIdError: No document has one of the ids. Then nothing is changed.
            SearcherError: A side is neither of the two.
        """
        if wrong := set(sides.values()) - _IS_LIKED.keys():
            raise SearcherError(f"{wrong.pop()!r} is no side", "Use like, unlike or None")
        liked = zip(self._engine.stored_ids([*sides]), sides.values(), strict=True)
        self._collection.annotations.set_examples({id: _IS_LIKED[side] for id, side in liked})
        return self.examples()

    @retry_on_removal
    def fields(self) -> list[str]:
        """Return the fields of the records that look like categories, and so can be learned."""
        with self._collection.snapshot() as snapshot:
            return find_fields(snapshot)

    def latest_ratings(self) -> list[LatestRating]:
        """Return each rated pair once, with its latest rating. The newest comes first."""
        latest: dict[frozenset[str], LatestRating] = {}
        for each in reversed(self._collection.annotations.ratings()):
            text = each.text[:QUERY_CHARACTERS] if isinstance(each, QueryRating) else None
            pair = each.id_a, each.id_b
            latest.setdefault(frozenset(pair), LatestRating(*pair, each.score, text))
        return [*latest.values()]

    def retrain(self, *, regardless: bool = False) -> "Trial":
        """Adapt the shipped model to the ratings, and make it the default if it does better.

        Args:
            regardless: Make it the default whatever the trial shows.

        Returns:
            How the new model and the measure in use did on ratings that neither learned from.

        Raises:
            SearcherError: There are no ratings to learn from.
        """
        from searcher.feedback.retraining import retrain

        return retrain(self._engine, regardless=regardless)

    @retry_on_removal
    def usable_measures(self) -> list[MeasureDescription]:
        """Return the measures that work with this index's knowledge base."""
        with self._collection.snapshot() as snapshot:
            return describe_usable_measures(snapshot.knowledge.folder)

    def earlier_measure(self) -> str | None:
        """Return the previous default measure's name, or None if there is no different one.

        If it is a trained model, switching between named measures does not replace it.
        """
        earlier = self._collection.annotations.earlier_measure()
        return (
            None if earlier == self._collection.annotations.default_measure() else name_of(earlier)
        )

    def use_earlier_measure(self) -> None:
        """Make the previous default measure the default again."""
        self._collection.annotations.set_default_measure(
            self._collection.annotations.earlier_measure()
        )

    def _fit(
        self, measure: str | None, k: int | None, method: str | None, field: str | None
    ) -> Method:
        # Fitting is never cancelled, because the next vote would only start it again.
        with cancelled_when(None):
            return fit_method(self._engine, measure, k=k, method=method, field=field)
