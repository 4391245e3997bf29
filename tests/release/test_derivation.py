"""An index is derived again only if `DERIVATION` has changed, so it must change when due."""

import numpy as np

from index.base.files import ArrayFile
from tests.release.derivation import derive

RENEW = "python -m tests.release.derivation"


def is_same(name, a, b):
    if name.startswith("vectors.") and a.shape == b.shape:  # processors round sums differently
        return np.mean(a != b) < 0.01
    return np.array_equal(a, b)


def test_a_stored_segment_equals_a_fresh_analysis(tmp_path):
    fresh_path, stored_path = derive(tmp_path)
    assert stored_path.exists(), f"DERIVATION or the knowledge base has changed. Run: {RENEW}"
    fresh, stored = (ArrayFile.open(path).arrays for path in (fresh_path, stored_path))
    changed = sorted(fresh.keys() ^ stored.keys())
    changed += [n for n in stored if n in fresh and not is_same(n, fresh[n], stored[n])]
    assert not changed, f"the same texts give other {changed}. Raise DERIVATION, and run: {RENEW}"
