"""Whoosh's schema. A Whoosh document is a row: a short document, or a passage of a long one.

Words and concepts are indexed as 64-bit integers. Their field types turn a typed word or title into
that integer, so `Term("words", "vaccines")` works as it does on any Whoosh index. The schema is
built in code, so nothing is ever unpickled.
"""

from collections.abc import Iterator
from typing import Any

from index.knowledge.knowledge import Knowledge
from index.knowledge.system import ConceptSystem
from index.retrieval.quiet_whoosh import fields, formats
from index.text.language import Language
from index.text.tokens import NO_STEM, Tokens, spellings

KEYWORDS = "keywords"
UNKNOWN_CONCEPT = -1
_BIAS = 2**63  # makes the bytes of signed terms sort as the numbers do


def term_bytes(term: int) -> bytes:
    return (term + _BIAS).to_bytes(8)


class IntegerField(fields.FieldType):
    """A field of integer terms. It accepts a term as text, as an integer or as Whoosh's bytes."""

    def __init__(self) -> None:
        super().__init__(formats.Frequency(), analyzer=None, scorable=True)

    def term_named(self, text: str) -> int:
        raise NotImplementedError

    def term_of(self, value: str | int | bytes) -> int:
        if isinstance(value, str):
            return self.term_named(value)
        return self.from_bytes(value) if isinstance(value, bytes) else int(value)

    def to_bytes(self, value: str | int | bytes) -> bytes:
        # Whoosh asks for a field's first term with an empty string.
        return b"" if value in ("", b"") else term_bytes(self.term_of(value))

    def from_bytes(self, encoded: bytes) -> int:
        return int.from_bytes(encoded) - _BIAS


class WordField(IntegerField):
    """The field of words, whose terms are hashes of stems."""

    def __init__(self, language: Language) -> None:
        super().__init__()
        self._language = language

    def term_named(self, text: str) -> int:
        """Return a content word's stem key, or for any other text a key that matches nothing."""
        stems = [
            s for s in Tokens.from_texts([text], self._language).stems.tolist() if s != NO_STEM
        ]
        return stems[0] if len(stems) == 1 else NO_STEM

    def process_text(self, qstring: str, mode: str = "", **options: Any) -> Iterator[str]:
        """Yield the content words as typed, for Whoosh's query parser."""
        stems = Tokens.from_texts([qstring], self._language).stems
        return (word for word, stem in zip(spellings(qstring), stems, strict=True) if stem)


class ConceptField(IntegerField):
    """The field of concepts, whose terms are concept numbers."""

    def __init__(self, concepts: ConceptSystem) -> None:
        super().__init__()
        self._concepts = concepts

    def term_named(self, text: str) -> int:
        return next(iter(self._concepts.named(text)), UNKNOWN_CONCEPT)

    def process_text(self, qstring: str, mode: str = "", **options: Any) -> Iterator[str]:
        """Yield a concept's whole title as one term, for Whoosh's query parser."""
        yield qstring


def schema_for(knowledge: Knowledge) -> fields.Schema:
    return fields.Schema(
        words=WordField(knowledge.language),
        concepts=ConceptField(knowledge.concepts),
        keywords=fields.ID(),
        id=fields.STORED(),
        start=fields.STORED(),
        end=fields.STORED(),
    )
