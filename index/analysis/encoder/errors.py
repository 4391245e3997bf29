"""The errors of loading or running an encoder model."""

from collections.abc import Iterator
from contextlib import contextmanager

from index.base.errors import SearcherError


class UnusableModelError(Exception):
    """A model that cannot be used. The message is a clause, such as "it has no tokenizer.json"."""


@contextmanager
def explaining_failures(model: str, action: str = "load") -> Iterator[None]:
    """Turn any failure in the block into a `SearcherError` that names the model."""
    try:
        yield
    except ImportError as error:
        raise SearcherError(
            f"the encoder needs {error.name}",
            'Install the extra, from a clone of searcher: pip install ".[encoder]"',
        ) from error
    except Exception as error:  # the hub, the runtime and the tokenizer share no base class
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise SearcherError(
            f"cannot {action} the encoder {model} ({cause})",
            "Give --encoder-model the hub name or folder of a sentence encoder with "
            "tokenizer.json and model.onnx, or index with --no-encoder",
        ) from error
