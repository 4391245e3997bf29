"""What every backend offers: snapshots to read, and one writer at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from index.analysis.batch import Batch
from index.analysis.profile import Profile
from index.analysis.statistics import Statistics
from index.base.arrays import Array, DocIds, Ints, Vector
from index.base.errors import SearcherError
from index.base.progress import Progress
from index.base.ragged import Ragged
from index.sync.writer import IndexWriter, Removal
from index.text.documents import Document
from index.text.language import AUTOMATIC, ENGLISH

if TYPE_CHECKING:
    from index.store.labels import LabelLog


class RemovedMeanwhileError(SearcherError):
    """From a backend whose snapshots cannot keep what is deleted. A new snapshot will do."""


@dataclass(frozen=True)
class Filter:
    """Which documents a search may return. It applies before any cut."""

    where: str | None = None
    """In the language of `index.retrieval.filters`."""
    under: str | None = None
    """The id of a file or folder."""
    labelled: bool = False
    """Only those with a label that is more than a suggestion."""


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
    """Of their texts."""


@dataclass(frozen=True)
class Entry:
    """A document without its text."""

    id: str
    title: str | None
    label: str | None
    path: str | None
    has_pages: bool
    """True also where only reading the whole document would tell."""
    suggested: bool = False
    """Whether the label is a suggestion that nobody has confirmed."""


@dataclass(frozen=True)
class Rating:
    id_a: str
    id_b: str
    score: float


@dataclass(frozen=True)
class QueryRating(Rating):
    """Of a text that is not in the collection, and a document. `id_a` is made from the text."""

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
    """Of a suggestion."""


History = Mapping[str, Sequence[Label]]
"""The labels that each id was given, oldest first."""


def rated_documents(ratings: Sequence[Rating]) -> list[str]:
    """Return the ids in these ratings, but for those of queries."""
    firsts = [each.id_a for each in ratings if not isinstance(each, QueryRating)]
    return firsts + [each.id_b for each in ratings]


def gone_meanwhile(id: str) -> SearcherError:
    return SearcherError(
        f"{id!r} was renamed or removed a moment ago, so nothing was changed. "
        "Look up its id, and try again"
    )


@dataclass(frozen=True)
class Settings:
    """How an index analyses its documents. None leaves a setting as it is."""

    knowledge: str | None = None
    encoder: str | None = None
    """A hub name or a folder; the empty string for none."""
    language: str | None = None
    """A code, or `AUTOMATIC`."""


def unchosen_language(default_measure: str | None) -> str:
    """For a new index, or one of format 1. A model adapted there holds hashes of English stems."""
    return ENGLISH.code if '"precedents"' in (default_measure or "") else AUTOMATIC


class Snapshot(Statistics, Protocol):
    """The collection at one moment, whatever is written meanwhile."""

    @property
    def version(self) -> str:
        """A name that changes whenever a document or a score does. Labels do not change it."""

    @property
    def given_labels(self) -> "LabelLog": ...

    @property
    def labels_version(self) -> str:
        """A name that changes whenever the labels that are given in the index do."""

    @property
    def profile(self) -> Profile:
        """Its language and its boilerplate."""

    def analyse(self, texts: Sequence[str]) -> Batch:
        """Texts from outside, exactly as they would be seen if they were in the collection."""

    def candidates(self, queries: Batch, count: int, doc_filter: Filter) -> list[Candidates]:
        """For each query: at least `count` if so many are allowed and like it at all."""

    def doc_ids(self, doc_filter: Filter | None = None) -> DocIds: ...

    def members(self, doc_filter: Filter) -> Members: ...

    def cached(
        self, name: str, compute: Callable[[], Mapping[str, Array]], key: str = ""
    ) -> Mapping[str, Array]:
        """Return `compute()`, which is kept on disk until `version` or `key` changes.

        `key` must stand for all else that the arrays depend on, such as `labels_version`.
        """

    def sample(self, count: int) -> DocIds:
        """The documents with the highest digests, in that order: random, but repeatable."""

    def doc_ids_of(self, ids: Sequence[str]) -> list[int | None]: ...

    def batch(self, doc_ids: DocIds) -> Batch: ...

    def token_sequences(self, doc_ids: DocIds) -> Ragged:
        """As `Tokens.sequence` of their texts."""

    def entries(self, doc_ids: DocIds) -> list[Entry]: ...

    def documents(self, doc_ids: DocIds) -> list[Document]: ...

    def label_history(self, ids: Sequence[str]) -> Mapping[str, tuple[Entry, Sequence[Label]]]:
        """Return each indexed id's entry as its source gave it, and its labels, oldest first."""

    def labels(self, ids: Sequence[str] | None = None) -> list[Label]:
        """Those given in the index that are in force. Entries, documents and filters show them."""


KeyPhraseSource = Callable[[Snapshot], Any]
"""A picklable function that returns a snapshot's key phrases, for `phrase:` filters."""


def no_key_phrases(snapshot: Snapshot) -> Any:
    from importlib import import_module

    return import_module("searcher.explanation.sampled").key_phrases_of(snapshot)


class Collection(Protocol):
    """Safe to share between threads."""

    @property
    def annotations(self) -> "Collection": ...

    def source_files(self, ids: Sequence[str]) -> list[str | None]: ...

    @property
    def location(self) -> str:
        """Fit to print, and to open the collection again in another process."""

    @property
    def exists(self) -> bool: ...

    def snapshot(self) -> AbstractContextManager[Snapshot]: ...

    def writing(
        self, settings: Settings, progress: Progress
    ) -> AbstractContextManager[IndexWriter]:
        """Creates the collection if need be. Leaving without an error commits."""

    def whoosh(self) -> Any:
        """A `whoosh.searching.Searcher` over the collection as it is now."""

    def export(self) -> Iterator[Document]:
        """Every document, whatever state the derived data is in."""

    def has_read(self, file: str) -> bool:
        """Whether this file was read from a source, even if it gave no document."""

    def holders(self, ids: Sequence[str]) -> list[str | None]:
        """For each id, the file that indexing read it from. Unlike a path, no record can set it."""

    def ratings(self) -> list[Rating]:
        """Oldest first."""

    def add_ratings(self, ratings: Sequence[Rating], required: Sequence[str] = ()) -> None:
        """Store ratings in order, unless one of the `required` documents has gone."""

    def replace_ratings(self, id_a: str, id_b: str, ratings: Sequence[Rating]) -> None:
        """Put these in the place of all that the pair has, in either order."""

    def undo_rating(self) -> Rating | None: ...

    def add_labels(self, labels: Sequence[Label]) -> None:
        """Store one change, with at most one label for an id. Every document must exist."""

    def label_log(self) -> History:
        """Return every label that was given, whether or not its document is there."""

    def removals(self) -> list[Removal]:
        """Return what the user has removed, in order of id."""

    def undo_labels(self) -> list[Label]:
        """Take back the latest change, and return it."""

    def default_measure(self) -> str | None:
        """A name, or the text of a model file; None for the shipped default."""

    def set_default_measure(self, measure: str | None) -> None: ...

    def earlier_measure(self) -> str | None:
        """The default before its latest change, as `default_measure` gave it."""

    def facts(self) -> Mapping[str, Any]:
        """For `info`: at least `documents` and `format`."""

    def check(self) -> list[str]:
        """Each fault found, in words."""

    def rebuild(self, progress: Progress) -> None: ...

    def back_up(self, path: Path) -> Path:
        """To a file, or into a folder. Returns the file."""

    def restore(self, path: Path, progress: Progress) -> Path | None:
        """Returns the file in which it keeps what the collection held until now, if anything."""

    def close(self) -> None: ...
