"""Where in a text its concepts are mentioned."""

from index.analysis.analysis import GROUP_CHARACTERS, grouped
from index.knowledge.knowledge import Knowledge
from index.text.passages import passage_spans
from index.text.tokens import Tokens, spans
from searcher.results import Mention


def find_mentions(text: str, knowledge: Knowledge) -> list[Mention]:
    """Each passage is linked separately, as in indexing, so that the concepts are the same."""
    found, offset = [], 0
    for group in grouped((text[a:b] for a, b in passage_spans(text)), GROUP_CHARACTERS, len):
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
            title = knowledge.concepts.title(concept)
            found.append(Mention(title, text[start:end], start, end))
    return found
