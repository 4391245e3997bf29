"""Stamping the rows of a table before it is written."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from index.text.documents import LABEL_STATUS, SUGGESTED
from searcher.export.formats import cell_text
from searcher.export.table import SIDES, Table
from searcher.feedback.sheets.ratings import scores_by_pair
from searcher.feedback.sheets.stamps import (
    Decisions,
    DocumentStamp,
    Stamp,
    columns_key,
    identity_key,
    state_key,
)
from searcher.search.engine import Engine, retry_on_removal

_UNDECIDED = Decisions(None, (), frozenset(), frozenset())


@retry_on_removal
def stamp_table(
    engine: Engine, table: Table, text_keys: Mapping[str, str], queries: set[str]
) -> Table:
    """Return the table with a stamp for each row.

    `text_keys` has the hash of each named document's text. `queries` are the ids of the records
    that came with the command, and not from the index.
    """
    with engine.collection.snapshot() as snapshot:
        histories = snapshot.label_history([*text_keys])
    decided = {id: Decisions.from_history(*history) for id, history in histories.items()}
    rated = scores_by_pair(engine.collection.ratings() if "id_a" in table.own else [])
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
