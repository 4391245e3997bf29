"""A model's configuration, read from its own files, and the errors of a model that cannot run."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from index.base.arrays import Matrix, Vector
from index.base.errors import SearcherError

POOLINGS: dict[str, Callable[[Matrix], Vector]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=0) / len(states) ** 0.5,
    "weightedmean": lambda states: np.average(states, 0, np.arange(1, len(states) + 1)),
    "lasttoken": lambda states: states[-1],
}
DOCUMENT_PROMPTS = ("document", "passage", "corpus")  # as `encode_document` looks for them
USUAL_TOKENS = 256  # what small encoders are trained on; for a model that states no limit
MAX_TOKENS = 2048  # attention's memory grows with the square of the length

_POOLING_FLAG = "pooling_mode_"
_FLAG_NAMES = {"cls_token": "cls", "max_tokens": "max", "mean_tokens": "mean"}
_FLAG_NAMES["weightedmean_tokens"] = "weightedmean"
_PLAIN_MODULES = ("Transformer", "Pooling", "Normalize")
_OTHER_TASKS = ("Classification", "QuestionAnswering", "ConditionalGeneration")
_DECODERS = ("CausalLM", "LMHeadModel")

Json = dict[str, Any]


@dataclass(frozen=True)
class ModelConfig:
    pooling: tuple[str, ...] = ("mean",)
    """Keys of POOLINGS, whose vectors are concatenated."""
    prompt: str = ""
    """The text put before queries and documents alike, so that scores are symmetric."""
    pools_prompt: bool = True
    max_tokens: int = USUAL_TOKENS
    """The most tokens in one run of the graph, including the prompt and special tokens."""
    lower_case: bool = False
    extra_modules: tuple[str, ...] = ()
    """Further modules, such as dense layers. The graph must include them to give right vectors."""

    @classmethod
    def read(cls, folder: Path) -> "ModelConfig":
        """Read a model's configuration, and refuse one that gives no single vector for a text."""
        modules = {
            module["type"].rpartition(".")[2]: folder / module["path"]
            for module in _read(folder / "modules.json", list)
        }
        transformer = modules.get("Transformer", folder)
        network = _read(transformer / "config.json", dict)
        inputs = _read(transformer / "sentence_bert_config.json", dict)
        tokenizer = _read(transformer / "tokenizer_config.json", dict)
        model = _read(folder / "config_sentence_transformers.json", dict)
        pooling = _read(modules.get("Pooling", folder / "1_Pooling") / "config.json", dict)
        if modules and not pooling:
            raise UnusableModelError("it has a modules.json, but no pooling configuration")
        _require_encoder(model, network, states_pooling=bool(pooling))
        return cls(
            _pooling_modes(pooling),
            _prompt(model),
            bool(pooling.get("include_prompt", True)),
            min(inputs.get("max_seq_length") or _network_limit(network, tokenizer), MAX_TOKENS),
            bool(inputs.get("do_lower_case")),
            tuple(name for name in modules if name not in _PLAIN_MODULES),
        )

    def pool(self, states: Matrix) -> Vector:
        return np.concatenate([POOLINGS[mode](states) for mode in self.pooling])


def _read(path: Path, kind: type) -> Any:
    """Read a JSON file of this type. A missing file counts as empty."""
    try:
        content = json.loads(path.read_bytes()) if path.is_file() else kind()
    except ValueError as error:
        raise UnusableModelError(f"{path} is not JSON: {error}") from error
    if not isinstance(content, kind):
        raise UnusableModelError(f"{path} does not hold a {kind.__name__}")
    return content


def _require_encoder(model: Json, network: Json, states_pooling: bool) -> None:
    if (kind := model.get("model_type", "SentenceTransformer")) != "SentenceTransformer":
        raise UnusableModelError(f"it is a {kind}, which gives no single vector for a text")
    if states_pooling:
        return  # an encoder that was tuned from another kind of network may keep that one's name
    for architecture in network.get("architectures") or ():
        if architecture.endswith(_OTHER_TASKS):
            raise UnusableModelError(
                f"it is a {architecture}: a cross-encoder, a classifier or the like"
            )
        if architecture.endswith(_DECODERS):
            raise UnusableModelError(f"it is a {architecture}, and states no pooling")


def _pooling_modes(pooling: Json) -> tuple[str, ...]:
    """Return the pooling modes. Newer files name them, and older ones have a flag for each."""
    flags = [
        key.removeprefix(_POOLING_FLAG)
        for key, is_set in pooling.items()
        if key.startswith(_POOLING_FLAG) and is_set
    ]
    named = pooling.get("pooling_mode") or [_FLAG_NAMES.get(flag, flag) for flag in flags]
    modes = (named,) if isinstance(named, str) else tuple(named) or ("mean",)
    if unknown := [mode for mode in modes if mode not in POOLINGS]:
        raise UnusableModelError(f"its pooling, {unknown[0]}, is none of {', '.join(POOLINGS)}")
    return modes


def _prompt(model: Json) -> str:
    """Return the default prompt, or else the one for documents, since queries are documents."""
    prompts, default = model.get("prompts") or {}, model.get("default_prompt_name")
    if default and default not in prompts:
        raise UnusableModelError(f"its default prompt, {default}, is not among its prompts")
    if default:
        return str(prompts[default] or "")
    return next((str(prompts[name]) for name in DOCUMENT_PROMPTS if prompts.get(name)), "")


def _network_limit(network: Json, tokenizer: Json) -> int:
    """Return the most tokens that the network takes. A tokenizer without a limit states 1e30."""
    stated, positions = tokenizer.get("model_max_length"), network.get("max_position_embeddings")
    if positions and not (stated and stated <= positions):
        return int(positions) - 2  # RoBERTa and MPNet keep two positions for padding
    return int(stated) if stated and stated < 1e9 else USUAL_TOKENS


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
