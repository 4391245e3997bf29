"""Princeton's database files, opened with nltk."""

import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from index.base.errors import SearcherError
from index.knowledge.wordnet.inflections import ADJECTIVE, ADVERB, NOUN, VERB

PARTS = {NOUN: "noun", VERB: "verb", ADJECTIVE: "adj", ADVERB: "adv"}
"""The parts of speech, as file names spell them. On a tie between senses the earlier wins."""
TAG_COUNTS = "cntlist.rev"
FILES = [
    TAG_COUNTS,
    *(name for part in PARTS.values() for name in (f"data.{part}", f"index.{part}", f"{part}.exc")),
]
LEXICOGRAPHER_FILES = 45


@contextmanager
def read_wordnet(source: Path) -> Iterator[Any]:
    """Open nltk's reader on a folder such as Debian's /usr/share/wordnet."""
    if missing := [name for name in FILES if not (source / name).is_file()]:
        raise SearcherError(
            f"{source} is not a WordNet database: it lacks {missing[0]}",
            "Name the folder that holds WordNet's data.noun",
        )
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "") -> None:
            """Do nothing: only translations need this map, and making it needs a download."""

    # nltk reads only inside its data path, and wants a `lexnames`, which Debian leaves out.
    with TemporaryDirectory() as folder:
        for name in FILES:
            shutil.copyfile(source / name, Path(folder, name))
        unused_names = (f"{number} unnamed 0\n" for number in range(LEXICOGRAPHER_FILES))
        Path(folder, "lexnames").write_text("".join(unused_names))
        nltk.data.path.append(folder)
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The multilingual functions")
                reader = Reader(folder, None)
            yield reader
        except (WordNetError, AttributeError, StopIteration, ValueError) as error:
            raise SearcherError(
                f"the WordNet database in {source} is damaged ({error})", "Install it again"
            ) from error
        finally:
            nltk.data.path.remove(folder)
