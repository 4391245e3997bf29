"""The measures and knowledge bases that an index can use."""

from collections.abc import Sequence
from pathlib import Path

from index.base.progress import Progress
from index.knowledge.knowledge import WIKIPEDIA, Knowledge
from rerank.measures import describe_measures
from searcher.search.engine import DEFAULT_MEASURE

__all__ = [
    "DEFAULT_MEASURE",
    "build_knowledge",
    "build_wordnet",
    "describe_knowledge",
    "describe_measures",
]


def build_knowledge(
    dumps: Sequence[Path], out: Path, max_concepts: int | None, esa: bool, progress: Progress
) -> None:
    from index.knowledge.build.build import MAX_CONCEPTS, build_knowledge_base

    build_knowledge_base(dumps, out, max_concepts or MAX_CONCEPTS, progress, esa)


def build_wordnet(source: Path, out: Path, progress: Progress) -> None:
    """From a folder of Princeton's database files."""
    from index.knowledge.wordnet import compile_wordnet

    progress("Compiling WordNet", 0, None)
    compile_wordnet(source, out)


def describe_knowledge(name: str | None) -> dict[str, object]:
    """`name` is wikipedia, wordnet or a folder. By default, the bundled Wikipedia."""
    knowledge = Knowledge.open(name or WIKIPEDIA)
    system = knowledge.concepts
    facts = {"name": knowledge.name, "concepts": len(system), "fingerprint": system.fingerprint}
    if system is knowledge.wikipedia:
        facts |= knowledge.wikipedia.facts
    return facts
