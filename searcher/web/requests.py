"""The request bodies and query strings. No field can name a file on the server."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from searcher import Document, describe_measures
from searcher.web import limits

if TYPE_CHECKING:
    MeasureName = str
else:
    MeasureName = Literal[tuple(measure.name for measure in describe_measures())]

Name = Annotated[str, Field(min_length=1, max_length=limits.MAX_NAME_CHARACTERS)]
Id = Annotated[Name, Field(description="The id exactly as the index has it, not a relative path.")]
FileName = Annotated[
    Name, Field(description="The name of the file in the body. It tells the format.")
]
Text = Annotated[str, Field(max_length=limits.MAX_QUERY_CHARACTERS)]
Top = Annotated[int, Field(ge=1, le=limits.MAX_TOP)]
Examples = Annotated[list[Id], Field(max_length=limits.MAX_EXAMPLES)]
Side = Literal["like", "unlike"]
Offset = Annotated[int, Field(ge=0, lt=2**31)]

FILE_AS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
"""The OpenAPI description of a route whose body is a file."""


class Strict(BaseModel):
    """A model that refuses unknown fields, so that a misspelt one is not ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Subject(Strict):
    """An indexed document's id, or else a text."""

    id: Id | None = None
    text: Text | None = None

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        require_either(id=self.id, text=self.text)
        return self

    def query(self) -> str | Document:
        return self.id or Document("", self.text or "")


class Page(Strict):
    start: Offset = 0
    count: int = Field(20, ge=1, le=limits.MAX_CARDS)


class Ranking(Strict):
    where: Name | None = Field(None, description="A filter, such as `label:sport`.")
    measure: MeasureName | None = None
    min_score: float | None = None
    explain: bool = False
    fold_copies: bool = False
    rerank: bool = True


class Search(Ranking):
    """A search by a text, by examples, or by both.

    If it has neither, it lists the documents that pass `where`.
    """

    text: Text | None = None
    top: Top | None = Field(10, description="Null asks for every hit, if there is no text.")
    like: Examples = []
    unlike: Examples = []
    like_where: Name | None = Field(None, description="A filter, whose documents join `like`.")
    unlike_where: Name | None = None
    margin: bool = Field(False, description="Add how far each hit stands out, as a duplicate does.")

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if self.text is None and not (self.like or self.like_where or self.where):
            raise ValueError("give text, like, like_where or where")
        if self.top is None and (self.text is not None or self.explain):
            raise ValueError("give a top, since text and explain are too slow for every document")
        return self


class Passages(Strict):
    """A search for the passages that best answer a question."""

    text: Text
    top: Top = 10
    where: Name | None = Field(None, description="A filter, such as `label:sport`.")
    measure: MeasureName | None = None
    min_score: float | None = None


class Related(Ranking):
    id: Id
    top: Top = 10


class Compare(Strict):
    """Two things to compare. Each is an id or a text."""

    id_a: Id | None = None
    id_b: Id | None = None
    text_a: Text | None = None
    text_b: Text | None = None
    measure: MeasureName | None = None
    explain: bool = False

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        require_either(id_a=self.id_a, text_a=self.text_a)
        require_either(id_b=self.id_b, text_b=self.text_b)
        return self


class Concepts(Strict):
    text: Text


class Voting(Strict):
    k: Top | None = Field(None, description="Let only this many neighbours vote.")
    method: Literal["learned", "knn"] | None = None
    min_confidence: float | None = Field(
        None, ge=0, le=1, description="Default: no label for a text that fits none."
    )
    field: Name | None = Field(None, description="A field to learn, in place of the labels.")
    measure: MeasureName | None = None


class Classify(Subject, Voting):
    """A text or an indexed document to suggest a label for."""


class Clustering(Strict):
    k: int | None = Field(None, ge=1, le=limits.MAX_CLUSTERS)
    seed: int = Field(0, ge=0, lt=2**32)


class Duplicates(Strict):
    reworded: bool = Field(False, description="Pairs that say the same in other words.")
    passages: bool = Field(False, description="Sections that different documents share.")
    min_score: float = Field(0.5, ge=0, le=1)
    where: Name | None = None
    top: int | None = Field(None, ge=1, description="How many pairs. Default: all.")


class NewRating(Strict):
    id_a: Id
    id_b: Id
    score: float = Field(ge=0, le=1)


class OnlyRating(Subject):
    """The rating of a hit against a query."""

    hit_id: Id
    score: float | None = Field(ge=0, le=1, description="Null takes the pair's ratings back.")


class Retraining(Strict):
    regardless: bool = Field(False, description="Use the new model even if it is no better.")


class DefaultMeasure(Strict):
    measure: MeasureName


class NewDocument(Strict):
    id: Name
    text: str = Field(min_length=1)
    title: Name | None = None
    label: Name | None = None
    metadata: dict[str, JsonValue] = {}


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


class Manifest(Strict):
    """The first line of an upload of several files. Their contents follow, one after another."""

    files: list[File] = Field(max_length=limits.MAX_ADDED_DOCUMENTS)
    columns: Columns = Columns()


def require_either(**fields: object) -> None:
    if sum(value is not None for value in fields.values()) != 1:
        raise ValueError(f"give either {' or '.join(fields)}")
