"""A collection in an OpenSearch cluster. A client keeps nothing but a copy of the current fit."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from index.analysis.analyser import DERIVATION, Analyser
from index.analysis.profile import Profile
from index.base.arrays import hash64
from index.base.errors import SearcherError
from index.base.progress import Progress, silently
from index.knowledge.knowledge import WIKIPEDIA
from index.store.annotations import Annotations
from index.store.collection import (
    KeyPhraseSource,
    Settings,
    default_language,
    refuse_key_phrases,
)
from index.store.embedded.backups import backup_path, open_backup
from index.store.labels import apply_history
from index.store.opensearch import queries
from index.store.opensearch.address import Address
from index.store.opensearch.annotations import OpenSearchAnnotations, OpenSearchLabels
from index.store.opensearch.backups import back_up, restore
from index.store.opensearch.cache import clear_cache
from index.store.opensearch.client import Client
from index.store.opensearch.records import decode_document, unpack
from index.store.opensearch.sample import Sample
from index.store.opensearch.snapshot import OpenSearchSnapshot
from index.store.opensearch.state import FORMAT, Header, State
from index.store.opensearch.writer import OpenSearchWriter, decode_file_state
from index.sync.summaries import SourceSummary, summarise
from index.sync.writer import Source
from index.text.documents import Document

MAX_LABELS = 1_000  # that `info` lists


class OpenSearchCollection:
    def __init__(self, url: str, key_phrases: KeyPhraseSource = refuse_key_phrases) -> None:
        self._client, self.location = Client(Address.parse(url)), url
        self._state, self._key_phrases = State(self._client), key_phrases
        self._sample: tuple[str, Sample] | None = None
        self._labels: OpenSearchLabels | None = None

    @property
    def annotations(self) -> Annotations:
        return Annotations(self._open_annotations, self._open_annotations)

    @property
    def exists(self) -> bool:
        return self._state.get("header", "") is not None

    @contextmanager
    def snapshot(self) -> Iterator[OpenSearchSnapshot]:
        header = self._current_header(silently)
        while (sample := self._sample_named(header.fit, self._analyser_for(header))) is None:
            if header == (header := self._state.header()):  # else a writer has just replaced it
                raise SearcherError(
                    f"{self._client.address} has lost its statistics", "Run: searcher rebuild"
                )
        analyser, labels = self._analyser_for(header), self._labels_at(header)
        yield OpenSearchSnapshot(self._state, analyser, sample, header, labels, self._key_phrases)

    @contextmanager
    def writing(self, settings: Settings, progress: Progress) -> Iterator[OpenSearchWriter]:
        chosen = {name: value for name, value in vars(settings).items() if value is not None}
        if not (self.exists and self._state.has_documents_index()):
            self._create(chosen)
        header = self._current_header(progress)
        analyser = self._analyser_for(replace(header, **chosen))
        if (language := settings.language or header.language) != header.language:
            # The fit, and so the profile, is then stale.
            self._state.replace_header(replace(header, language=language, fitted_documents=0))
        if (words := settings.stop_words) is not None and words != header.stop_words:
            self._state.replace_header(replace(self._state.header(), stop_words=words))
            clear_cache(self._state)  # which holds the key phrases
        writer = OpenSearchWriter(self._state, analyser, progress)
        yield writer
        writer.finish()

    def whoosh(self) -> NoReturn:
        raise SearcherError(
            f"{self._client.address} is searched by OpenSearch, so it has no Whoosh searcher",
            "Use an index in a folder",
        )

    def rebuild(self, progress: Progress) -> None:
        """Analyse all again with this client's knowledge base. Others are refused until it ends."""
        header = self._state.header()
        analyser = Analyser.open(header.knowledge, header.encoder)
        writer = OpenSearchWriter(self._state, analyser, progress)  # fails if an index is missing
        if header.format == 1:
            header = replace(header, language=default_language(self.annotations.default_measure()))
        blank = {"fingerprint": "", "profile": "", "fit": "", "fitted_documents": 0}
        self._state.replace_header(replace(header, **blank, format=FORMAT))  # type: ignore[arg-type]
        self._state.delete_unused_fits(header.fit)
        writer.derive_all()
        writer.finish()

    def export(self) -> Iterator[Document]:
        history = self._labels_at(self._state.header()).read_history()
        found = self._client.scan(self._state.documents, queries.EVERYTHING, ["entry", "content"])
        return (apply_history(decode_document(record), history) for record in found)

    def has_read(self, file: str) -> bool:
        return self._state.get("file", file) is not None

    def source_files(self, ids: Sequence[str]) -> list[str | None]:
        records = self._client.fetch(self._state.documents, [*map(hash64, ids)], ["file"])
        return [(record["file"] or None) if record else None for record in records]

    def facts(self) -> Mapping[str, Any]:
        header, index = self._state.header(), self._state.documents
        labels = {"labels": {"terms": {"field": "label", "size": MAX_LABELS}}}
        found = self._client.search(index, size=0, track_total_hits=True, aggs=labels)
        buckets = found["aggregations"]["labels"]["buckets"]
        counts = {bucket["key"]: bucket["doc_count"] for bucket in buckets}
        return {
            "documents": found["hits"]["total"]["value"],
            "format": header.format,
            "labels": self._labels_at(header).adjust_counts(counts),
            "sources": sorted(source["root"] for source in self._state.values("source")),
            **Profile.parse(header.profile, header.stop_words).languages.facts(),
            "knowledge": header.knowledge,
            "encoder": header.encoder or None,
            "shards": found["_shards"]["total"],
        }

    def sources(self) -> list[SourceSummary]:
        state = self._state
        state.header()  # fails if there is no index
        records = self._client.scan(state.documents, queries.EVERYTHING, ["file"])
        counts = Counter(record["file"] for record in records)
        return [
            summarise(each, [*map(decode_file_state, state.values("file", each.root))], counts)
            for each in sorted(map(Source.from_json, state.values("source")), key=lambda s: s.root)
        ]

    def check(self) -> list[str]:
        raise SearcherError(
            "check does not work on OpenSearch, which verifies its own files",
            f"See the cluster's health at {self._client.address.nodes[0]}/_cluster/health",
        )

    def back_up(self, path: Path) -> Path:
        header, path = self._state.header(), backup_path(path)
        analyser = Analyser.open(header.knowledge, header.encoder)
        back_up(self._state, OpenSearchWriter(self._state, analyser, silently), path)
        return path

    def restore(self, path: Path, progress: Progress) -> None:
        """Load a backup under a new name, since a cluster cannot replace an index in one step."""
        if self.exists:
            raise SearcherError(
                f"there is an index at {self._client.address}, and it was left as it is",
                f"Restore under a new name, or first delete {self._state.documents} and "
                f"{self._state.index}",
            )
        with open_backup(path) as backup:
            restore(self, self._state, backup, progress)

    def close(self) -> None:
        self._sample = self._labels = None

    @contextmanager
    def _open_annotations(self) -> Iterator[OpenSearchAnnotations]:
        yield OpenSearchAnnotations(self._state, self._state.header())

    def _labels_at(self, header: Header) -> OpenSearchLabels:
        labels = self._labels
        if labels is None or labels.version != header.stamp:
            labels = self._labels = OpenSearchLabels(self._state, header)
        return labels

    def _create(self, chosen: Mapping[str, Any]) -> None:
        """Create the indexes. A surviving state index gives the settings that were not chosen."""
        left = self._state.header() if self.exists else Header(WIKIPEDIA, "", "")
        left = replace(left, **chosen)
        first = Analyser.open(left.knowledge or WIKIPEDIA, left.encoder)
        header = Header(first.knowledge.name, left.encoder, first.fingerprint)
        self._state.create(replace(header, language=left.language, stop_words=left.stop_words))

    def _current_header(self, progress: Progress) -> Header:
        """Return the header, after a rebuild if an earlier release analysed the documents."""
        header = self._state.header()
        derivation = header.fingerprint.partition("+")[0]
        if not derivation or (int(derivation) >= DERIVATION and header.format == FORMAT):
            return header
        self.rebuild(progress)
        return self._state.header()

    def _analyser_for(self, header: Header) -> Analyser:
        analyser = Analyser.open(header.knowledge, header.encoder)
        if not header.fingerprint:
            raise SearcherError(
                f"{self._client.address} is being rebuilt",
                "Wait, or if that was cut off, run: searcher rebuild",
            )
        if analyser.fingerprint != header.fingerprint:
            raise SearcherError(
                "this client's knowledge base or encoder differs from that of "
                f"{self._client.address}",
                "Use the same as its other clients, or upgrade all of them and run: searcher "
                "rebuild",
            )
        return analyser.with_profile(Profile.parse(header.profile, header.stop_words))

    def _sample_named(self, name: str, analyser: Analyser) -> Sample | None:
        if (known := self._sample) and known[0] == name:
            return known[1]
        if not name:  # the first writer has not finished
            return Sample.from_analysis(analyser.analyse([]), 0)
        if (packed := self._state.get("fit", name)) is None:
            return None
        self._sample = known = name, Sample.read(unpack(packed))
        return known[1]
