"""The tools. A model reads their docstrings and their arguments' descriptions to choose one."""

from collections import Counter
from typing import Annotated

from pydantic import Field

from searcher import Card, Index, SearcherError
from searcher.mcp import replies
from searcher.mcp.replies import Collection, Documents, Matches, Stretch, Vote, name_fields

MAX_TOP = 50
MAX_QUERY_CHARACTERS = 100_000
MAX_READ_CHARACTERS = 20_000
MAX_LABELS = 40
MAX_VOTERS = 5
SHOWN_SAMPLE = 5
SURVEYED_SAMPLE = 25  # documents that are opened to find the names of fields
EXAMPLE_CHARACTERS = 60

# Optional strings are `str`, and never `str | None`, for which the SDK would parse "7" as JSON.
Id = Annotated[str, Field(description="A document's id, exactly as another tool gave it.")]
Top = Annotated[int, Field(ge=1, le=MAX_TOP, description="How many to return.")]
Where = Annotated[
    str,
    Field(
        description="A filter that the documents must pass. Examples: label:billing, "
        '"exact phrase", author:"Ada Lovelace", year:>=2020, modified:2024-03, path:*.pdf. '
        "Join conditions with AND, OR, NOT and brackets. `describe` lists the labels and fields."
    ),
]


def _query(description: str) -> object:
    return Field(max_length=MAX_QUERY_CHARACTERS, description=description)


class Tools:
    """Each public method is a tool. None of them changes the index."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def search(
        self,
        query: Annotated[
            str,
            _query(
                "Keywords, a question, or a whole text to find the like of. An id, a DOI or an "
                "author's name finds its records. A query wholly in double quotes puts that exact "
                "phrase first. Operators such as NOT work only in `where`."
            ),
        ],
        top: Top = 10,
        where: Where = "",
    ) -> Matches:
        """Find the documents on a topic, or those most like a text, by words and by meaning.

        Each match has a short excerpt. To answer a question from the documents, use `passages`.
        """
        hits = self._index.search(query, top, where=where or None, excerpts=True)
        return replies.describe_matches(hits)

    def passages(
        self,
        query: Annotated[str, _query("A question in full, or a statement to find evidence on.")],
        top: Top = 5,
        where: Where = "",
    ) -> Matches:
        """Find the passages that best answer a question, with their full text, to quote and cite.

        Several may come from one document. To see what surrounds one, give its `start` to `read`.
        """
        return replies.describe_matches(self._index.passages(query, top, where=where or None))

    def related(self, id: Id, top: Top = 10, where: Where = "") -> Matches:
        """Find the documents most like one that is in the collection, such as its duplicates."""
        hits = self._index.related(id, top, where=where or None, excerpts=True)
        return replies.describe_matches(hits)

    def read(
        self,
        id: Id,
        start: Annotated[
            int, Field(ge=0, description="The first character to read, counted from 0.")
        ] = 0,
        length: Annotated[
            int, Field(ge=1, le=MAX_READ_CHARACTERS, description="How many characters to read.")
        ] = 6_000,
    ) -> Stretch:
        """Read a document's text and fields. A long text comes in parts: follow `next_start`."""
        card, document, fields = self._index.catalog.open(id)
        size = len(document.text)
        if start >= size:
            raise SearcherError(f"the document has only {size} characters", "Lower `start`")
        end = min(start + length, size)
        return Stretch(
            **name_fields(card),
            fields=None if start else replies.shorten_fields(fields),
            text=document.text[start:end],
            start=start,
            end=end,
            length=size,
            page=document.page_at(start),
            pages=len(document.page_starts) or None,
            next_start=end if end < size else None,
        )

    def list_documents(
        self,
        where: Where = "",
        start: Annotated[int, Field(ge=0, description="How many documents to skip.")] = 0,
        top: Top = 20,
    ) -> Documents:
        """Count and list all the documents that pass a filter. They are not ranked."""
        listing = self._index.catalog.page(where or None, start=start, count=top)
        rows = replies.take_what_fits(map(_describe_card, listing.cards))
        end = start + len(rows)
        next_start = end if end < listing.total else None
        return Documents(total=listing.total, documents=rows, next_start=next_start)

    def classify(
        self, text: Annotated[str, _query("The text to label, such as a new ticket.")]
    ) -> Vote:
        """Suggest which of the collection's labels fits a text, from the documents most like it.

        This needs labelled documents, which `describe` shows. Nothing is stored.
        """
        vote = self._index.classify(text)
        scores = {each.id: each.score for each in vote.neighbors[:MAX_VOTERS]}
        voters = [
            replies.Voter(**name_fields(card), score=round(scores[card.id], replies.DECIMALS))
            for card in self._index.catalog.cards([*scores])
        ]
        label, confidence = replies.shorten(vote.label), round(vote.confidence, replies.DECIMALS)
        return Vote(label=label, confidence=confidence, reason=vote.reason, neighbors=voters)

    def describe(self) -> Collection:
        """Describe the collection: its size, labels and fields, and a few of its documents.

        Call this first, to learn what it is about and what `where` can test.
        """
        catalog, facts = self._index.catalog, self._index.info()
        labels = Counter(facts["labels"]).most_common(MAX_LABELS)
        examples = {
            name: value
            for card in catalog.sample(SURVEYED_SAMPLE)
            for name, value in catalog.open(card.id)[2].items()
            if value not in (None, "", [])
        }
        return Collection(
            documents=facts["documents"],
            language=facts.get("language"),
            labels={replies.shorten(label) or "": count for label, count in labels},
            other_labels=len(facts["labels"]) - len(labels) or None,
            fields=replies.shorten_fields(examples, EXAMPLE_CHARACTERS),
            sample=replies.take_what_fits(map(_describe_card, catalog.sample(SHOWN_SAMPLE))),
        )


def _describe_card(card: Card) -> replies.Opening:
    return replies.Opening(**name_fields(card), text=card.opening)
