"""python -m benchmarks.fitting DATA_FOLDER: fits the models of data/models/ again.

The subword table is fitted only when --only names it.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.fitting.examples import Examples
from benchmarks.fitting.prior import fit
from benchmarks.fitting.subwords import fit_subwords
from index.base.files import bundled
from index.knowledge.subwords import TABLE
from rerank.common.model_files import to_numbers, write_model
from rerank.learned.weights import FORMAT, named_weights, shipped_path
from searcher import Index
from searcher.api.inputs import read_ratings

MODELS = ("huang", "huang-wordnet", "learned", "learned-encoder")
CREDIT = "Fitted to the ratings of Lee, Pincombe and Welsh (2005), and the sets in data/README.md."


def fit_learned(data: Path, debian: Path, encoder: bool, keep: Path) -> None:
    examples = Examples(data, debian, encoder, keep)
    prior, weights = fit(examples.rankings(), examples.ratings(), encoder)
    content = {"credit": CREDIT, "weights": named_weights(weights)}
    write_model(shipped_path(encoder), "learned", content, FORMAT)
    content = {"weights": named_weights(prior.weights), "precision": to_numbers(prior.precision)}
    write_model(shipped_path(encoder, "-prior"), "learned", content, FORMAT)


def fit_huang(data: Path, name: str, scratch: Path) -> None:
    with Index(scratch / name) as index:
        index.update(data / "lee" / "docs.jsonl.gz")
        ratings = read_ratings(data / "lee" / "pairs.tsv")
        index.train(ratings, measure=name, out=bundled("models", f"{name}.json"))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.fitting", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER", help="a folder of data sets")
    parser.add_argument("--only", nargs="+", choices=("subwords", *MODELS), default=MODELS)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse evidence here")
    parser.add_argument("--dumps", nargs="+", type=Path, help="for subwords: Wikipedia's dumps")
    parser.add_argument(
        "--debian",
        type=Path,
        metavar="DIR",
        required=True,
        help="unpacked packages: see docs/internals/learned.md",
    )
    arguments = parser.parse_args()
    if "subwords" in arguments.only and not arguments.dumps:
        parser.error("subwords needs --dumps: see data/subwords/README.md")
    with tempfile.TemporaryDirectory() as scratch:
        keep = arguments.keep or Path(scratch)
        for name in arguments.only:
            if name == "subwords":
                table = fit_subwords(arguments.data, arguments.dumps, arguments.debian, keep)
                table.write(bundled(*TABLE))
            elif name.startswith("huang"):
                fit_huang(arguments.data, name, Path(scratch))
            else:
                fit_learned(arguments.data, arguments.debian, name != "learned", keep)
            print(f"fitted {name}", flush=True)


if __name__ == "__main__":
    main()
