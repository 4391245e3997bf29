"""Rated pairs of documents, texts or concepts, as a data set's table gives them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from index.base.arrays import Array, Ints, Mask, Vector
from index.base.errors import SearcherError
from index.readers.rows import read_table
from index.store.collection import Rating
from searcher.feedback.ratings import require_unit_rating

MIN_PAIRS = 5  # with fewer, even a perfect ranking is likelier than 1 in 20 by chance


@dataclass(frozen=True)
class PairSet:
    names: Sequence[str]
    """The distinct documents' ids, or their texts if `are_texts`."""
    left: Ints
    """Each pair's left document, as an index into `names`."""
    right: Ints
    ratings: Vector
    parts: Array
    """Each pair's part of the data set, such as `train`; empty if it has no parts."""
    are_texts: bool = False
    are_ranked: bool = False
    """Whether ratings only order one left document's partners, and mean nothing across lists."""

    @classmethod
    def of(cls, rated: Sequence[Rating]) -> "PairSet":
        places: dict[str, int] = {}
        sides = [
            places.setdefault(name, len(places)) for one in rated for name in (one.id_a, one.id_b)
        ]
        left, right = np.array(sides, np.int64).reshape(-1, 2).T
        ratings = np.array([one.score for one in rated])
        return cls(list(places), left, right, ratings, np.full(len(rated), ""))

    def __len__(self) -> int:
        return len(self.ratings)

    def take(self, rows: Ints | Mask) -> "PairSet":
        """Return these pairs, with `names` cut down to those that they use."""
        used, sides = np.unique([self.left[rows], self.right[rows]], return_inverse=True)
        left, right = sides.reshape(2, -1)
        kept = replace(self, ratings=self.ratings[rows], parts=self.parts[rows])
        return replace(kept, names=[self.names[place] for place in used], left=left, right=right)

    def require_enough(self, what: str = "rated pairs") -> None:
        if len(self) < MIN_PAIRS:
            raise SearcherError(
                f"a correlation needs at least {MIN_PAIRS} {what}, not {len(self)}",
                "Give more pairs",
            )
        if not np.ptp(self.ratings):
            raise SearcherError(
                f"all the {what} have the score {self.ratings[0]:g}, so nothing can correlate "
                "with them",
                "Give both alike and unlike pairs",
            )


def read_pairs(path: Path, *, concepts: bool = False) -> PairSet:
    """Read a table of rated pairs.

    With `concepts`, a name may be empty, which is how data sets mark a word without an article.
    """
    rows = read_table(path, ["score"])
    if not rows:
        raise SearcherError(f"{path} has no pairs", "Give a row for each under its header")
    columns = rows[0].cells
    kinds = ("title", "text") if concepts else ("id", "text")
    kind = next((kind for kind in kinds if {f"{kind}_a", f"{kind}_b"} <= columns.keys()), None)
    if kind is None:
        raise SearcherError(
            f"{path} does not say what is rated",
            "Give it the columns " + ", or ".join(f"{kind}_a and {kind}_b" for kind in kinds),
        )
    rated = []
    for row in rows:
        a, b = (row.cells.get(f"{kind}_{side}", "").strip() for side in "ab")
        if not (a and b) and not concepts:
            raise SearcherError(f"{path}, line {row.line}: a {kind} is empty", "Give both of them")
        require_unit_rating(score := row.number("score"), f"{path}, line {row.line}: ")
        rated.append(Rating(a, b, score))
    parts = np.array([row.cells.get("split", "").strip().lower() for row in rows])
    pairs = PairSet.of(rated)
    return replace(pairs, parts=parts, are_texts=kind != "id", are_ranked="rank" in columns)
