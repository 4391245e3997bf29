"""Computes the word frequencies by which compounds are split, from the package wordfreq.

python -m benchmarks.fitting.compounds
"""

import numpy as np
from wordfreq import top_n_list, zipf_frequency

from index.base.arrays import Array
from index.base.files import bundled, write_arrays
from index.text.compounds import ENDINGS, FORMAT, FREQUENCIES, MIN_PART
from index.text.language import Language
from index.text.tokens import word_key

WORDS = 30_000  # for each language. Rarer ones are mostly compounds, names and fragments.


def count_words(code: str) -> dict[str, Array]:
    """Return the key of each common word that may be a part, and its Zipf frequency in tenths."""
    source = "nb" if code == "no" else code
    levels = {
        word_key(word): round(10 * zipf_frequency(word, source))
        for word in top_n_list(source, WORDS)
        if len(word) >= MIN_PART and word.isalpha() and not Language(code).is_function_word(word)
    }
    keys = sorted(levels)
    return {
        f"{code}.keys": np.array(keys, np.uint32),
        f"{code}.levels": np.array([levels[key] for key in keys], np.uint8),
    }


if __name__ == "__main__":
    arrays = {name: array for code in ENDINGS for name, array in count_words(code).items()}
    write_arrays(bundled(*FREQUENCIES), arrays, {"format": FORMAT})
