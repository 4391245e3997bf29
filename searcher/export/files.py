"""Turns results into files, which the command line saves and the server sends."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from index.base.errors import SearcherError
from index.base.files import write_atomically
from index.readers import id_of
from index.text.documents import LABEL_STATUS, SUGGESTED, Document
from searcher.export.destination import choose_format, require_saved, writable
from searcher.export.formats import TABLE_FORMATS, Note, cell_text
from searcher.export.neighbours import NEIGHBOUR_FORMATS, Page, common_root
from searcher.export.references import REFERENCE_FORMATS
from searcher.export.rows import (
    EXAMPLES_QUERY,
    FILTER_QUERY,
    TEXT_QUERY,
    ClassificationRow,
    ClusterRow,
    DuplicateRow,
    HitRow,
    json_object,
)
from searcher.export.site import Site
from searcher.export.table import SIDES, Row, Table, join_fields, own_columns, to_record
from searcher.feedback.decisions import SCREENING_RANK
from searcher.feedback.sheets.ratings import scores_by_pair
from searcher.feedback.sheets.stamps import (
    Decisions,
    DocumentStamp,
    Stamp,
    columns_key,
    identity_key,
    state_key,
)
from searcher.results import Classification, Cluster, DuplicateGroup, Hit
from searcher.screening.results import ScreeningRecord
from searcher.search.engine import Engine, read_documents, retry_on_removal

_IDLE_COLUMNS = {
    TEXT_QUERY: ["query"],
    EXAMPLES_QUERY: ["query"],
    FILTER_QUERY: ["query", "rank", "score"],
}
"""The columns to leave out when all the rows of a table share this unnamed query."""
_LIST_FORMATS = (*TABLE_FORMATS, *REFERENCE_FORMATS)
_UNDECIDED = Decisions(None, (), frozenset(), frozenset())


def check_destination(
    engine: Engine, path: Path, inputs: Iterable[str | Path], *, of_neighbours: bool
) -> None:
    """Raise if `write_results` would refuse the path, before the results have cost any time."""
    format = choose_format(path, [*_LIST_FORMATS, *(NEIGHBOUR_FORMATS if of_neighbours else ())])
    writable(path, engine.collection, [id_of(Path(each)) for each in inputs])
    if format in TABLE_FORMATS and engine.collection.exists:
        require_saved(engine, path)


def write_results(
    engine: Engine, results: Iterable[object] | Classification, path: Path, site: str | None = None
) -> list[str]:
    """Write the results in the format of the path's ending, and return notes for the user."""
    format = choose_format(path, [*_LIST_FORMATS, *NEIGHBOUR_FORMATS])
    results = [results] if isinstance(results, Classification) else results
    target, notes = writable(path, engine.collection), list[str]()
    if format in NEIGHBOUR_FORMATS:
        content = _site_file(engine, results, format, notes.append, site)
    elif site is not None:
        raise SearcherError("only a .json or .graphml file has a site", "Leave the site out")
    elif format in REFERENCE_FORMATS:
        content = REFERENCE_FORMATS[format](_list_documents(engine, results))
    else:
        table = _table(engine, results)
        require_saved(engine, path, table.columns)
        content = TABLE_FORMATS[format](table, notes.append)
    try:
        write_atomically(target, content)
    except OSError as error:
        raise SearcherError(
            f"cannot write {path}: {error.strerror}", "Close it if it is open, or choose another"
        ) from error
    return notes


def flatten_results(engine: Engine, results: Iterable[object]) -> list[dict[str, Any]]:
    """Return the rows of a table of the results, with one plain value in each cell."""
    table = _table(engine, results)
    columns = table.columns[:-1]  # The stamp serves only a sheet that comes back.
    return [
        {
            name: cell_text(cell) if isinstance(cell, list | tuple | dict) else cell
            for name, cell in zip(columns, table.cells(row), strict=True)
        }
        for row in table.rows
    ]


