"""An awkward little collection, and random filters that each come with a plain test of a document.

The tests read the raw `Document`: no keywords, hashes or postings.
"""

import fnmatch
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache

from hypothesis import strategies as st
from Stemmer import Stemmer

from index.knowledge.knowledge import Knowledge
from index.text.documents import Document
from index.text.passages import passage_spans
from index.text.tokens import Tokens

STOP_WORDS = ["the", "of"]
WORDS = [*STOP_WORDS, "vaccine", "vaccines", "Malaria", "oil", "price", "prices", "Zimbabwe", "19"]
FILLER = ["granite", "violin", "harbour", "lantern", "meadow"]
CONCEPTS = ["Malaria", "Zimbabwe", "Vaccine"]
LABELS = ["sport", "Sport", "sci.space", "sci.med", 'a "b" \\ (c)*', "2024", "Économie", "OR"]
PATHS = ["/data/a/1.txt", "/data/a/2.pdf", "/data/ab/3.pdf", "/data/a b/4.md"]
SIZES = [-30, -2.5, 0, 0.25, 7, "7.0", 12, 1999, 10**20, 10**20 + 1]
DAYS = ["2023-12-31", "2024-01-01", "2024-02-29", "2024-12-31", "2025-01-01"]
TOWNS = ["Oslo", "Tokyo", "toronto", "New York"]

stem = Stemmer("porter").stemWord


def collection_of(size, seed=0):
    rng = random.Random(seed)

    def words(count):
        return "".join(rng.choice(WORDS) + rng.choice("    -") for _ in range(count)).strip(" -")

    def maybe(values):
        return rng.choice([None, *values])

    def document(number):
        text = words(rng.randint(1, 6))
        if number % 5 == 0:  # several passages, with telling words only at the two ends
            text = f"{text} {' '.join(rng.choices(FILLER, k=400))} {words(2)}"
        metadata = {
            "Size (kB)": maybe(SIZES),
            "day": maybe(DAYS),
            "town": rng.sample(TOWNS, rng.randint(0, 2)),
        }
        day = maybe(DAYS)
        return Document(
            f"doc-{number}",
            text,
            maybe([words(1), words(3), words(4)]),
            maybe(LABELS),
            maybe(PATHS),
            metadata,
            day and datetime.fromisoformat(day + "T00:00Z").timestamp() + rng.choice([0, 86399.5]),
        )

    return [document(number) for number in range(size)]


@dataclass(frozen=True)
class Filter:
    where: str
    passes: Callable = field(repr=False)
    binding: int = 3
    """How tightly its outermost operator binds: a space 0, OR 1, AND 2, none or NOT 3."""

    def within(self, binding):
        return self.where if self.binding >= binding else f"({self.where})"


def quoted(value):
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def spelt(text):
    return re.findall(r"\w+", (text or "").lower())


@cache
def concepts_in(text):
    system = Knowledge.open().concepts
    mentions = system.link(
        Tokens.from_texts([text[start:end] for start, end in passage_spans(text)])
    )
    return {system.title(concept) for concept in mentions.concepts}


def word(prefix, part, word):
    def same(other):
        return other == word if word in STOP_WORDS else stem(other) == stem(word.lower())

    return Filter(prefix + word, lambda d: any(map(same, spelt(getattr(d, part)))))


def phrase(prefix, part, words):
    wanted = f" {' '.join(words).lower()} "
    return Filter(
        prefix + quoted(" ".join(words)),
        lambda d: wanted in f" {' '.join(spelt(getattr(d, part)))} ",
    )


def ranges(name, bounds, values_of, order):
    """`order(value, bound)` is negative, zero or positive."""

    def build(opening, low, high, closing):
        def holds(value):
            above = low is None or order(value, low) >= (opening == "{")
            return above and (high is None or -order(value, high) >= (closing == "}"))

        low_text, high_text = ("" if end is None else quoted(str(end)) for end in (low, high))
        where = f"{name}:{opening}{low_text} to {high_text}{closing}"
        return Filter(where, lambda d: any(holds(v) for v in values_of(d) if v is not None))

    def exactly(bound):
        return Filter(f"{name}:{quoted(str(bound))}", build("[", bound, bound, "]").passes)

    ends = one_of([None, *bounds])
    return st.builds(build, one_of("[{"), ends, ends, one_of("]}")) | one_of(bounds).map(exactly)


def compare(a, b):
    return (a > b) - (a < b)


def by_period(day, period):
    return compare(day[: len(period)], period)


def by_number(a, b):
    return compare(*(float(each) if isinstance(each, str) else each for each in (a, b)))


def by_letters(a, b):
    return compare(a.casefold(), b.casefold())


def day_modified(document):
    return [document.modified and datetime.fromtimestamp(document.modified, UTC).isoformat()]


def like(part, pattern):
    return Filter(
        f"{part}:{pattern}",
        lambda d: bool(value := getattr(d, part)) and fnmatch.fnmatch(value.lower(), pattern),
    )


def under(folder):
    return Filter(f"path:{quoted(folder)}", lambda d: f"{d.path}/".startswith(folder + "/"))


def negated(inner):
    return Filter(f"NOT {inner.within(3)}", lambda d: not inner.passes(d))


def joined(binding, parts):
    where = [" ", " OR ", " AND "][binding].join(part.within(binding) for part in parts)
    quantifier = any if binding == 1 else all
    return Filter(where, lambda d: quantifier(part.passes(d) for part in parts), binding)


one_of = st.sampled_from
PLACES = one_of([("", "text"), ("text:", "text"), ("Title:", "title")])
PERIODS = ["2023", "2024", "2024-02", "2024-12", "2025", *DAYS]
PATTERNS = [("label", "sci.*"), ("label", "*"), ("path", "*.pdf"), ("id", "d*1*1"), ("id", "*-2*")]
LEAVES = st.one_of(
    st.builds(lambda place, one: word(*place, one), PLACES, one_of(WORDS)),
    st.builds(
        lambda place, some: phrase(*place, some),
        PLACES,
        st.lists(one_of(WORDS), min_size=1, max_size=3),
    ),
    one_of(CONCEPTS).map(lambda c: Filter(f"concept:{c}", lambda d: c in concepts_in(d.text))),
    ranges("label", LABELS, lambda d: [d.label], by_letters),
    ranges("id", ["doc-1", "doc-10", "doc-7"], lambda d: [d.id], compare),
    ranges("town", TOWNS, lambda d: d.metadata["town"], by_letters),
    ranges("size_kb", SIZES, lambda d: [d.metadata["Size (kB)"]], by_number),
    ranges("day", PERIODS, lambda d: [d.metadata["day"]], by_period),
    ranges("modified", PERIODS, day_modified, by_period),
    one_of(PATTERNS).map(lambda pattern: like(*pattern)),
    one_of(["/data", "/data/a", "/data/a b", "/data/a/1.txt", "/dat"]).map(under),
)
FILTERS = st.recursive(
    LEAVES,
    lambda inner: (
        inner.map(negated)
        | st.builds(joined, st.integers(0, 2), st.lists(inner, min_size=2, max_size=3))
    ),
    max_leaves=6,
)
