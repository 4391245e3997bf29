"""python -m benchmarks.speed DATA_FOLDER [--only SECTION...]"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.pages import DOCS
from benchmarks.speed.bench import SIZES, Bench

SECTIONS = ("peers", "jobs", "serving", "building", "cluster", "release")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed")
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER", help="a folder of data sets")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS[:3])
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES, help="for peers")
    parser.add_argument("--dumps", nargs="+", type=Path, default=[], help="for building")
    parser.add_argument("--opensearch", type=Path, metavar="PREFIX", help="for cluster")
    parser.add_argument("--release", type=Path, metavar="CHECKOUT", help="for release")
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep the collections here")
    parser.add_argument("--docs", type=Path, metavar="DIR", default=DOCS, help="where to write")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = given.work or Path(scratch)
        work.mkdir(exist_ok=True)
        bench = Bench(
            given.data, work, given.docs, given.sizes, given.dumps, given.opensearch, given.release
        )
        for section in given.only:
            import_module(f"benchmarks.speed.{section}").run(bench)


if __name__ == "__main__":
    main()
