"""What the page's requests may say."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from searcher.web import limits
from searcher.web.requests import Examples, Id, Name, Strict, Text, require_either

MAX_HITS = 200  # each is explained, and nobody scrolls further
MAX_CARDS = 200

Offset = Annotated[int, Field(ge=0, lt=2**31)]


class Subject(Strict):
    id: Id | None = None
    text: Text | None = None

    @model_validator(mode="after")
    def _has_a_subject(self) -> Self:
        require_either(id=self.id, text=self.text)
        return self


class Hits(Strict):
    where: Name | None = None
    top: int = Field(10, ge=1, le=MAX_HITS)


class Results(Subject, Hits):
    pass


class LikeExamples(Hits):
    like: Examples
    unlike: Examples


class Pair(Subject):
    hit_id: Id


class Rating(Pair):
    score: float | None = Field(ge=0, le=1)


class Page(Strict):
    start: Offset = 0
    count: int = Field(20, ge=1, le=MAX_CARDS)


class Filter(Strict):
    where: Name | None = None


class Listing(Page, Filter):
    pass


class Cards(Strict):
    ids: list[Id] = Field(max_length=2 * limits.MAX_EXAMPLES)


class Opening(Strict):
    id: Id
    length: Offset


class Versions(Strict):
    id_a: Id
    id_b: Id
    span_a: tuple[Offset, Offset] | None = None
    span_b: tuple[Offset, Offset] | None = None


class Map(Strict):
    k: int | None = Field(None, ge=1, le=limits.MAX_CLUSTERS)
    member: Id | None = None


class Retraining(Strict):
    regardless: bool = False


class File(Strict):
    name: Name
    size: Offset
    label: Name | None = None
    modified: float | None = None


class Columns(Strict):
    text: tuple[Name, ...] = ()
    id: Name | None = None
    label: Name | None = None
    title: Name | None = None


class Parcel(Strict):
    """The first line of a body. The contents of its files follow, one after another."""

    files: list[File] = Field(max_length=limits.MAX_ADDED_DOCUMENTS)
    columns: Columns = Columns()
