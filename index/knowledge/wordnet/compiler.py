"""The compiler that turns Princeton's database into the array file that `WordNet.open` maps."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from index.base.arrays import Ints, run_starts, to_offsets
from index.base.deflate import deflated
from index.base.errors import SearcherError
from index.base.files import write_arrays, write_atomically
from index.base.ragged import Strings
from index.knowledge.system import WORDNET_FILE
from index.knowledge.wordnet.inflections import NOUN, inflections
from index.knowledge.wordnet.source import PARTS, TAG_COUNTS, read_wordnet
from index.knowledge.wordnet.system import FORMAT
from index.knowledge.wordnet.taxonomy import Taxonomy
from index.text.phrases import Phrases, can_be_phrases, phrase_keys, prefix_keys
from index.text.tokens import Tokens

INFLECTED_SHARE = 0.25
"""The share of a word's frequency that each inflected form gets.

WordNet counts a word's forms together, and a verb has four. With this share, "saw" is a form of
"see", while "building" stays a noun.
"""


class Sense(NamedTuple):
    """One thing that a phrase may mean."""

    phrase: str
    synset: int
    frequency: float


def compile_wordnet(source: Path, out: Path) -> None:
    """Compile the database in `source` into the folder `out`, with its licence."""
    if out.exists() and not (out / WORDNET_FILE).exists() and (out.is_file() or any(out.iterdir())):
        raise SearcherError(f"{out} holds something else", "Give --out a new or empty folder")
    with read_wordnet(source) as reader:
        synsets = sorted(reader.all_synsets(), key=lambda synset: synset.name())
        numbers = {synset.name(): number for number, synset in enumerate(synsets)}
        taxonomy = _taxonomy(synsets, numbers)
        phrases, senses = _most_frequent_senses(list(_senses(reader, numbers)))
        facts = {"format": FORMAT, "version": reader.get_version()}
    out.mkdir(parents=True, exist_ok=True)
    write_atomically(out / "LICENSE", [_licence(source).encode()])
    arrays = Strings.pack(numbers).arrays("names") | phrases.arrays("phrases") | taxonomy.arrays()
    write_arrays(out / WORDNET_FILE, deflated(arrays | {"senses": senses}), facts)


def _taxonomy(synsets: Sequence[Any], numbers: Mapping[str, int]) -> Taxonomy:
    hypernyms = [
        sorted(numbers[above.name()] for above in synset.hypernyms() + synset.instance_hypernyms())
        for synset in synsets
    ]
    levels = np.array([synset.max_depth() for synset in synsets])
    parts = np.array([synset.pos() for synset in synsets])
    depths = np.zeros_like(levels)
    for part in np.unique(parts):
        # As in nltk, a part of speech with no single root counts one level above its trees.
        depths[parts == part] = max(levels[parts == part].max() + (part != NOUN), 1)
    flat = np.array([above for row in hypernyms for above in row], np.int64)
    return Taxonomy(to_offsets([len(row) for row in hypernyms]), flat, levels, depths)


def _senses(reader: Any, numbers: Mapping[str, int]) -> Iterator[Sense]:
    """Yield each form of each entry, in the first sense that it has in each part of speech."""
    tagged = {key: int(count) for key, _, count in _rows(reader, TAG_COUNTS)}
    for part, part_name in PARTS.items():
        irregular = defaultdict(list)
        for form, *bases in _rows(reader, f"{part_name}.exc"):
            for base in bases:
                irregular[base].append(form)
        for entry in filter(_is_worth_linking, sorted(reader.all_lemma_names(part))):
            synset = reader.synsets(entry, part)[0]
            number = numbers[synset.name()]
            lemmas = [lemma for lemma in synset.lemmas() if lemma.name().lower() == entry]
            frequency = 1 + sum(tagged.get(lemma.key(), 0) for lemma in lemmas)
            yield Sense(entry, number, frequency)
            if not synset.instance_hypernyms():  # an instance, such as Paris, is not inflected
                for form in sorted(inflections(entry, part, irregular)):
                    yield Sense(form, number, frequency * INFLECTED_SHARE)


def _is_worth_linking(entry: str) -> bool:
    """Return False for a letter, a number, or a nickname such as "the City", which misleads."""
    return len(entry) > 1 and not entry.isdigit() and not entry.startswith("the_")


def _most_frequent_senses(senses_found: Sequence[Sense]) -> tuple[Phrases, Ints]:
    tokens = Tokens.from_texts([sense.phrase.replace("_", " ") for sense in senses_found])
    starts, ends = tokens.offsets[:-1], tokens.offsets[1:] - 1
    usable = can_be_phrases(tokens, starts, ends)
    starts, ends = starts[usable], ends[usable]
    keys = phrase_keys(tokens.keys, starts, ends)
    synsets = np.array([sense.synset for sense in senses_found], np.int32)[usable]
    frequencies = np.array([sense.frequency for sense in senses_found])[usable]
    order = np.lexsort((-frequencies, keys))
    best = order[run_starts(keys[order])]
    return Phrases(keys[best], prefix_keys(tokens.keys, starts, ends)), synsets[best]


def _rows(reader: Any, name: str) -> list[list[str]]:
    with reader.open(name) as file:
        return [line.split() for line in file.read().splitlines()]


def _licence(source: Path) -> str:
    """Return the notice that must go with every copy.

    It opens each data file, on numbered lines.
    """
    with (source / "data.noun").open(encoding="utf-8") as file:
        notice = takewhile(lambda line: line.startswith("  "), file)
        return "".join(f"{line.strip().partition(' ')[2]}\n" for line in notice)
