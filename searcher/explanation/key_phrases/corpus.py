"""Reads texts as one stream of tokens that, unlike `Tokens`, can be spelt out again."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np

from index.base.arrays import (
    Ints,
    Mask,
    distinct,
    entry_rows,
    hash64,
    row_sizes,
    run_starts,
    to_offsets,
)
from index.text.language import ENGLISH, Language
from index.text.phrases import phrase_keys
from index.text.tokens import mark_block_ends
from index.text.words import Shape, normalise, without_elision, word_shape
from searcher.explanation.key_phrases.lemmas import lemma_of
from searcher.explanation.key_phrases.lexicon import can_be_nouns
from searcher.explanation.key_phrases.reading import HYPHENS, SYMBOL, Reader, Spelling
from searcher.explanation.keyness import MAX_TITLE_TOKENS

FUNCTION_WORD_SHARE = 0.004  # A short word with a greater share of all tokens is a stop word.
MAX_FUNCTION_WORD_LENGTH = 4
MAX_BRIEF_TOKENS = 50  # So brief a text cannot repeat itself, so all of it counts as its title.
UNTELLING_VOTE = 0.01  # The weight of a spelling in a headline, a sentence start or a longer name.


class Corpus:
    """The tokens of some texts, each of which ends with a sentence-end token.

    An array has one item for each token, unless its docstring says otherwise.
    """

    def __init__(
        self, texts: Sequence[str], languages: Sequence[Language], stop_words: Collection[str] = ()
    ) -> None:
        """Read each text in its language. `stop_words` are the user's own."""
        self._kinds = list[Spelling]()
        readers = {language: Reader(language, self._kinds) for language in {*languages}}
        packed = [
            readers[language].packed(f"{mark_block_ends(text)} ¶")
            for text, language in zip(texts, languages, strict=True)
        ]
        self.languages = [*dict.fromkeys(languages)]
        """The distinct languages."""
        self.texts, self._own_languages = texts, languages
        self._stop_words = stop_words
        self.offsets = to_offsets([len(own) // 4 for own in packed])
        self.owners = entry_rows(self.offsets)
        self.spellings = [kind.spelling for kind in self._kinds]
        """The distinct tokens, each after the space or hyphen that joins it to the one before."""
        self.numbers = np.frombuffer(b"".join(packed), "<i4").astype(np.intp)
        """The position of each token in `spellings`."""
        self.tokens = [spelling.lstrip(f" {HYPHENS}") for spelling in self.spellings]
        self.words = [normalise(token) for token in self.tokens]
        """The normalised form of each item of `spellings`."""
        spelt = zip(self.tokens, self._kinds, self.words, strict=True)
        keys = np.array(
            [hash64(lemma_of(token, kind.language, word)) for token, kind, word in spelt], np.int64
        )
        self.vocabulary, lemmas = np.unique(keys, return_inverse=True)
        self.lemmas: Ints = lemmas[self.numbers]
        """The position of each token's lemma in `vocabulary`, which holds the lemmas' keys."""
        self.keys = keys[self.numbers]
        self.shapes = np.array([*map(word_shape, self.tokens)], np.uint8)[self.numbers]

    def __len__(self) -> int:
        """Return the number of texts."""
        return len(self.offsets) - 1

    def texts_in(self, language: Language) -> list[str]:
        return [
            text
            for text, own in zip(self.texts, self._own_languages, strict=True)
            if own == language
        ]

    def each_token(self, by_spelling: Sequence[bool]) -> Mask:
        """Expand a flag for each item of `spellings` to a flag for each token."""
        return np.array(by_spelling, bool)[self.numbers]

    def has_shape(self, shape: Shape) -> Mask:
        has_it: Mask = self.shapes == shape.value
        return has_it

    def is_among(self, words: Collection[str]) -> Mask:
        return self.each_token([word in words for word in self.words])

    def is_in(self, language: Language) -> Mask:
        is_own = np.array([own == language for own in self._own_languages], bool)
        return is_own[self.owners]

    def can_be_nouns(self, places: Ints) -> Mask:
        """Return whether the token at each place can be an English noun."""
        numbers, inverse = distinct(self.numbers[places])
        words = [self.words[at] for at in numbers.tolist()]
        return can_be_nouns(words, self._distinct_words)[inverse]

    @cached_property
    def _distinct_words(self) -> frozenset[str]:
        return frozenset(self.words)

    def _each_word(self, test: Callable[[Language, str], bool]) -> Mask:
        """Test the word that each token is, or is a character of."""
        spelt = zip(self._kinds, self.tokens, strict=True)
        return self.each_token([test(kind.language, kind.word or token) for kind, token in spelt])

    @cached_property
    def is_vague(self) -> Mask:
        """Whether each token is on the long stop list of a language other than English."""
        if self.languages == [ENGLISH]:
            return np.zeros(len(self.numbers), bool)
        return self._each_word(Language.is_vague)

    @cached_property
    def is_unwanted(self) -> Mask:
        """Whether each token is a form of one of the user's own stop words."""
        if not self._stop_words:
            return np.zeros(len(self.numbers), bool)
        lemmas = {(each, lemma_of(w, each)) for each in self.languages for w in self._stop_words}
        return self._each_word(
            lambda language, word: (language, lemma_of(word, language)) in lemmas
        )

    @cached_property
    def is_word(self) -> Mask:
        """Whether each token is neither punctuation, a number, nor unwanted."""
        return (self.shapes < Shape.PAUSE.value) & ~self.has_shape(Shape.NUMBER) & ~self.is_unwanted

    def word_spans(self) -> tuple[Ints, Ints]:
        """Return the starts and ends of the content words that stand alone."""
        starts = (~self.is_inner).nonzero()[0]
        ends = np.append(starts[1:], len(self.numbers))
        is_content = self.is_content[starts] & self.is_content[ends - 1]
        starts, ends = starts[is_content], ends[is_content]
        is_kept = self.stand_alone(starts, ends) & ~self.is_vague[starts]
        return starts[is_kept], ends[is_kept]

    @cached_property
    def is_inner(self) -> Mask:
        """Whether each token is a later character of a word, in a script without spaces."""
        return self.each_token([kind.is_inner for kind in self._kinds])

    @cached_property
    def is_small(self) -> Mask:
        return self.has_shape(Shape.LOWER)

    @cached_property
    def is_unspaced(self) -> Mask:
        return self.has_shape(Shape.UNSPACED)

    @cached_property
    def is_content(self) -> Mask:
        """Whether each token is a word other than a stop word or a lone lower-case letter."""
        is_slight = [len(token) == 1 and token.islower() for token in self.tokens]
        is_hiragana = ["ぁ" <= token[0] <= "ゟ" for token in self.tokens]  # particles and endings
        is_content = self.is_word & ~self.each_token(is_slight) & ~self.each_token(is_hiragana)
        is_content &= ~self._each_word(Language.is_function_word)
        for language in self.languages:
            if not language.lists_function_words:
                is_content &= ~self._guess_function_words(self.is_in(language))
        return is_content

    def _guess_function_words(self, is_own: Mask) -> Mask:
        """Flag the short words that are everywhere in a language's texts, given its tokens."""
        shares = np.bincount(self.lemmas, is_own)[self.lemmas] / is_own.sum()
        is_short = self.each_token([len(word) <= MAX_FUNCTION_WORD_LENGTH for word in self.words])
        # A script has far fewer characters than a language has words, so each is commoner.
        is_common = shares > FUNCTION_WORD_SHARE * np.where(self.is_unspaced, 4, 1)
        texts = is_own[self.offsets[:-1]].sum()
        is_everywhere = self.document_frequencies[self.lemmas] > texts / 2
        guessed: Mask = is_own & is_short & is_common & is_everywhere
        return guessed

    @cached_property
    def follows_hyphen(self) -> Mask:
        return self.each_token([spelling[0] in HYPHENS for spelling in self.spellings])

    def stand_alone(self, starts: Ints, ends: Ints) -> Mask:
        """Return whether each span is more than part of a compound, address or identifier."""
        return ~self._is_attached[starts] & ~self._is_attached[ends]

    @cached_property
    def _is_attached(self) -> Mask:
        """Whether each token is joined to the one before, by a hyphen or as in `a.org/b_c`."""
        is_link = self.each_token([spelling in (".", SYMBOL) for spelling in self.spellings])
        is_close = self.each_token([spelling[0].isalnum() for spelling in self.spellings])
        is_link &= np.roll(is_close & ~self.is_unspaced, -1)
        return self.is_inner | self.follows_hyphen | is_link | np.roll(is_link, 1)

    @cached_property
    def _ends_sentence(self) -> Mask:
        return self.has_shape(Shape.SENTENCE_END) & ~self._is_attached

    @cached_property
    def document_frequencies(self) -> Ints:
        """The number of texts that have each lemma of `vocabulary`."""
        cells = np.sort(self.lemmas * len(self) + self.owners)
        return np.bincount(cells[run_starts(cells)] // len(self), minlength=len(self.vocabulary))

    @cached_property
    def in_title(self) -> Mask:
        """Whether each token is in a short first sentence, or anywhere in a brief text."""
        ends = self._ends_sentence.nonzero()[0]
        firsts, sizes = self.offsets[:-1], row_sizes(self.offsets)
        lengths = ends[ends.searchsorted(firsts)] - firsts
        lengths = np.where(
            sizes <= MAX_BRIEF_TOKENS, sizes, lengths * (lengths <= MAX_TITLE_TOKENS)
        )
        return np.arange(len(self.owners)) < (firsts + lengths)[self.owners]

    def usual_spellings(self, groups: Ints, starts: Ints, ends: Ints) -> list[str]:
        """Return how each group's spans are most often written in prose, in order of group."""
        variants = phrase_keys(self.numbers + 1, starts, ends)  # a leading 0 would vanish
        _, firsts, inverse = np.unique(variants, return_index=True, return_inverse=True)
        has_capital = self.has_shape(Shape.CAPITALISED) & self.is_content
        in_name = has_capital[starts] & (has_capital[starts - 1] | has_capital[ends])
        votes = np.bincount(
            inverse, np.where(self.shows_case[starts] & ~in_name, 1, UNTELLING_VOTE)
        )
        ranked = firsts[np.lexsort((firsts, -votes, groups[firsts]))]
        best = ranked[run_starts(groups[ranked])]
        spans = zip(starts[best].tolist(), ends[best].tolist(), strict=True)
        return [self._spelt(start, end) for start, end in spans]

    def wording(self, start: int, end: int) -> str:
        """Return a span as it is written."""
        return "".join([self.spellings[at] for at in self.numbers[start:end].tolist()])

    def _spelt(self, start: int, end: int) -> str:
        """Spell out a span. A word in a headline or first in a sentence gets its usual case."""
        spelt = ""
        for at, shows_case in zip(self.numbers[start:end], self.shows_case[start:end], strict=True):
            token = self.tokens[at]
            spelt += self.spellings[at].removesuffix(token) if spelt else ""
            spelt += token if shows_case else self._in_prose.get(self.words[at], token)
        return without_elision(spelt)

    @cached_property
    def _in_prose(self) -> dict[str, str]:
        """The commonest spelling of each word in running prose."""
        counts = np.bincount(self.numbers[self.shows_case])
        rarest_first = counts.argsort(kind="stable")[np.count_nonzero(counts == 0) :]
        return {self.words[at]: self.tokens[at] for at in rarest_first.tolist()}

    @cached_property
    def in_headline(self) -> Mask:
        """Whether each token is in a sentence that has no content word in lower case."""
        ends = self._ends_sentence
        sentences = ends.cumsum() - ends
        is_small = self.is_small & self.is_content & ~self._is_attached
        in_headline: Mask = np.bincount(sentences, is_small)[sentences] == 0
        return in_headline

    @cached_property
    def shows_case(self) -> Mask:
        """Whether each token's case is its own, and not due to a headline or a sentence start."""
        is_small = self.is_small & self.is_content & ~self._is_attached
        # A comma after a space stands for what `extract_prose` left out.
        continues = np.roll(self.is_word | self.each_token([s == "," for s in self.spellings]), 1)
        is_upper = self.has_shape(Shape.UPPER)
        is_shouted = is_upper & (np.roll(is_upper, 1) | np.roll(is_upper, -1))
        shows_case: Mask = ~self.in_headline & (is_small | continues) & ~is_shouted
        return shows_case
