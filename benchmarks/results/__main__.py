"""python -m benchmarks.results DATA_FOLDER [--only SECTION...] [--indexes DIR]"""

import argparse
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from benchmarks.pages import DOCS
from benchmarks.results.study import Study
from index.base.errors import SearcherError
from searcher.cli.output import say

SECTIONS = (
    "raters",
    "lee",
    "huang",
    "rivals",
    "relatedness",
    "applications",
    "learned",
    "modern",
    "short",
    "explanations",
    "names",
    "finding",
    "duplicates",
    "questions",
    "languages",
    "triage",
    "screening",
    "ratings",
)


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.results",
        description="Regenerate docs/internals/results.md and its plots.",
    )
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER", help="a folder of data sets")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--indexes", type=Path, metavar="DIR", help="keep and reuse indexes here")
    parser.add_argument("--esa", type=Path, metavar="DIR", help="from `searcher kb build --esa`")
    parser.add_argument("--manuals", type=Path, metavar="DIR", help="PDFs to draw sentences from")
    parser.add_argument("--debian", type=Path, metavar="DIR", help="as for benchmarks.fitting")
    parser.add_argument("--asreview", type=Path, metavar="PYTHON", help="one that has asreview")
    parser.add_argument("--docs", type=Path, metavar="DIR", default=DOCS, help="where to write")
    arguments = parser.parse_args()
    arguments.docs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        indexes = arguments.indexes or Path(scratch)
        study = Study(
            arguments.data,
            indexes,
            arguments.docs,
            arguments.esa,
            arguments.debian,
            arguments.manuals,
            arguments.asreview,
        )
        for section in arguments.only:
            started = time.perf_counter()
            import_module(f"benchmarks.results.{section}").run(study)
            say(f"{section}: {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    try:
        main()
    except SearcherError as error:
        sys.exit(f"error: {error}")
