"""`kb build`, `kb wordnet` and `kb info`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from searcher import build_knowledge, build_wordnet, describe_knowledge
from searcher.cli.options import AsJson, KnowledgeName
from searcher.cli.output import progress_bar, write_facts, write_json
from searcher.cli.wildcards import WildcardCommand

kb = Typer(help="Compile and inspect knowledge bases.", no_args_is_help=True)


@kb.command(cls=WildcardCommand)
def build(
    dumps: Annotated[
        list[Path], Argument(metavar="DUMP...", help="MediaWiki XML: .xml, .bz2, .gz or .xz.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")],
    concepts: Annotated[int | None, Option(min=1, help="Keep at most this many.")] = None,
    esa: Annotated[bool, Option("--esa", help="Add what esa and esa-g need.")] = False,
    as_json: AsJson = False,
) -> None:
    """Compile a knowledge base from pages-articles dumps, for `index --kb DIR`."""
    with progress_bar() as progress:
        build_knowledge(dumps, out, max_concepts=concepts, esa=esa, progress=progress)
    info(str(out.absolute()), None, as_json)


@kb.command()
def wordnet(
    source: Annotated[
        Path, Argument(metavar="FOLDER", help="WordNet's files, such as /usr/share/wordnet.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")],
    as_json: AsJson = False,
) -> None:
    """Compile a WordNet database, for `index --kb DIR`."""
    with progress_bar() as progress:
        build_wordnet(source, out, progress=progress)
    info(str(out.absolute()), None, as_json)


@kb.command()
def info(
    name: Annotated[str | None, Argument(metavar="[NAME|DIR]", help="As for --kb.")] = None,
    chosen: KnowledgeName = None,
    as_json: AsJson = False,
) -> None:
    """Describe a knowledge base; by default, the bundled one."""
    facts = describe_knowledge(name or chosen)
    if as_json:
        write_json([facts])
    else:
        write_facts(facts)
