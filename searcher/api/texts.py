"""The public functions that work on texts without an index."""

import os

from index.knowledge.knowledge import WIKIPEDIA, Knowledge
from rerank.measures import load_measure
from searcher.api.arguments import check_arguments
from searcher.api.options import StrPath
from searcher.results import Comparison, Mention
from searcher.search.engine import DEFAULT_MEASURE


@check_arguments
def compare(a: str, b: str, *, measure: StrPath | None = None, explain: bool = False) -> Comparison:
    """Score two texts, with no index.

    >>> compare("The comet passed the Sun.", "The comet passed the Sun.").score
    1.0

    Args:
        a: The first text.
        b: The second text.
        measure: A measure's name, or a model file. The default is `learned`.
        explain: Whether to say why the texts are alike.

    Returns:
        The score, with the explanation if it was asked for.

    Raises:
        NoWordsError: A text is empty, or has only stop words and punctuation.
        SearcherError: The measure is unknown, or needs an index.
    """
    from index.analysis.weighting import EmptyCollection
    from searcher.explanation.comparing import compare_texts
    from searcher.explanation.shown_concepts import ShownConcepts

    empty = EmptyCollection(Knowledge.open())
    scorer = load_measure(os.fspath(measure or DEFAULT_MEASURE), empty)
    return compare_texts(empty.analyse([a, b]), scorer, ShownConcepts(empty.knowledge), explain)


@check_arguments
def concepts(text: str, *, kb: StrPath = WIKIPEDIA) -> list[Mention]:
    """List the concepts that a text mentions, with no index.

    Args:
        text: Any text.
        kb: The knowledge base: wikipedia, wordnet or a folder.

    Returns:
        The mentions in order, without those whose sense is doubtful.

    Raises:
        SearcherError: The knowledge base cannot be opened.

    Examples:
        >>> [mention.concept for mention in concepts("Zimbabwe is a country in Africa.")]
        ['Zimbabwe', 'Country', 'Africa']
    """
    from searcher.explanation.shown_concepts import ShownConcepts, shown_mentions

    return shown_mentions(text, ShownConcepts(Knowledge.open(os.fspath(kb))))
