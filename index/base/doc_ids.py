"""The three ways to number documents. Each has its own type, so that mypy tells them apart.

At run time they are all plain 64-bit integers: `np.array(values, DocId)` makes an int64 array.
"""

import numpy as np
from numpy.typing import NDArray


class DocId(np.int64):
    """A document's number in the store. It holds until the document is edited or removed."""


class Doc(np.int64):
    """A document's position in one snapshot: through all segments in order, deleted ones too."""


class Row(np.int64):
    """A passage's position in one snapshot, and so Whoosh's `docnum`.

    A short document has one row. A long one has a row for its whole, and then one a passage.
    """


DocIds = NDArray[DocId]
Docs = NDArray[Doc]
Rows = NDArray[Row]