def rendered(
    engine: Engine,
    results: Iterable[object],
    format: str,
    note: Note,
    max_bytes: float = math.inf,
    site: str | None = None,
) -> Iterator[bytes]:
    """Yield the bytes of a file of results.

    `results` are as for `Index.write_results`, or else rows: dataclasses or JSON objects.
    """
    if format in NEIGHBOUR_FORMATS:
        return _site_file(engine, results, format, note, site)
    if format in REFERENCE_FORMATS:
        content = REFERENCE_FORMATS[format](_list_documents(engine, results))
        return _at_most(max_bytes, content)
    table = _table(engine, results)
    if table.size > max_bytes:
        raise _too_large()
    return TABLE_FORMATS[format](table, note)


def _at_most(max_bytes: float, content: Iterable[bytes]) -> Iterator[bytes]:
    for part in content:
        if (max_bytes := max_bytes - len(part)) < 0:
            raise _too_large()
        yield part


def _too_large() -> SearcherError:
    return SearcherError("the table is too large to send", "Ask for fewer rows, or use --out")


def _list_documents(engine: Engine, results: Iterable[object]) -> Iterator[Document]:
    """Yield each document that the results name, once and in their order."""
    given, ids = dict[str, Document](), dict[str, None]()
    for result in results:
        if isinstance(result, Document):
            yield result
            continue
        for row in _flatten(result, given):
            if row.keys().isdisjoint(SIDES):
                raise SearcherError("these results are no documents to cite", "Write a table")
            ids |= {row[side]: None for side in SIDES if side in row and not _is_of_text(row)}
    stored = read_documents(engine, [id for id in ids if id not in given])
    yield from (given[id] if id in given else next(stored) for id in ids)


def _flatten(result: object, queries: dict[str, Document]) -> list[Row]:
    rows = _rows(result, queries)
    return [own_columns(json.loads(json.dumps(row, default=json_object))) for row in rows]


def _site_file(
    engine: Engine, results: Iterable[object], format: str, note: Note, folder: str | None
) -> Iterator[bytes]:
    site = Site(engine, folder, needs_pages=format.endswith("graphml"))
    found = dict(map(_id_and_hits, results))
    neighbours = site.keep_published(found)
    if left_out := len(found) - len(neighbours):
        note(f"left out {left_out:,} of {len(found):,}, as unpublished or outside the site")
    ids = [*dict.fromkeys([*neighbours, *(hit.id for hits in neighbours.values() for hit in hits)])]
    root = common_root(ids, site.sources)
    pages = {
        document.id: Page.from_document(document, root) for document in read_documents(engine, ids)
    }
    return NEIGHBOUR_FORMATS[format](neighbours, pages)


def _table(engine: Engine, results: Iterable[object]) -> Table:
    rows, queries, given = list[Row](), dict[str, Document](), dict[str, Row]()
    for result in results:
        rows += _flatten(result, queries)
        if isinstance(result, Document):  # It may have been merged with its copies.
            given[result.id] = to_record(result)
    rows = join_fields(rows)
    for query, idle in _IDLE_COLUMNS.items():
        if all(row.get("query") == query for row in rows):
            rows = [{key: cell for key, cell in row.items() if key not in idle} for row in rows]
    named = (row[side] for row in rows for side in SIDES if side in row and not _is_of_text(row))
    absent = _find_absent(engine, [row for row in rows if "rating" in row])
    indexed = [id for id in dict.fromkeys(named) if id not in queries and id not in absent]
    documents = chain(queries.items(), zip(indexed, read_documents(engine, indexed), strict=True))
    records, text_keys = {}, {}
    for id, document in documents:
        records[id], text_keys[id] = to_record(document), identity_key(document.text)
    foreign = {id for id, query in queries.items() if query.text}
    table = stamp_table(engine, Table.join(rows, records | given), text_keys, foreign)
    # Such a rating has no document to be checked against, so it comes back as one typed by hand.
    is_plain = (any(row.get(side) in absent for side in SIDES) for row in rows)
    stamps = ["" if plain else own for own, plain in zip(table.stamps, is_plain, strict=True)]
    return replace(table, stamps=stamps)


