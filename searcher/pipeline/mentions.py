"""Where in a text its concepts are mentioned."""

from collections.abc import Iterator, Sequence

import numpy as np

from index.analysis.analysis import GROUP_CHARACTERS, grouped
from index.knowledge.knowledge import Knowledge
from index.text.passages import passage_spans
from index.text.tokens import Tokens, spans
from searcher.pipeline.shown_concepts import ShownConcepts
from searcher.results import Mention


def shown_mentions(text: str, shown: ShownConcepts) -> list[Mention]:
    """Those whose concept is likely what the text means."""
    passages = [text[start:end] for start, end in passage_spans(text)]
    linked = [*_linked(passages, shown.knowledge)]
    are_right = shown.are_right(np.array([concept for concept, _ in linked], np.int64), passages)
    return [mention for (_, mention), is_right in zip(linked, are_right, strict=True) if is_right]


def find_mentions(text: str, knowledge: Knowledge) -> list[Mention]:
    """All that indexing finds, weak ones too."""
    passages = [text[start:end] for start, end in passage_spans(text)]
    return [mention for _, mention in _linked(passages, knowledge)]


def _linked(passages: Sequence[str], knowledge: Knowledge) -> Iterator[tuple[int, Mention]]:
    """Each passage is linked separately, as in indexing, so that the concepts are the same."""
    text, offset = "".join(passages), 0
    for group in grouped(passages, GROUP_CHARACTERS, len):
        tokens, places = Tokens.of(group, knowledge.language), list[tuple[int, int]]()
        for passage in group:
            places += [(offset + start, offset + end) for start, end in spans(passage)]
            offset += len(passage)
            places.append((offset, offset))  # the token that closes each text
        mentions = knowledge.mentions(group, tokens)
        for first, last, concept in zip(
            mentions.starts, mentions.ends - 1, mentions.concepts.tolist(), strict=True
        ):
            start, end = places[first][0], places[last][1]
            yield concept, Mention(knowledge.concepts.title(concept), text[start:end], start, end)
