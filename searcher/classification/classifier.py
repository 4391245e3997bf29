"""kNN classification, with neighbours found by searching the index."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import Array, Ints, Vector, hash64, locate, union, values_at
from index.base.errors import SearcherError
from index.base.progress import tracked
from index.store.collection import Entry, Filter, Snapshot
from index.text.bags import FIELDS, Field
from searcher.classification.voting import POOL, Rule, hubness, vote_weights
from searcher.results import Classification, Neighbor, Suggestion
from searcher.search.engine import Engine, retry_on_removal
from searcher.search.hits import best
from searcher.search.neighbour_graph import NeighbourGraph
from searcher.search.ranking import Queries, Ranker, Request


def lack_of_basis(
    ranker: Ranker, queries: Queries, at: int, pool: Sequence[Neighbor], *, has_one_label: bool
) -> str | None:
    """Return why query `at` can get no label, or None if it can. `pool` has the nearest first."""
    weak = ranker.weak_score()
    if pool and weak is not None and pool[0].score >= weak:
        return None
    query, is_indexed = queries[at : at + 1].batch, queries.own is not None
    if not any(_is_known(ranker.snapshot, query, field, is_indexed) for field in FIELDS):
        return "none of its words is known, to the collection or the knowledge base"
    if not pool:
        return "no labelled document is like it"
    if has_one_label:  # The only label would win every vote.
        return f"{pool[0].label!r} is the only label, and none of its documents is a good match"
    return None


def _is_known(snapshot: Snapshot, query: Batch, field: Field, is_indexed: bool) -> bool:
    """Return whether a term of the query is in another document, or has a vector.

    A word that the collection lacks may still match by its meaning.
    """
    terms = query.views.bags[field].terms
    is_in_others = (snapshot.frequencies(field, terms) > is_indexed).any()
    return bool(is_in_others or snapshot.knowledge.directions(field, terms).any())


LABELLED = Filter(labelled=True)
MAX_LEFT_OUT = 5_000  # leave-one-out searches for every labelled document, up to this many
SAMPLE_LEFT_OUT = 900  # past that, for a sample of this size: enough to choose k
SAMPLE_FOR_DOUBT = 100  # enough for a median, which is all that a given k needs
DOUBT = 0.25
"""The weight of a vote for no label, relative to the median vote of a nearest neighbour.

Distant voters are weak beside it, and so give a low confidence.
"""


@dataclass(frozen=True)
class Hubs:
    """The hubness of the labelled documents."""

    ids: Ints
    """Sorted hashes of the documents' ids."""
    hubness: Vector

    def of(self, neighbours: Sequence[Neighbor | Entry]) -> Vector:
        """Return each neighbour's hubness, or 0 if it was not in the leave-one-out sample."""
        hashed = np.array([hash64(each.id) for each in neighbours], np.int64)
        return values_at(self.hubness, locate(self.ids, hashed))


