"""The derived files as a Whoosh index. Its table of contents is our manifest, not a pickle."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from index.base.progress import Progress, silently
from index.retrieval.bm25 import BM25
from index.retrieval.quiet_whoosh import fields, index, searching
from index.retrieval.readers import SnapshotReader
from index.retrieval.schema import schema_for
from index.store.embedded.generation import Generation

if TYPE_CHECKING:
    from index.store.embedded.segment_writer import SegmentWriter


class WhooshIndex(index.Index):
    def __init__(self, latest: Callable[[], Generation]) -> None:
        self._latest = latest

    @property
    def schema(self) -> fields.Schema:
        return schema_for(self._latest().analyser.knowledge)

    def latest_generation(self) -> int:
        return self._latest().manifest.generation

    def is_empty(self) -> bool:
        return not len(self._latest())

    def reader(self, reuse: SnapshotReader | None = None) -> SnapshotReader:
        latest = self._latest()
        return SnapshotReader(latest.segments, self.schema, latest.idf, latest.manifest.generation)

    def searcher(self, **options: Any) -> searching.Searcher:
        return super().searcher(**{"weighting": BM25} | options)

    def writer(self, progress: Progress = silently) -> "SegmentWriter":
        from index.store.embedded.segment_writer import SegmentWriter  # A search needs no writer.

        return SegmentWriter(self._latest(), progress)
