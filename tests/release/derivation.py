"""Keeps a segment as the current `DERIVATION` writes it. To renew it after raising that number:

python -m tests.release.derivation
"""

import shutil
import sys
import tempfile
from pathlib import Path

from searcher import Document, Index
from tests.release.stored import unpack

SEGMENTS = Path(__file__).with_name("derivation")


def derive(folder):
    """Indexes the release's documents. Returns the segment, and where its stored copy belongs."""
    documents = [
        Document(**each | {"page_starts": tuple(each["page_starts"])})
        for each in unpack(folder)["index"]["documents"]
    ]
    with Index(folder / "fresh") as index:
        index.add(documents)
        fingerprint = index.info()["fingerprint"]  # DERIVATION, and the knowledge base's checksum
    (segment,) = (folder / "fresh").rglob("*.segment")
    return segment, SEGMENTS / f"{fingerprint}.segment"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fresh, stored = derive(Path(scratch))
        if stored.exists():
            sys.exit(f"{stored.name} exists, so users' indexes may hold it. Raise DERIVATION first")
        shutil.rmtree(SEGMENTS, ignore_errors=True)
        SEGMENTS.mkdir()
        print("wrote", shutil.copyfile(fresh, stored))
