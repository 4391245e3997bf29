"""One kind of message for all that can go wrong with a model."""

from collections.abc import Iterator
from contextlib import contextmanager

from index.base.errors import SearcherError


class UnusableModelError(Exception):
    """The reason, as a clause about the model: "it has no tokenizer.json"."""


@contextmanager
def explaining_failures(model: str, action: str = "load") -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise SearcherError(
            f"the encoder needs {error.name}. Install the extra, from a clone of searcher: "
            'pip install ".[encoder]"'
        ) from error
    except Exception as error:  # the hub, the runtime and the tokenizer share no base class
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise SearcherError(
            f"cannot {action} the encoder {model} ({cause}). Give --encoder-model the hub name or "
            "folder of a sentence encoder with tokenizer.json and model.onnx, "
            "or index with --no-encoder"
        ) from error
