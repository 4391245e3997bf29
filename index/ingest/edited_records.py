"""A record without an id is named by its text, so an edit looks like a deletion and an addition."""

import re
from collections.abc import Mapping

COMPARED_CHARACTERS = 1_000
MIN_SIMILARITY = 80  # per cent of the two texts' characters that an alignment matches
MAX_PAIRS = 250_000  # a few seconds' work. More is a new export, not some edits

_NAMED_BY_TEXT = re.compile(r"#[0-9a-f]{16}(-\d+)?$")


def is_named_by_text(id: str) -> bool:
    return bool(_NAMED_BY_TEXT.search(id))


def edits_among(gone: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """From texts by id, the new id of each edited record. `new` has only the texts' starts."""
    if not 0 < len(gone) * len(new) <= MAX_PAIRS:
        return {}
    from rapidfuzz import fuzz, process

    pairs = [
        (-score, old_id, new_id)
        for old_id, text in gone.items()
        for _, score, new_id in process.extract_iter(
            text[:COMPARED_CHARACTERS], new, scorer=fuzz.ratio, score_cutoff=MIN_SIMILARITY
        )
    ]
    new_ids: dict[str, str] = {}
    free = set(new)
    for _, old_id, new_id in sorted(pairs):
        if old_id not in new_ids and new_id in free:
            new_ids[old_id] = new_id
            free.remove(new_id)
    return new_ids
