"""What works without an index. Everything here is public."""

import os

from index.knowledge.knowledge import WIKIPEDIA, Knowledge
from rerank.measures import load_measure
from searcher.api.options import StrPath
from searcher.results import Comparison, Mention
from searcher.search.engine import DEFAULT_MEASURE


def compare(a: str, b: str, *, measure: StrPath | None = None, explain: bool = False) -> Comparison:
    """The similarity of two texts, with no index.

    >>> compare("The comet passed the Sun.", "The comet passed the Sun.").score
    1.0
    """
    from index.analysis.weighting import EmptyCollection
    from searcher.explanation.comparing import compare_texts
    from searcher.explanation.shown_concepts import ShownConcepts

    empty = EmptyCollection(Knowledge.open())
    scorer = load_measure(os.fspath(measure or DEFAULT_MEASURE), empty)
    return compare_texts(empty.analyse([a, b]), scorer, ShownConcepts(empty.knowledge), explain)


def concepts(text: str, *, kb: StrPath = WIKIPEDIA) -> list[Mention]:
    """The concepts that a text mentions, in order, less those whose sense is doubtful.

    >>> [mention.concept for mention in concepts("Zimbabwe is a country in Africa.")]
    ['Zimbabwe', 'Country', 'Africa']
    """
    from searcher.explanation.shown_concepts import ShownConcepts, shown_mentions

    return shown_mentions(text, ShownConcepts(Knowledge.open(os.fspath(kb))))
