"""Unpacks what the releases stored."""

import json
import tarfile
from dataclasses import asdict
from pathlib import Path

import httpx

RELEASES = sorted(path.name for path in Path(__file__).parent.glob("format-*"))
"""Each release's folder is named after the format of its index."""


def unpack(folder, release="format-1", archive="stored"):
    """Unpacks one of a release's archives, and returns what the release itself read from it."""
    with tarfile.open(Path(__file__).with_name(release) / f"{archive}.tar.xz") as files:
        files.extractall(folder, filter="data")
    return json.loads(Path(folder, "outputs.json").read_text("utf-8"))


def load_into_opensearch(url):
    """Creates the index that the unpacked `opensearch.json` describes, and returns its URL."""
    bare = url.partition("?")[0]
    for suffix, saved in json.loads(Path("opensearch.json").read_text("utf-8")).items():
        lines = [x for id, r in saved["records"].items() for x in ({"index": {"_id": id}}, r)]
        with httpx.Client(trust_env=False, timeout=60) as client:
            client.put(bare + suffix, json={"mappings": saved["mappings"]}).raise_for_status()
            answer = client.post(
                f"{bare}{suffix}/_bulk?refresh=true",
                content="".join(json.dumps(line) + "\n" for line in lines),
                headers={"Content-Type": "application/x-ndjson"},
            )
        assert not answer.json()["errors"]
    return url


def as_recorded(value, recorded):
    """Returns a dataclass as JSON holds it, without the fields added after the release."""
    return _restricted(json.loads(json.dumps(asdict(value))), recorded)


def _restricted(value, recorded):
    if isinstance(value, dict) and isinstance(recorded, dict):
        return {key: _restricted(value[key], recorded[key]) for key in recorded}
    if isinstance(value, list) and isinstance(recorded, list):
        return [_restricted(*pair) for pair in zip(value, recorded, strict=True)]
    return value