@dataclass(frozen=True)
class Classifier:
    """A kNN classifier whose voting rule is fitted to the labelled documents of an index."""

    rule: Rule
    hubs: Hubs
    doubt: float
    min_confidence: float
    has_one_label: bool = False

    @classmethod
    def of(
        cls, engine: Engine, measure: str | None, k: int | None, min_confidence: float = 0
    ) -> "Classifier":
        """Fit a classifier to the index's labels.

        Without `k`, leave-one-out chooses k and the hub discount. A given `k` has no discount. The
        searches come from the neighbour graph, which stays cached when a document changes its
        label.
        """
        if k is not None and k < 1:
            raise SearcherError(f"k is {k}", "Ask for at least 1 neighbour")

        def counted(ranker: Ranker) -> Mapping[str, Array]:
            ranker.require_documents()
            count = partial(_leave_one_out, engine, ranker, measure, chooses=k is None)
            name = f"votes {k is None} {ranker.choice}"
            return ranker.snapshot.cached(name, count, ranker.snapshot.given_labels.version)

        found = engine.ranking(counted, measure)
        rule = Rule(k) if k else Rule(int(found["k"][0]), float(found["discount"][0]))
        hubs = Hubs(found["ids"], found["hubness"])
        doubt, has_one_label = DOUBT * float(found["vote"][0]), bool(found["one_label"][0])
        return cls(rule, hubs, doubt, min_confidence, has_one_label)

    def of_text(self, ranker: Ranker, text: str) -> Classification:
        return self.of_block(ranker, Queries(ranker.analyse_query(text)))[0]

    def of_texts(self, ranker: Ranker, texts: Sequence[str]) -> list[Classification | None]:
        """Classify each text. A text without words gets None."""
        return ranker.answer_texts(texts, partial(self.of_block, ranker))

    def of_block(self, ranker: Ranker, queries: Queries) -> list[Classification]:
        """Classify a block of queries. An indexed document does not vote for itself."""
        scored = ranker.scored(queries, Request(top=self.rule.k, doc_filter=LABELLED))
        answers = []
        for at, rows in enumerate(best(ranker.snapshot, scored, max(self.rule.k, POOL))):
            pool = [Neighbor(entry.id, entry.label or "", score) for score, entry, _ in rows]
            reason = lack_of_basis(ranker, queries, at, pool, has_one_label=self.has_one_label)
            answers.append(Classification(None, 0.0, (), reason) if reason else self._vote(pool))
        return answers

    def support(self, voters: Sequence[Neighbor]) -> dict[str, float]:
        """Return each label's votes after the hub discount, in the order of its first voter."""
        scores = np.array([each.score for each in voters])
        discounted = scores - self.rule.discount * self.hubs.of(voters)
        support: dict[str, float] = {}
        for voter, weight in zip(voters, vote_weights(np.zeros(1, int), discounted), strict=True):
            support[voter.label] = support.get(voter.label, 0) + float(weight)
        return support

    def of_unlabelled(self, engine: Engine, measure: str | None) -> Iterator[Suggestion]:
        return self._suggestions(engine, measure, labelled=False)

    def misfiled(self, engine: Engine, measure: str | None) -> list[Suggestion]:
        """Return the labelled documents whose neighbours elect another label, the surest first."""
        suggestions = self._suggestions(engine, measure, labelled=True)
        misfiled = [each for each in suggestions if each.label not in (None, each.filed)]
        return sorted(misfiled, key=lambda each: -each.confidence)

    def _suggestions(
        self, engine: Engine, measure: str | None, *, labelled: bool
    ) -> Iterator[Suggestion]:
        """Classify either the labelled documents or the unlabelled ones, in order of id."""
        every = _all_entries(engine)
        filed = {e.id: e.label for e in every if (bool(e.label) and not e.suggested) == labelled}
        ids = sorted(filed)
        answers = engine.each_stored(self.of_block, ids, measure)
        for id, answer in tracked(answers, engine.progress, "Classifying", len(ids)):
            yield Suggestion(id, filed[id], **vars(answer))

    def _vote(self, pool: Sequence[Neighbor]) -> Classification:
        scores, present = np.array([each.score for each in pool]), np.zeros(1, int)
        (places,), _ = self.rule.voters(present, scores[None], self.hubs.of(pool))
        support = self.support([pool[place] for place in places])
        label = max(support, key=support.__getitem__)
        share = support[label] / sum(support.values())
        nearness = vote_weights(present, scores[places]).sum()  # without the hub discount
        confidence = round(float(share * nearness / (nearness + self.doubt)), 6)
        voters = tuple(pool[place] for place in sorted(places))
        if confidence < self.min_confidence:
            reason = f"the confidence in {label!r} is under {self.min_confidence:g}"
            return Classification(None, confidence, voters, reason)
        return Classification(label, confidence, voters)


@retry_on_removal
def _all_entries(engine: Engine) -> list[Entry]:
    with engine.collection.snapshot() as snapshot:
        return snapshot.entries(snapshot.doc_ids())


def _leave_one_out(
    engine: Engine, ranker: Ranker, measure: str | None, *, chooses: bool
) -> dict[str, Array]:
    """Search for the labelled documents' neighbours, and return what the classifier needs.

    The result has the median vote, and whether there is only one label. With `chooses`, it also has
    the best rule and the hubness of each document.
    """
    snapshot = ranker.snapshot
    if not len(labelled := snapshot.doc_ids(LABELLED)):
        raise SearcherError(
            "no document in the index has a label to go by",
            "Give some with: searcher label ID --as NAME. "
            "Or sort the files into sub-folders, or give the records a label field",
        )
    sample = None if len(labelled) <= MAX_LEFT_OUT else SAMPLE_LEFT_OUT
    graph = NeighbourGraph.of(
        engine, ranker, measure, LABELLED, sample if chooses else SAMPLE_FOR_DOUBT
    )
    nearest, scores = graph.nearest[:, :POOL], graph.exact_scores()[:, :POOL]
    met = union(graph.sources, nearest[nearest >= 0]) if chooses else graph.sources
    entries = snapshot.entries(graph.members.doc_ids[met])
    names, numbers = np.unique([entry.label or "" for entry in entries], return_inverse=True)
    has_one_label = len(names) == 1 and len({e.label for e in snapshot.entries(labelled)}) == 1
    found = {"vote": np.median(vote_weights(nearest, scores)[:, 0]), "one_label": has_one_label}
    hubs = Hubs(np.empty(0, np.int64), np.empty(0))
    if chooses:
        own = met.searchsorted(graph.sources)
        keys = np.array([hash64(entries[at].id) for at in own], np.int64)
        hubs = Hubs(np.sort(keys), hubness(scores)[keys.argsort()])
        places = locate(met, nearest.ravel())
        labels = values_at(numbers, places, -1).reshape(nearest.shape)
        nearby_hubs = values_at(hubs.of(entries), places).reshape(nearest.shape)
        found |= vars(Rule.best(labels, scores, nearby_hubs, numbers[own]))
    return {name: np.array([value]) for name, value in found.items()} | vars(hubs)
