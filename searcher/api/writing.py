"""Results as files. The command line writes them to disk, and the server sends them."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from index.base.errors import SearcherError
from index.base.files import write_atomically
from index.ingest.readers import id_of
from index.ingest.sources import is_under
from index.text.documents import Document
from searcher.api.rows import (
    EXAMPLES,
    FILTER,
    TEXT,
    ClassificationRow,
    ClusterRow,
    HitRow,
    json_object,
)
from searcher.applications.writing.destination import format_of, writable
from searcher.applications.writing.formats import TABLE_FORMATS, Note
from searcher.applications.writing.neighbours import NEIGHBOUR_FORMATS, Neighbours, Page, root_of
from searcher.applications.writing.table import SIDES, Row, Table, own_columns, record_of
from searcher.pipeline.engine import Engine
from searcher.results import Classification, Cluster, Hit

DOCUMENTS_AT_ONCE = 200
_IDLE_COLUMNS = {TEXT: ["query"], EXAMPLES: ["query"], FILTER: ["query", "rank", "score"]}
"""Those that say nothing, by the name of a table's only query."""


def check_destination(
    engine: Engine, path: Path, inputs: Iterable[str | Path], *, of_neighbours: bool
) -> None:
    """Raises what `write_results` would, before the results have cost any time."""
    format_of(path, [*TABLE_FORMATS, *(NEIGHBOUR_FORMATS if of_neighbours else ())])
    writable(path, engine.collection, [id_of(Path(each)) for each in inputs])


def write_results(
    engine: Engine, results: Iterable[object] | Classification, path: Path
) -> list[str]:
    format = format_of(path, [*TABLE_FORMATS, *NEIGHBOUR_FORMATS])
    results = [results] if isinstance(results, Classification) else results
    target, notes = writable(path, engine.collection), list[str]()
    try:
        write_atomically(target, rendered(engine, results, format, notes.append))
    except OSError as error:
        raise SearcherError(
            f"cannot write {path}: {error.strerror}. Close it if it is open, or choose another"
        ) from error
    if format in TABLE_FORMATS and any(is_under(id_of(target), s) for s in _sources(engine)):
        notes.append(f"{path} lies in a folder that is indexed. Move it, or index with --exclude")
    return notes


def rendered(
    engine: Engine, results: Iterable[object], format: str, note: Note, max_bytes: float = math.inf
) -> Iterator[bytes]:
    """`results` are as for `Index.write_results`, or else rows: dataclasses or JSON objects."""
    if format in NEIGHBOUR_FORMATS:
        neighbours = dict(map(_id_and_hits, results))
        return NEIGHBOUR_FORMATS[format](neighbours, _pages(engine, neighbours))
    table = _table(engine, results)
    if table.size > max_bytes:
        raise SearcherError("the table is too large to send. Ask for fewer rows, or use --out")
    return TABLE_FORMATS[format](table, note)


def _pages(engine: Engine, neighbours: Neighbours) -> dict[str, Page]:
    ids = dict.fromkeys([*neighbours, *(hit.id for hits in neighbours.values() for hit in hits)])
    root = root_of(ids, _sources(engine))
    return {id: Page.of(document, root) for id, document in _documents(engine, [*ids])}


def _table(engine: Engine, results: Iterable[object]) -> Table:
    rows, records = list[Row](), dict[str, Row]()
    for row in (row for result in results for row in _rows(result, records)):
        rows.append(own_columns(json.loads(json.dumps(row, default=json_object))))
    for query, idle in _IDLE_COLUMNS.items():
        if all(row.get("query") == query for row in rows):
            rows = [{key: cell for key, cell in row.items() if key not in idle} for row in rows]
    named = (row[side] for row in rows for side in SIDES if side in row and not _is_of_text(row))
    indexed = [id for id in dict.fromkeys(named) if id not in records]
    records |= {id: record_of(document) for id, document in _documents(engine, indexed)}
    return Table.of(rows, records)


def _rows(result: object, records: dict[str, Row]) -> Sequence[object]:
    """A classified text that came with its own record leaves that in `records`."""
    match result:
        case Hit():
            return [HitRow.of(TEXT, result)]
        case Classification():
            return [ClassificationRow.of(TEXT, result)]
        case Cluster():
            return ClusterRow.of_all([result])
        case (str(name), Classification() as answer):
            return _rows((Document(name, ""), answer), records)
        case (Document() as query, Classification() as answer):
            records[query.id] = record_of(query)
            row = vars(ClassificationRow.of(query.id, answer))
            return [{"id": query.id, "filed": query.label} | row]
        case (Document(id=name) | str(name), list(hits)):
            return [HitRow.of(name, hit) for hit in hits]
        case (_, None) | None:  # a text without words
            return []
        case dict():
            return [result]
    if not is_dataclass(result):
        raise SearcherError(
            f"a {type(result).__name__} is not a result. Pair each answer of a batch with its "
            "query: zip(names, answers)"
        )
    return [result]


def _id_and_hits(result: Any) -> tuple[str, list[Hit]]:
    match result:
        case (str(id), list(hits)):
            return id, hits
    raise SearcherError(
        "only related documents make a .json or .graphml file. Give what related_many returns, "
        "or write a .jsonl file"
    )


def _is_of_text(row: Row) -> bool:
    return row.get("id") == TEXT and "neighbors" in row


def _documents(engine: Engine, ids: Sequence[str]) -> Iterator[tuple[str, Document]]:
    for first in range(0, len(ids), DOCUMENTS_AT_ONCE):
        chunk = ids[first : first + DOCUMENTS_AT_ONCE]
        yield from zip(chunk, engine.documents(chunk), strict=True)


def _sources(engine: Engine) -> list[str]:
    return list(engine.collection.facts()["sources"])
