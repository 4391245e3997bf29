"""python -m benchmarks.constants DATA_FOLDER [--set MODULE:NAME=VALUE...]

Measures the candidate stage as it stands, and again with other values of each of its constants.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.constants.variants import TRIALS, Change, variant
from benchmarks.pages import DOCS, write_table


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.constants", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER", help="a folder of data sets")
    parser.add_argument("--set", nargs="+", type=Change.parse, help="try these, and only print")
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep and reuse indexes here")
    parser.add_argument("--docs", type=Path, metavar="DIR", default=DOCS, help="where to write")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work, docs = given.work or Path(scratch), Path(scratch) if given.set else given.docs
        standing = _run(given.data, work, None)
        rows = [("As shipped", None, None, *standing.values())]
        for change in given.set or TRIALS:
            figures = _run(given.data, work, change).values()
            rows.append((f"`{change.name}`", change.shipped, change.value, *figures))
        header = ["Constant", "Shipped", "Tried", *standing]
        write_table(docs / "constants.md", "candidates", header, rows)


def _run(data: Path, work: Path, change: Change | None) -> dict[str, str]:
    """Measure in a new process, so that whatever is computed from the constant follows it."""
    with variant(change) as code:
        work = code / "work" if change and change.alters_indexes else work
        command = ["-m", "benchmarks.constants.recall", data.resolve(), work.resolve()]
        environment = os.environ | {"PYTHONPATH": str(code)}
        return json.loads(
            subprocess.check_output([sys.executable, *command], cwd=code, env=environment)
        )


if __name__ == "__main__":
    main()
