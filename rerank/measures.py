"""The registry of measures, which `--measure` picks from by name or by model file.

A name may have options, as in `ratio:7-grams`. To add a measure, add a row to `_MEASURES`. Each
loader imports its own measure, so that the others do not pay for the import.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from index.analysis.statistics import Statistics
from index.base.errors import SearcherError
from rerank.common.measure import Measure
from rerank.common.model_files import interpreting, read_model
from rerank.common.options import Options


@dataclass(frozen=True)
class MeasureDescription:
    name: str
    description: str


@dataclass(frozen=True)
class _Request:
    name: str
    statistics: Statistics
    options: Options
    content: Mapping[str, Any] | None = None
    """The content of a model file, if one was named."""


@dataclass(frozen=True)
class _Entry:
    load: Callable[[_Request], Measure]
    description: str
    has_model: bool = False


def _learned(request: _Request) -> Measure:
    from rerank.learned.measure import Learned

    request.options.finish()
    return Learned.load(request.statistics, request.content)


def _huang(request: _Request) -> Measure:
    from rerank.huang.measure import Huang

    wordnet = request.name == "huang-wordnet"
    return Huang.load(request.statistics, request.options, request.content, wordnet=wordnet)


def _lsa(request: _Request) -> Measure:
    from rerank.baselines.lsa import Lsa

    return Lsa.load(request.statistics, request.options)


def _esa(request: _Request) -> Measure:
    from rerank.baselines.esa import Esa

    request.options.finish()
    return Esa.load(request.statistics.knowledge, walks=request.name == "esa-g")


def _lee(request: _Request) -> Measure:
    from rerank.baselines.cosine import Cosine
    from rerank.baselines.lee import Lee
    from rerank.baselines.representations import REPRESENTATIONS

    representation = request.options.choice(REPRESENTATIONS, "")
    request.options.finish()
    if request.name == "cosine" and not representation:
        return Cosine(request.statistics)
    return Lee(request.statistics, request.name, representation or "stopped")


_OF = "Options: stopped, words, or 3-grams to 10-grams."
_MEASURES = {
    "learned": _Entry(_learned, "Words and concepts together. The default.", has_model=True),
    "huang": _Entry(
        _huang,
        "Huang et al.'s measure of concepts. Variants, which need training: weighted, full, "
        "all-features or F2+F8 and the like, linear or gaussian, additive.",
        has_model=True,
    ),
    "huang-wordnet": _Entry(_huang, "As huang, with WordNet's concepts.", has_model=True),
    "cosine": _Entry(
        _lee,
        "The cosine of tf-idf vectors of stems. With stopped, words, or 3-grams to 10-grams: "
        "Lee et al.'s cosine of raw counts.",
    ),
    "lsa": _Entry(
        _lsa,
        "Latent semantic analysis of the collection. Options: log, tf or binary; "
        "entropy, normal or idf; a number of dimensions; stopped or words.",
    ),
    "esa": _Entry(_esa, "Explicit semantic analysis. It needs a `kb build --esa`."),
    "esa-g": _Entry(_esa, "A random walk over Wikipedia's links, started from esa's articles."),
    "common": _Entry(_lee, f"Shared features, as a share of the collection's. {_OF}"),
    "ratio": _Entry(_lee, f"Shared features, as a share of the pair's. {_OF}"),
    "distinctive": _Entry(_lee, f"The share of features in both documents or neither. {_OF}"),
    "correlation": _Entry(_lee, f"The inner product of counts, over their sum. {_OF}"),
    "jaccard": _Entry(_lee, f"The Jaccard coefficient of counts. {_OF}"),
    "overlap": _Entry(_lee, f"The inner product of counts, over the lesser square. {_OF}"),
}


def describe_measures() -> list[MeasureDescription]:
    """Return the name and a line of description for each measure."""
    return [MeasureDescription(name, entry.description) for name, entry in _MEASURES.items()]


def describe_usable_measures(knowledge: Path) -> list[MeasureDescription]:
    """Describe the measures that work with the knowledge base in this folder."""
    from index.knowledge.wikipedia.articles import ARTICLES

    has_esa = (knowledge / ARTICLES).exists()
    return [x for x in describe_measures() if has_esa or _MEASURES[x.name].load is not _esa]


def names_a_measure(name_or_file: str) -> bool:
    """Return whether this is a measure's name and not a file. `./NAME` forces a file."""
    return _split(name_or_file)[0] in _MEASURES


def load_measure(name_or_file: str, statistics: Statistics) -> Measure:
    """Load a measure by its name and options, or from a model file."""
    if names_a_measure(name_or_file):
        name, options = _split(name_or_file)
        return _MEASURES[name].load(_Request(name, statistics, Options(name, options)))
    path = Path(name_or_file)
    if not (path.suffix == ".json" or len(path.parts) > 1 or path.is_file()):
        raise SearcherError(
            f"there is no measure or model file {name_or_file!r}",
            f"Choose from: {', '.join(_MEASURES)}",
        )
    return load_model(read_model(path), path, statistics)


def load_model(content: Mapping[str, Any], path: Path, statistics: Statistics) -> Measure:
    """Load the measure in a model file's content. `path` names the file in errors."""
    name = content["measure"]
    if name not in _MEASURES or not _MEASURES[name].has_model:
        raise SearcherError(
            f"{path} is a model for {name!r}, which this release cannot train",
            "Upgrade searcher, or train the model again",
        )
    with interpreting(path):
        return _MEASURES[name].load(_Request(name, statistics, Options(name), content))


def _split(text: str) -> tuple[str, str]:
    name, _, options = text.partition(":")
    return name.strip().lower(), options