@retry_on_removal
def _find_absent(engine: Engine, ratings: Sequence[Row]) -> set[str]:
    """Return the ids in these rows that are a typed query's, or a removed document's."""
    ids = [*{row[side] for row in ratings for side in SIDES if side in row}]
    with engine.collection.snapshot() as snapshot:
        found = zip(ids, snapshot.doc_ids_of(ids), strict=True)
    return {id for id, doc_id in found if doc_id is None}


def _rows(result: object, queries: dict[str, Document]) -> Sequence[object]:
    """Return a result's rows. A classified text that came as a record is put in `queries`."""
    match result:
        case Hit():
            return [HitRow.from_hit(TEXT_QUERY, result)]
        case Classification(field=str()):
            return _rows((TEXT_QUERY, result), queries)
        case Classification():
            return [ClassificationRow.from_result(TEXT_QUERY, result)]
        case ScreeningRecord():
            return [{SCREENING_RANK: result.rank, "id": result.id, "score": result.score}]
        case Document():
            return [{"id": result.id}]
        case DuplicateGroup():
            return DuplicateRow.from_groups([result])
        case Cluster():
            return ClusterRow.from_clusters([result])
        case (str(name), Classification() as answer):
            return _rows((Document(name, ""), answer), queries)
        case (Document() as query, Classification() as answer):
            queries[query.id] = query
            row = vars(ClassificationRow.from_result(query.id, answer))
            return [{"id": query.id, "filed": query.label} | row]
        case (Document(id=name) | str(name), list(hits)):
            return [HitRow.from_hit(name, hit) for hit in hits]
        case (_, None) | None:  # a text without words
            return []
        case dict():
            return [result]
    if not is_dataclass(result):
        raise SearcherError(
            f"a {type(result).__name__} is not a result",
            "Pair each answer of a batch with its query: zip(names, answers)",
        )
    return [result]


def _id_and_hits(result: Any) -> tuple[str, list[Hit]]:
    match result:
        case (str(id), list(hits)):
            return id, hits
    raise SearcherError(
        "only related documents make a .json or .graphml file",
        "Give what related_many returns, or write a .jsonl file",
    )


def _is_of_text(row: Row) -> bool:
    return row.get("id") == TEXT_QUERY and "neighbors" in row


@retry_on_removal
def stamp_table(
    engine: Engine, table: Table, text_keys: Mapping[str, str], queries: set[str]
) -> Table:
    """Return the table with a stamp for each row.

    `text_keys` has the hash of each named document's text. `queries` are the ids of the records
    that came with the command, and not from the index.
    """
    with engine.collection.snapshot() as snapshot:
        histories = snapshot.given_labels.histories([*text_keys])
    decided = {id: Decisions.from_history(*history) for id, history in histories.items()}
    rated = scores_by_pair(engine.collection.annotations.ratings() if "id_a" in table.own else [])
    columns, stamps = table.columns, []
    key = columns_key(columns)

    def stamp_document(id: str, ending: str, cells: Mapping[str, Any]) -> DocumentStamp:
        decisions = decided.get(id, _UNDECIDED)
        return DocumentStamp(
            identity_key(id.strip()),
            text_keys.get(id, ""),
            state_key(decisions.source),
            state_key(decisions.manual),
            cells.get(LABEL_STATUS + ending) == SUGGESTED,
            id in queries,
            cell_text(cells.get("label" + ending)),
        )

    for row in table.rows:
        cells = dict(zip(columns, table.cells(row), strict=False))
        sides = [side for side in SIDES if side in row][-2:]
        documents = tuple(stamp_document(row[side], SIDES[side], cells) for side in sides)
        scores = rated.get(frozenset(row[side] for side in sides))
        stamps.append(str(Stamp(key, documents, state_key(scores), cell_text(row.get("score")))))
    return replace(table, stamps=stamps)
