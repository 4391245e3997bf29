"""The Python API. Everything here is promised for good."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from index.analysis.empty_collection import EmptyCollection
from index.backends.collection import Filter, Rating, Settings
from index.base.errors import SearcherError
from index.base.progress import Progress, silently
from index.ingest.edits import add_documents, remove_documents
from index.ingest.readers import Fields, id_of
from index.ingest.sources import ReadOptions
from index.ingest.sync import Outcome, Shard, synchronise
from index.knowledge.knowledge import WIKIPEDIA, Knowledge
from index.text.documents import Document
from rerank.catalogue import load_measure
from searcher.pipeline.comparing import compare_indexed, compare_texts
from searcher.pipeline.engine import DEFAULT_MEASURE, Engine
from searcher.pipeline.mentions import find_mentions
from searcher.pipeline.ranking import Request, find_doc_ids
from searcher.results import Classification, Cluster, Comparison, Duplicate, Hit, Mention, Training

StrPath = str | os.PathLike[str]


class Index:
    """A collection of documents, searched by example. Safe to share between threads.

    `location` is a folder or an OpenSearch URL. It defaults to `SEARCHER_INDEX`, then to
    `./.searcher`. `update` and `add` create it.
    Wherever a method takes `measure`, that is a name or a model file; None is the index's default.
    """

    def __init__(self, location: StrPath | None = None, *, progress: Progress = silently) -> None:
        self._engine = Engine(_text_of(location), progress)
        self._collection, self._progress = self._engine.collection, progress

    def update(
        self,
        *paths: StrPath,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        text_field: str | None = None,
        id_field: str | None = None,
        label_field: str | None = None,
        kb: StrPath | None = None,
        encoder: bool | str | None = None,
        shard: tuple[int, int] = (1, 1),
    ) -> list[Outcome]:
        """Bring the index up to date with these files and folders; with none, with all it knows.

        The options are remembered. `encoder` is True, False, or a model's hub name or folder.
        `shard` is this writer's share of the work, such as (2, 8); it holds for this run only.
        """
        if not self._collection.exists:
            for path in paths:  # so that a slip leaves no empty index behind
                if not Path(path).exists():
                    raise SearcherError(f"no file or folder at {path}. Check the path")
        if not paths:
            self._collection.default_measure()  # raises if there is no index
        fields = Fields(text_field, id_field, label_field)
        options = ReadOptions(
            _listed(include), _listed(exclude), None if fields == Fields() else fields
        )
        settings = Settings(_text_of(kb), _encoder_named(encoder))
        share, sources = Shard(*shard), [Path(path) for path in paths]
        with self._collection.writing(settings, self._progress) as writer:
            return synchronise(writer, sources, options, share, self._progress)

    def add(self, documents: Iterable[Document]) -> None:
        """Store documents that come from no file. One with a known id replaces the old one."""
        with self._collection.writing(Settings(), self._progress) as writer:
            add_documents(writer, documents)

    def remove(self, *ids: str) -> list[str]:
        """Remove documents, or all those under a path. Returns their ids. Ratings stay."""
        self._collection.default_measure()  # raises if there is no index
        with self._collection.writing(Settings(), self._progress) as writer:
            return remove_documents(writer, ids)

    def search(
        self,
        text: str,
        top: int = 10,
        *,
        where: str | None = None,
        under: StrPath | None = None,
        like: Sequence[str] = (),
        unlike: Sequence[str] = (),
        measure: StrPath | None = None,
        rerank: bool = True,
        min_score: float | None = None,
        explain: bool = False,
        fold_copies: bool = False,
    ) -> list[Hit]:
        """The documents most like a text, best first.

        `where` is a filter, and `under` an indexed folder. `like` and `unlike` are ids.
        """
        doc_filter = Filter(where, None if under is None else id_of(Path(under)))
        likes, unlikes = (tuple(self.get(id).text for id in _listed(ids)) for ids in (like, unlike))
        request = Request(top, doc_filter, likes, unlikes, rerank, min_score, explain, fold_copies)
        with self._engine.ranker(_text_of(measure)) as ranker:
            return ranker.search(text, request)

    def related(
        self,
        id: str,
        top: int = 10,
        *,
        where: str | None = None,
        measure: StrPath | None = None,
        min_score: float | None = None,
        explain: bool = False,
        fold_copies: bool = False,
    ) -> list[Hit]:
        """The neighbours of an indexed document, without itself."""
        request = Request(
            top, Filter(where), min_score=min_score, explain=explain, fold_copies=fold_copies
        )
        with self._engine.ranker(_text_of(measure)) as ranker:
            return ranker.related(id, request)

    def compare(
        self, a: str, b: str, *, measure: StrPath | None = None, explain: bool = False
    ) -> Comparison:
        """The similarity of two texts, as a search of this index would score it."""
        with self._engine.ranker(_text_of(measure)) as ranker:
            pair = ranker.snapshot.analyse([a, b])
            return compare_texts(pair, ranker.measure, ranker.snapshot.knowledge, explain)

    def compare_pairs(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        measure: StrPath | None = None,
        explain: bool = False,
    ) -> list[Comparison]:
        """The similarity of each pair of indexed ids."""
        with self._engine.ranker(_text_of(measure)) as ranker:
            return compare_indexed(ranker, list(pairs), explain)

    def classify(
        self,
        text: str,
        k: int | None = None,
        *,
        min_confidence: float = 0,
        measure: StrPath | None = None,
    ) -> Classification:
        """A label, by the vote of the `k` nearest labelled documents; by default, the best `k`."""
        from searcher.applications.classification.classifier import Classifier

        classifier = Classifier.of(self._engine, _text_of(measure), k, min_confidence)
        with self._engine.ranker(_text_of(measure)) as ranker:
            return classifier.of_text(ranker, text)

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
        from searcher.applications.clustering.grouping import Grouping, cluster

        with self._engine.ranker(_text_of(measure)) as ranker:
            return cluster(ranker, Grouping(k, method, seed, where), self._progress)

    def duplicates(self, *, min_score: float = 0.5, where: str | None = None) -> list[Duplicate]:
        """Pairs of copies and near-copies, the closest first."""
        from searcher.applications.duplicates import find_duplicates

        with self._collection.snapshot() as snapshot:
            return find_duplicates(snapshot, min_score, where, self._progress)

    def get(self, id: str) -> Document:
        with self._collection.snapshot() as snapshot:
            return snapshot.documents(find_doc_ids(snapshot, [id]))[0]

    def documents(self) -> Iterator[Document]:
        return self._collection.export()

    def judge(self, id_a: str, id_b: str, rating: float) -> Rating:
        """Record how alike you find two documents, from 0 to 1."""
        from searcher.applications.training import require_unit_rating

        require_unit_rating(rating)
        recorded = Rating(self.get(id_a).id, self.get(id_b).id, float(rating))
        if recorded.id_a == recorded.id_b:
            raise SearcherError("both ids name one document. Rate a pair of different ones")
        self._collection.add_ratings([recorded])
        return recorded

    def ratings(self) -> list[Rating]:
        return self._collection.ratings()

    def undo_rating(self) -> Rating | None:
        """Take back the latest rating, if there is one."""
        return self._collection.undo_rating()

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
        from searcher.applications.training import train, usable_ratings

        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "model.json") if out is None else Path(out).absolute()
            with self._engine.ranker(os.fspath(measure)) as ranker:
                rated = usable_ratings(ranker, self.ratings()) if ratings is None else list(ratings)
                training = train(ranker, rated, path, adapt)
            if use:
                self.use_measure(path)
        return training

    def use_measure(self, measure: StrPath = DEFAULT_MEASURE) -> None:
        """Make a measure or a model file this index's default. With none, go back to `learned`."""
        self._engine.use_by_default(os.fspath(measure))

    def info(self) -> Mapping[str, Any]:
        """Facts about the index. `documents` and `format` are always among them."""
        own = {"measure": self._engine.default_name(), "ratings": len(self.ratings())}
        return {**self._collection.facts(), **own}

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
        self._collection.rebuild(self._progress)

    def close(self) -> None:
        self._engine.close()

    def __len__(self) -> int:
        with self._collection.snapshot() as snapshot:
            return len(snapshot)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def compare(a: str, b: str, *, measure: StrPath | None = None, explain: bool = False) -> Comparison:
    """The similarity of two texts, with no index.

    >>> compare("The comet passed the Sun.", "The comet passed the Sun.").score
    1.0
    """
    empty = EmptyCollection(Knowledge.open())
    scorer = load_measure(_text_of(measure) or DEFAULT_MEASURE, empty)
    return compare_texts(empty.analyse([a, b]), scorer, empty.knowledge, explain)


def concepts(text: str, *, kb: StrPath = WIKIPEDIA) -> list[Mention]:
    """The concepts that a text mentions, in order.

    >>> [mention.concept for mention in concepts("Zimbabwe is a country in Africa.")]
    ['Zimbabwe', 'Country', 'Africa']
    """
    return find_mentions(text, Knowledge.open(os.fspath(kb)).concepts)


def _text_of(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)


def _listed(items: Sequence[str]) -> tuple[str, ...]:
    """A lone string is one item, not its letters."""
    return (items,) if isinstance(items, str) else tuple(items)


def _encoder_named(encoder: bool | str | None) -> str | None:
    if encoder is True:
        from index.analysis.encoder import DEFAULT_MODEL

        return DEFAULT_MODEL
    if isinstance(encoder, str) and Path(encoder).is_dir():
        return str(Path(encoder).resolve())
    return "" if encoder is False else encoder
