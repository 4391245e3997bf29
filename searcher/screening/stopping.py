"""The stopping test of Callaghan and Müller-Hansen (2020, Systematic Reviews 9:273).

The records that were read lately are taken for a random sample of those that were left, which is
cautious if the likeliest are read first. Had many includes been missed, so few would hardly have
turned up in that sample. How unlikely that is, the hypergeometric distribution says.
"""

from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from math import floor

import numpy as np

from index.base.arrays import Mask
from index.base.errors import SearcherError

STOPPING_RECALL = 0.95
STOPPING_CONFIDENCE = 0.95


@dataclass(frozen=True)
class StoppingTest:
    """Tests the hypothesis that less than `recall` of the includes has been found."""

    is_included: Mask
    """The decisions, in the order of reading."""
    unread: int
    recall: float = STOPPING_RECALL
    confidence: float = STOPPING_CONFIDENCE

    def __post_init__(self) -> None:
        for name, share in ("recall", self.recall), ("confidence", self.confidence):
            if not 0 < share < 1:
                raise SearcherError(
                    f"the {name} is {share:g}", "Give a share between 0 and 1, such as 0.95"
                )

    @property
    def found(self) -> int:
        return int(self.is_included.sum())

    @property
    def p_value(self) -> float:
        return self._p_value(self._fewest_missed)

    @property
    def is_passed(self) -> bool:
        return self._rejects(self._fewest_missed)

    @property
    def assured_recall(self) -> float:
        """The highest recall that the test would confirm now."""
        most_missed = bisect_left(range(1, self.unread + 1), True, key=self._rejects)
        return self.found / (self.found + most_missed) if most_missed else 1.0

    @property
    def to_read(self) -> int:
        """The number of further excludes in a row after which the test would be passed."""
        missed = self._fewest_missed
        return bisect_left(range(self.unread), True, key=lambda more: self._rejects(missed, more))

    @property
    def _fewest_missed(self) -> int:
        """The fewest unread includes with which the recall would be too low."""
        # A fraction is exact where the recall is met exactly, as by 19 of 20.
        return floor(self.found / Fraction(str(self.recall))) + 1 - self.found

    def _rejects(self, missed: int, more_excludes: int = 0) -> bool:
        return self._p_value(missed, more_excludes) < 1 - self.confidence

    def _p_value(self, missed: int, more_excludes: int = 0) -> float:
        """Return the least p-value of any run of late records, if `missed` includes are unread."""
        from scipy.stats import hypergeom

        unread, latest_first = self.unread - more_excludes, self.is_included[::-1]
        if missed > unread:
            return 0.0
        # Of the runs with the same includes, the longest is the least likely, so it alone is tried.
        sizes = np.append(latest_first.nonzero()[0], len(latest_first)) + more_excludes
        found = np.arange(len(sizes))
        return float(hypergeom.cdf(found, unread + sizes, missed + found, sizes).min())
