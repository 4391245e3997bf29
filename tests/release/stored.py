"""Unpacks what the release stored."""

import json
import tarfile
from dataclasses import asdict
from pathlib import Path

RELEASE = Path(__file__).with_name("0.1.0")


def unpack(folder):
    """Returns what the release itself read from these files."""
    with tarfile.open(RELEASE / "stored.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return json.loads(Path(folder, "outputs.json").read_text("utf-8"))


def as_recorded(value, recorded):
    """A dataclass as JSON holds it, without the fields that were added after the release."""
    return _restricted(json.loads(json.dumps(asdict(value))), recorded)


def _restricted(value, recorded):
    if isinstance(value, dict) and isinstance(recorded, dict):
        return {key: _restricted(value[key], recorded[key]) for key in recorded}
    if isinstance(value, list) and isinstance(recorded, list):
        return [_restricted(*pair) for pair in zip(value, recorded, strict=True)]
    return value
