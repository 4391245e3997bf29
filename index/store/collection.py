"""What every backend offers: snapshots to read, and one writer at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Protocol

from index.analysis.batch import Batch
from index.analysis.profile import Profile
from index.analysis.statistics import Statistics
from index.base.arrays import Array, DocIds, Ints, Vector
from index.base.errors import SearcherError
from index.base.progress import Progress
from index.base.ragged import Ragged
from index.sync.summaries import SourceSummary
from index.sync.writer import IndexWriter
from index.text.documents import Document
from index.text.language import AUTOMATIC, ENGLISH

if TYPE_CHECKING:
    from index.retrieval.filters.conditions import PhraseDictionary
    from index.retrieval.filters.tree import Condition
    from index.store.annotations import Annotations
    from index.store.labels import GivenLabels


class RemovedMeanwhileError(SearcherError):
    """A document was deleted during a read, which OpenSearch cannot hide. Open a new snapshot."""


@dataclass(frozen=True)
class Filter:
    """Which documents a search may return. It applies before any cut."""

    where: str | None = None
    """A filter in the language of `index.retrieval.filters`."""
    under: str | None = None
    """The id of a file or folder."""
    condition: "Condition | None" = field(default=None, kw_only=True)
    """A condition that the program made, such as a look-up's."""
    labelled: bool = False
    """Whether to allow only the documents with a confirmed label."""


@dataclass(frozen=True)
class Candidates:
    """Documents worth reranking, each once."""

    doc_ids: DocIds
    scores: Vector
    """BM25 of the best passage, over words and concepts; 0 if only its vector found it."""


@dataclass(frozen=True)
class Members:
    """Some documents, in ascending order of `doc_ids`."""

    doc_ids: DocIds
    digests: Ints
    """The hashes of their texts."""


@dataclass(frozen=True)
class Entry:
    """A document without its text."""

    id: str
    title: str | None
    label: str | None
    path: str | None
    has_pages: bool
    """Whether it may have pages. It is also True if only the whole document would tell."""
    suggested: bool = False
    """Whether the label is a suggestion that nobody has confirmed."""
    recognised: bool = False
    """Whether some of the text comes from OCR."""


@dataclass(frozen=True)
class Rating:
    id_a: str
    id_b: str
    score: float


@dataclass(frozen=True)
class QueryRating(Rating):
    """A rating of a document against a text from outside. `id_a` is made from that text."""

    text: str


@dataclass(frozen=True)
class Label:
    """A label that was given to a document in the index, and not in its source."""

    id: str
    label: str | None
    """None leaves the document without one, whatever its source says."""
    origin: Literal["manual", "cluster", "suggested"] = "manual"
    """A `suggested` label does not vote, and never displaces one that does."""
    confidence: float | None = None
    """The confidence of a suggested label."""


def rated_documents(ratings: Sequence[Rating]) -> list[str]:
    """Return the ids in these ratings, but for those of queries."""
    firsts = [each.id_a for each in ratings if not isinstance(each, QueryRating)]
    return firsts + [each.id_b for each in ratings]


@dataclass(frozen=True)
class Settings:
    """How an index analyses its documents. None leaves a setting as it is."""

    knowledge: str | None = None
    encoder: str | None = None
    """A hub name or a folder; the empty string for none."""
    language: str | None = None
    """A code, or `AUTOMATIC`."""
    stop_words: str | None = None
    """The words to keep out of key phrases and groups' names, separated by spaces."""


def default_language(default_measure: str | None) -> str:
    """Return the language of an index whose user has chosen none.

    It is English if the index has a model from format 1, since that holds hashes of English stems.
    """
    return ENGLISH.code if '"precedents"' in (default_measure or "") else AUTOMATIC


