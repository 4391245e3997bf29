"""A model's files: in a folder, or downloaded from one revision on the Hugging Face hub."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import xxhash

from index.analysis.encoder.config import ModelConfig, UnusableModelError, explaining_failures

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the shipped weights fit this one
GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
"""Where a model keeps its graph, the quickest first."""
TOKENIZER = "tokenizer.json"

_SMALL_FILES = [TOKENIZER, "modules.json", "*config*.json"]
# An ONNX tensor that is stored outside the graph has the protobuf entry {"location": path}.
_EXTERNAL_DATA = re.compile(rb"\x0a\x08location\x12([\x01-\x7f]|[\x80-\xff][\x01-\x7f])")


@dataclass(frozen=True)
class Model:
    graph: Path
    tokenizer: Path
    config: ModelConfig
    fingerprint: str
    """A hash of everything that determines the vectors."""
    reads_only_english: bool = False
    """Whether that is known. A model that the user chose is trusted with their languages."""

    @classmethod
    def find(cls, model: str) -> "Model":
        """Find a model by folder, NAME or NAME@REVISION. Download it only if it is not cached."""
        if is_folder(model):
            return cls._read(Path(model))
        name, revision = name_and_revision(model)
        if (name, revision) == (DEFAULT_MODEL, DEFAULT_REVISION):
            return cls._default()
        folder = _cached(name, revision)
        # The release fetched no configuration, so a snapshot without one may be partial.
        is_whole = folder and (folder / "config.json").is_file()
        return cls._read(folder if folder and is_whole else _download(name, revision))

    @classmethod
    def _default(cls) -> "Model":
        """Return the default model.

        Its revision is fixed, so the graph's checksum identifies it. Its export has no pooling
        files.
        """
        from huggingface_hub import hf_hub_download

        graph, tokenizer = (
            Path(hf_hub_download(DEFAULT_MODEL, name, revision=DEFAULT_REVISION))
            for name in (GRAPHS[0], TOKENIZER)
        )
        config = ModelConfig(("mean",), max_tokens=256)
        return cls(graph, tokenizer, config, _checksum(graph), reads_only_english=True)

    @classmethod
    def _read(cls, folder: Path) -> "Model":
        if not folder.is_dir():
            raise UnusableModelError("there is no such folder")
        config, files = ModelConfig.read(folder), _files_to_run(folder)
        if missing := [path for path in files if not path.is_file()]:
            raise UnusableModelError(f"it has no {missing[0].name}")
        parts = repr([config, *map(_checksum, files)])
        return cls(files[0], files[1], config, xxhash.xxh3_64_hexdigest(parts.encode()))


def is_folder(model: str) -> bool:
    return Path(model).is_absolute() or Path(model).is_dir()


def name_and_revision(model: str) -> tuple[str, str | None]:
    if model == DEFAULT_MODEL:
        return model, DEFAULT_REVISION
    name, _, revision = (model, "", "") if is_folder(model) else model.partition("@")
    return name, revision or None


def pinned(model: str) -> str:
    """Return a name that means the same model on every machine and in every later run.

    That is a folder's absolute path, or NAME@COMMIT, which is downloaded now.
    """
    if is_folder(model):
        return str(Path(model).resolve())
    if model == DEFAULT_MODEL:
        return model
    name, revision = name_and_revision(model)
    with explaining_failures(model):
        return f"{name}@{_download(name, revision).name}"


def _download(name: str, revision: str | None) -> Path:
    """Download a model, and return its folder, which is named by the commit.

    Offline, return the cached folder.
    """
    from huggingface_hub import snapshot_download

    folder = Path(snapshot_download(name, revision=revision, allow_patterns=_SMALL_FILES))
    ModelConfig.read(folder)  # Refuse an unusable model before its large files are fetched.
    if not (folder / TOKENIZER).is_file():
        raise UnusableModelError(f"it has no {TOKENIZER}")
    for file in GRAPHS:
        snapshot_download(name, revision=folder.name, allow_patterns=[file])
        if (graph := folder / file).is_file():
            if weights := [
                each.relative_to(folder).as_posix() for each in _external_weights(graph)
            ]:
                snapshot_download(name, revision=folder.name, allow_patterns=weights)
            return folder
    raise UnusableModelError(f"it has no {GRAPHS[-1]}")


def _cached(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, TOKENIZER, revision=revision)
    if not isinstance(tokenizer, str):
        return None
    folder = Path(tokenizer).parent
    return folder if all(path.is_file() for path in _files_to_run(folder)) else None


def _files_to_run(folder: Path) -> list[Path]:
    """Return the paths of the graph, the tokenizer and any weights, whether or not they exist."""
    graph = next(filter(Path.is_file, (folder / name for name in GRAPHS)), None)
    weights = _external_weights(graph) if graph else []
    return [graph or folder / GRAPHS[-1], folder / TOKENIZER, *weights]


def _external_weights(graph: Path) -> list[Path]:
    content, locations = graph.read_bytes(), set()
    for entry in _EXTERNAL_DATA.finditer(content):
        length = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(entry[1]))  # a varint
        locations.add(PurePosixPath(content[entry.end() : entry.end() + length].decode()))
    for location in locations:
        if location.is_absolute() or ".." in location.parts:
            raise UnusableModelError(f"its graph names weights outside its folder, {location}")
    return [graph.parent / location for location in sorted(locations)]


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
