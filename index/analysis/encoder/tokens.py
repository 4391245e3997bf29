"""A text as the token ids that a model reads, in windows that fit its length limit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from index.analysis.encoder.config import ModelConfig, UnusableModelError


@dataclass(frozen=True)
class Window:
    ids: NDArray[np.int64]
    first_pooled: int
    """The position at which pooling starts: 0, or the end of a prompt that it leaves out."""


def open_tokenizer(path: Path) -> Callable[..., Any]:
    """Return a tokenizer's `encode`, with padding and truncation turned off."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(path))
    if hasattr(tokenizer, "compile"):  # tokenizers 1; transformers 5 needs the API before it
        tokenizer.truncation = tokenizer.padding = None
        tokenizer = tokenizer.compile()
    else:
        tokenizer.no_truncation()
        tokenizer.no_padding()
    encode: Callable[..., Any] = tokenizer.encode
    return encode


class WindowTokenizer:
    def __init__(self, path: Path, config: ModelConfig) -> None:
        self._encode, self._config = open_tokenizer(path), config
        word, framed = self._ids("a"), list(self._encode("a").ids)
        start = next(at for at in range(len(framed)) if framed[at : at + len(word)] == word)
        self._opening, self._closing = framed[:start], framed[start + len(word) :]
        self._prompt = self._ids(config.prompt)
        self._room = config.max_tokens - len(self._opening) - len(self._closing)
        if len(self._prompt) >= self._room:
            raise UnusableModelError(
                f"its limit of {config.max_tokens} tokens leaves no room for a text"
            )

    def windows(self, text: str) -> Iterator[Window]:
        """Yield the fewest windows of equal length that hold the text. Each repeats the prompt."""
        ids = self._ids(self._config.prompt + text)
        # A prompt's last space may join the text's first word, so they are tokenized together.
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(self._prompt, ids, strict=False))
        prompt = [id for id, _ in shared]
        head, body = self._opening + prompt, ids[len(prompt) :]
        first_pooled = 0 if self._config.pools_prompt or not prompt else len(head)
        count = max(ceil(len(body) / (self._room - len(prompt))), 1)
        for part in np.array_split(np.array(body, np.int64), count):
            window = np.array([*head, *part.tolist(), *self._closing], np.int64)
            if len(window) > first_pooled:
                yield Window(window, first_pooled)

    def _ids(self, text: str) -> list[int]:
        text = text.encode(errors="replace").decode()  # the tokenizer refuses lone surrogates
        text = text.lower() if self._config.lower_case else text
        return list(self._encode(text, add_special_tokens=False).ids)