class Snapshot(Statistics, Protocol):
    """The documents and their search candidates at one moment, whatever is written meanwhile."""

    @property
    def version(self) -> str:
        """A name that changes whenever a document or a score does. Labels do not change it."""

    @property
    def given_labels(self) -> "GivenLabels":
        """The labels that were given in the index. Entries, documents and filters show them."""

    @property
    def profile(self) -> Profile:
        """The collection's language and boilerplate."""

    def analyse(self, texts: Sequence[str]) -> Batch:
        """Analyse texts from outside exactly as if they were in the collection."""

    def candidates(self, queries: Batch, count: int, doc_filter: Filter) -> list[Candidates]:
        """Return at least `count` candidates for each query, if so many match and are allowed."""

    def doc_ids(self, doc_filter: Filter | None = None) -> DocIds:
        """Return the documents that pass a filter."""

    def members(self, doc_filter: Filter) -> Members:
        """Return the documents that pass a filter, with the digests of their texts."""

    def cached(
        self, name: str, compute: Callable[[], Mapping[str, Array]], key: str = ""
    ) -> Mapping[str, Array]:
        """Return `compute()`, which is kept on disk until `version` or `key` changes.

        `key` must stand for all else that the arrays depend on, such as the labels' version.
        """

    def sample(self, count: int) -> DocIds:
        """Return a random but repeatable sample: the documents with the highest digests first."""

    def doc_ids_of(self, ids: Sequence[str]) -> list[int | None]:
        """Return each id's `DocId`, or None if no document has that id."""

    def batch(self, doc_ids: DocIds) -> Batch:
        """Return the stored analysis of these documents, ready for scoring."""

    def token_sequences(self, doc_ids: DocIds) -> Ragged:
        """Return the `Tokens.sequence` of each document's text."""

    def entries(self, doc_ids: DocIds) -> list[Entry]: ...

    def documents(self, doc_ids: DocIds) -> list[Document]: ...


KeyPhraseSource = Callable[[Snapshot], "PhraseDictionary"]
"""A picklable function that returns a snapshot's key phrases, for `phrase:` filters."""


def refuse_key_phrases(snapshot: Snapshot) -> NoReturn:
    """Raise an error. This is the `KeyPhraseSource` of a collection that was given none."""
    raise SearcherError(
        "this collection was opened without key phrases", "Pass key_phrases to open_collection"
    )


class Documents(Protocol):
    """Access to a collection's documents: snapshots to search, and a writer to change them."""

    def snapshot(self) -> AbstractContextManager[Snapshot]: ...

    def writing(
        self, settings: Settings, progress: Progress
    ) -> AbstractContextManager[IndexWriter]:
        """Open a writer, creating the collection if need be. Leaving without an error commits."""

    def export(self) -> Iterator[Document]:
        """Yield every document, even if the derived data is damaged."""

    def source_files(self, ids: Sequence[str]) -> list[str | None]:
        """Return the file that each document was read from. Unlike a path, no record can set it."""

    def has_read(self, file: str) -> bool:
        """Return whether this file was read from a source, even if it gave no document."""

    def whoosh(self) -> Any:
        """Return a `whoosh.searching.Searcher` over the collection as it is now."""


class Upkeep(Protocol):
    """The operations that inspect, repair, back up and restore a collection."""

    def facts(self) -> Mapping[str, Any]:
        """Return what `searcher info` shows, with at least `documents` and `format`."""

    def sources(self) -> list[SourceSummary]:
        """Return a summary of each source, in order of id."""

    def check(self) -> list[str]:
        """Return a description of each fault that is found."""

    def rebuild(self, progress: Progress) -> None:
        """Analyse every stored document again, and replace all derived data."""

    def back_up(self, path: Path) -> Path:
        """Write a backup to a file or into a folder, and return the file."""

    def restore(self, path: Path, progress: Progress) -> Path | None:
        """Load a backup, and return the file that keeps the replaced content, if there was any."""


class Collection(Documents, Upkeep, Protocol):
    """An index in one backend. Threads may share it."""

    @property
    def annotations(self) -> "Annotations":
        """The labels, ratings, removals and measure that users have chosen."""

    @property
    def location(self) -> str:
        """A path or URL that is safe to print, and opens the collection in another process."""

    @property
    def exists(self) -> bool: ...

    def close(self) -> None: ...
