"""`Index`. Its public methods and their arguments never go away.

What a search does not need is imported where it is used, so that a cold search starts quickly.
"""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from index.base.errors import SearcherError
from index.base.progress import Progress, silently
from index.readers import Fields
from index.store.collection import Rating, rated_documents
from index.sync.refresh import Outcome
from index.sync.sources import ReadOptions
from index.sync.uploads import Allowance, Receipt, Upload
from index.text.documents import Document
from searcher.api.searching import Searching
from searcher.results import (
    Classification,
    Cluster,
    Duplicate,
    SheetImport,
    Suggestion,
    Training,
    Unattached,
)
from searcher.search.engine import DEFAULT_MEASURE, Engine, retry_on_removal

if TYPE_CHECKING:
    from searcher.api.labels import Labels
    from searcher.classification.classifier import Classifier

StrPath = str | os.PathLike[str]
Item = TypeVar("Item")


class Index(Searching):
    """A collection of documents, searched by example. Safe to share between threads.

    `location` is a folder or an OpenSearch URL. It defaults to `SEARCHER_INDEX`, then to
    `./.searcher`. `update` and `add` create it.
    Wherever a method takes `measure`, that is a name or a model file; None is the index's default.
    """

    def __init__(
        self,
        location: StrPath | None = None,
        *,
        progress: Progress = silently,
        exact_ids: bool = False,
    ) -> None:
        self._engine = Engine(_text_of(location), progress, exact_ids=exact_ids)
        self._collection = self._engine.collection

    @property
    def location(self) -> str:
        return self._collection.location

    @property
    def exists(self) -> bool:
        return self._collection.exists

    @retry_on_removal
    def upsert(self, documents: Sequence[Document]) -> list[Outcome]:
        doc_ids: list[int | None] = [None] * len(documents)
        if self.exists:
            with self._collection.snapshot() as snapshot:
                doc_ids = snapshot.doc_ids_of([document.id for document in documents])
        self.add(documents)
        return [
            Outcome(document.id, "added" if doc_id is None else "updated")
            for document, doc_id in zip(documents, doc_ids, strict=True)
        ]

    def render_results(
        self,
        results: Iterable[object],
        format: str,
        *,
        max_bytes: float = math.inf,
        site: StrPath | None = None,
    ) -> bytes:
        from searcher.export.files import rendered

        return b"".join(
            rendered(self._engine, results, format, lambda note: None, max_bytes, _text_of(site))
        )

    @property
    def labels(self) -> "Labels":
        """The labels that are given in the index, over those of the sources."""
        from searcher.api.labels import Labels

        return Labels(self._engine)

    def update(
        self,
        *paths: StrPath,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        text_field: str | Sequence[str] | None = None,
        title_field: str | None = None,
        id_field: str | None = None,
        label_field: str | None = None,
        kb: StrPath | None = None,
        encoder: bool | str | None = None,
        shard: tuple[int, int] = (1, 1),
        language: str | None = None,
        follow_links: bool | None = None,
    ) -> list[Outcome]:
        """Bring the index up to date with these files and folders; with none, with all it knows.

        The options are remembered. `encoder` is True, False, or a model's hub name or folder.
        `shard` is this writer's share of the work, such as (2, 8); it holds for this run only.
        `language` is a code such as "de", or "auto", the default, to go by the documents.
        `follow_links` also reads what lies behind links that lead out of a source.
        """
        from searcher.api import sources as indexing

        fields = Fields(text_field, id_field, label_field, title_field)
        globs = tuple(_items(include)), tuple(_items(exclude))
        options = ReadOptions(*globs, None if fields == Fields() else fields, follow_links)
        settings = indexing.settings_for(_text_of(kb), encoder, language)
        return indexing.update(self._engine, [*map(Path, paths)], settings, options, shard)

    def add(self, documents: Iterable[Document]) -> None:
        """Store documents that come from no file. One with a known id replaces the old one."""
        from searcher.api import sources as indexing

        indexing.add(self._engine, documents)

    def upload(
        self,
        *uploads: Upload,
        text_field: str | Sequence[str] | None = None,
        title_field: str | None = None,
        id_field: str | None = None,
        label_field: str | None = None,
        max_documents: float = math.inf,
        max_characters: float = math.inf,
    ) -> list[Receipt]:
        """Store files that are in memory, each as a named source. Returns a receipt for each.

        A newer version of an upload replaces the older one, and keeps its columns and decisions.
        An unrelated file of the same name is stored beside it. The files share the two limits.
        """
        from searcher.api import sources as indexing

        fields = Fields(text_field, id_field, label_field, title_field)
        allowance = Allowance(max_documents, max_characters)
        return indexing.upload(self._engine, uploads, fields, allowance)

    def removed(self) -> list[str]:
        """Return the ids and paths that `remove` keeps out of the index."""
        from searcher.api import sources as indexing

        return indexing.list_removed(self._engine)

    def reinstate(self, *ids: str) -> list[str]:
        """Undo `remove` for these ids or paths. Returns the ids of the documents that came back.

        A row of an upload comes back when its file is next uploaded.
        """
        from searcher.api import sources as indexing

        return indexing.reinstate(self._engine, ids)

    def unattached(self) -> list[Unattached]:
        """Return the labels and ratings whose documents have gone. `move` attaches them again."""
        from searcher.api import sources as indexing

        return indexing.list_unattached(self._engine)

    def remove(self, *ids: str) -> list[str]:
        """Remove documents, or all those under a path, until `reinstate`. Returns their ids.

        Their labels and ratings are kept.
        """
        from searcher.api import sources as indexing

        return indexing.remove(self._engine, ids)

    def move(self, old: StrPath, new: StrPath) -> list[str]:
        """Follow a file or folder that you have moved. Returns its documents' ids as they are now.

        Ratings and labels follow too. No file is touched. If `old` is an id that has gone and
        `new` is a document's, the old id's labels and ratings go to that document.
        """
        from searcher.api import sources as indexing

        return indexing.move(self._engine, os.fspath(old), os.fspath(new))

    @retry_on_removal
    def classify(
        self,
        text: str,
        k: int | None = None,
        *,
        min_confidence: float = 0,
        measure: StrPath | None = None,
    ) -> Classification:
        """A label, by the vote of the `k` nearest labelled documents; by default, the best `k`."""
        classifier = self._classifier(k, min_confidence, measure)
        with self._engine.ranker(_text_of(measure)) as ranker:
            return classifier.of_text(ranker, text)

    def classify_many(
        self,
        texts: Iterable[str],
        k: int | None = None,
        *,
        min_confidence: float = 0,
        measure: StrPath | None = None,
    ) -> Iterator[Classification | None]:
        """`classify` for each text, as a batch like `search_many`. One without words gives None."""
        classifier = self._classifier(k, min_confidence, measure)
        return self._engine.each(classifier.of_texts, _items(texts), _text_of(measure))

    def classify_unlabelled(
        self, k: int | None = None, *, min_confidence: float = 0, measure: StrPath | None = None
    ) -> Iterator[Suggestion]:
        """A label for each document without a confirmed one, by id. `labels.apply` stores them."""
        return self._classifier(k, min_confidence, measure).of_unlabelled(
            self._engine, _text_of(measure)
        )

    def misfiled(
        self, k: int | None = None, *, min_confidence: float = 0, measure: StrPath | None = None
    ) -> list[Suggestion]:
        """The documents whose neighbours elect another label, the most confident first."""
        return self._classifier(k, min_confidence, measure).misfiled(
            self._engine, _text_of(measure)
        )

    @retry_on_removal
    def cluster(
        self,
        k: int | None = None,
        *,
        method: str = "graph",
        seed: int = 0,
        where: str | None = None,
        measure: StrPath | None = None,
    ) -> list[Cluster]:
        """Named groups, the largest first. `method` is graph, agglomerative or kmeans."""
        from searcher.clustering.grouping import Grouping, cluster

        with self._engine.ranker(_text_of(measure)) as ranker:
            return cluster(self._engine, ranker, Grouping(k, method, seed, where))

    @retry_on_removal
    def duplicates(
        self,
        *,
        min_score: float = 0.5,
        where: str | None = None,
        reworded: bool = False,
        passages: bool = False,
    ) -> list[Duplicate]:
        """Pairs of copies and near-copies, the closest first.

        In their place, `reworded` lists the pairs that say the same in other words, the surest
        first; or `passages` the sections that different documents share, the longest first.
        """
        from searcher.duplicates.copies import find_copies
        from searcher.duplicates.reworded import find_reworded
        from searcher.duplicates.sections import find_shared_sections

        if reworded and passages:
            raise SearcherError("reworded pairs and shared passages are two lists. Ask for one")
        if reworded:
            return find_reworded(self._engine, min_score, where)
        with self._collection.snapshot() as snapshot:
            find = find_shared_sections if passages else find_copies
            return find(snapshot, min_score, where, self._engine.progress)

    def write_results(
        self,
        results: Iterable[object] | Classification,
        path: StrPath,
        *,
        site: StrPath | None = None,
    ) -> list[str]:
        """Write what a method returned to a file, whole or not at all. Returns any warnings.

        A .csv, .tsv, .xlsx or .jsonl file is a table: the results, then their documents' fields.
        For a batch, pair each answer with its query's name or `Document`. What `related_many`
        returns may also become a site's .json map, or a .graphml graph. Those hold only the
        published pages of the site, whose folder `site` names if the index has several sources.
        A table that holds decisions which the index lacks is never replaced.
        """
        from searcher.export.files import write_results

        return write_results(self._engine, results, Path(path), _text_of(site))

    def get(self, id: str) -> Document:
        return self._engine.documents([id])[0]

    def documents(self) -> Iterator[Document]:
        return self._collection.export()

    def judge(self, id_a: str, id_b: str, rating: float) -> Rating:
        """Record how alike you find two documents, from 0 to 1."""
        from searcher.feedback.ratings import judged

        checked = judged(self._engine, id_a, id_b, rating)
        self._collection.annotations.add_ratings([checked], required=rated_documents([checked]))
        return checked

    def rate(self, query: str | Document, id: str, rating: float | None) -> Rating | None:
        """Make this the pair's only rating. None takes the pair's ratings back.

        `query` is an id, or a document that is not in the index. The text of that one is kept for
        `train` while it has a rating, and is never a hit.
        """
        from searcher.feedback.ratings import rate

        return rate(self._engine, query, id, rating)

    def ratings_of(self, query: str | Document) -> dict[str, float]:
        """The latest rating of each id that was rated beside this id, or this document's text."""
        from searcher.feedback.ratings import ratings_of

        return ratings_of(self._engine, query)

    def add_ratings(self, ratings: Iterable[Rating]) -> None:
        """Record many ratings, or none if one is invalid. Their documents need not be indexed."""
        from searcher.feedback.ratings import record_ratings

        record_ratings(self._engine, ratings)

    def import_ratings(self, path: StrPath, *, overrule: bool = False) -> SheetImport[Rating]:
        """Record the ratings that were typed in a table of pairs, and list those that conflict.

        A score that searcher wrote is no rating, and a table that comes back twice counts once.
        With `overrule`, an edit is recorded even if the pair was rated after the table was written.
        """
        from searcher.feedback.sheets.ratings import import_ratings

        return import_ratings(self._engine, Path(path), overrule=overrule)

    def ratings(self) -> list[Rating]:
        return self._collection.annotations.ratings()

    def undo_rating(self) -> Rating | None:
        """Take back the latest rating, if there is one."""
        return self._collection.annotations.undo_rating()

    def train(
        self,
        ratings: Iterable[Rating] | None = None,
        *,
        out: StrPath | None = None,
        measure: StrPath = DEFAULT_MEASURE,
        adapt: bool = False,
        use: bool = False,
    ) -> Training:
        """Fit a measure to these ratings, or to the recorded ones.

        The model is written to `out`, and with `use` it becomes the index's default. With `adapt`
        the fit starts from the shipped model.
        """
        from searcher.feedback.training import train

        path = None if out is None else Path(out)
        return train(self._engine, os.fspath(measure), ratings, path, adapt=adapt, use=use)

    def use_measure(self, measure: StrPath = DEFAULT_MEASURE) -> None:
        """Make a measure or a model file this index's default. With none, go back to `learned`."""
        self._engine.use_by_default(os.fspath(measure))

    def info(self) -> Mapping[str, Any]:
        """Facts about the index. `documents` and `format` are always among them."""
        from searcher.api import sources as indexing

        own = {"measure": self._engine.default_name(), "ratings": len(self.ratings())}
        own |= {"removed": len(self.removed()), "unattached": len(self.unattached())}
        facts = self._collection.facts()
        return {**facts, **indexing.encoder_facts(facts["encoder"]), **own}

    def whoosh(self) -> Any:
        """A `whoosh.searching.Searcher` over the index as it is now. It only reads.

        Its fields are `words` and `concepts`. A hit is a passage, with `id`, `start` and `end`.
        """
        return self._collection.whoosh()

    def check(self) -> list[str]:
        """Read everything, and describe each fault."""
        return self._collection.check()

    def rebuild(self) -> None:
        """Derive everything again from the stored documents."""
        self._collection.rebuild(self._engine.progress)

    def backup(self, path: StrPath) -> Path:
        """Copy all that the index holds to a file, or into a folder. Returns the file.

        It is safe beside a server or a writer. Nothing but an earlier backup is replaced.
        """
        return self._collection.back_up(Path(path))

    def restore(self, path: StrPath) -> Path | None:
        """Make the index what a backup holds. Returns the file that keeps what it held before."""
        return self._collection.restore(Path(path), self._engine.progress)

    def close(self) -> None:
        self._engine.close()

    @retry_on_removal
    def __len__(self) -> int:
        with self._collection.snapshot() as snapshot:
            return len(snapshot)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _classifier(
        self, k: int | None, min_confidence: float, measure: StrPath | None
    ) -> "Classifier":
        from searcher.classification.classifier import Classifier

        return Classifier.of(self._engine, _text_of(measure), k, min_confidence)


def _text_of(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)


def _items(items: Iterable[Item]) -> Iterable[Item | str]:
    """A lone string is one item, not its letters."""
    return [items] if isinstance(items, str) else items
