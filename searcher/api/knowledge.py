"""Builds and describes the knowledge bases that an index can use."""

import os
from collections.abc import Iterable
from pathlib import Path

from index.base.progress import Progress, silently
from index.knowledge.knowledge import WIKIPEDIA, Knowledge
from searcher.api.options import StrPath


def build_knowledge(
    dumps: Iterable[StrPath],
    out: StrPath,
    *,
    max_concepts: int | None = None,
    esa: bool = False,
    progress: Progress = silently,
) -> None:
    """Compile a knowledge base from Wikipedia's dumps. The same call resumes a broken build.

    Args:
        dumps: MediaWiki pages-articles files: .xml, .bz2, .gz or .xz.
        out: A new or empty folder, which `Index.update` then takes as `kb`.
        max_concepts: The most concepts to keep.
        esa: If True, add the articles' words, which the measures `esa` and `esa-g` need.
        progress: A function that is told how far the build has come.

    Raises:
        SearcherError: A dump is missing or damaged, or the folder holds something else.
    """
    from index.knowledge.build.build import MAX_CONCEPTS, build_knowledge_base

    files = [*map(Path, dumps)]
    build_knowledge_base(files, Path(out), max_concepts or MAX_CONCEPTS, progress, esa)


def build_wordnet(source: StrPath, out: StrPath, *, progress: Progress = silently) -> None:
    """Compile a knowledge base from WordNet.

    Args:
        source: The folder of Princeton's database files.
        out: A new or empty folder, which `Index.update` then takes as `kb`.
        progress: A function that is told when the work starts.

    Raises:
        SearcherError: The database is incomplete or damaged, or the folder holds something else.
    """
    from index.knowledge.wordnet import compile_wordnet

    progress("Compiling WordNet", 0, None)
    compile_wordnet(Path(source), Path(out))


def describe_knowledge(kb: StrPath | None = None) -> dict[str, object]:
    """Return facts about a knowledge base, such as how many concepts it has.

    Args:
        kb: wikipedia, wordnet or a folder. The default is the bundled Wikipedia.

    Raises:
        SearcherError: The knowledge base is missing or damaged.
    """
    knowledge = Knowledge.open(os.fspath(kb or WIKIPEDIA))
    system = knowledge.concepts
    facts = {"name": knowledge.name, "concepts": len(system), "fingerprint": system.fingerprint}
    if system is knowledge.wikipedia:
        facts |= knowledge.wikipedia.facts
    return facts
