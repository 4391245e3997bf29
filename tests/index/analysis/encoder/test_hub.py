import hashlib
import shutil
from fnmatch import fnmatch
from pathlib import Path

import huggingface_hub
import pytest
from huggingface_hub import snapshot_download

from index.analysis.encoder import pinned
from index.analysis.encoder.encoder import _opened
from searcher import Document, Index, SearcherError
from tests.index.analysis.encoder.tiny_models import points_along, states, vector, write_model

NAME, FIRST, SECOND = "owner/tiny", "a" * 40, "b" * 40
TOKENS = "[CLS] comet [SEP]"


class Hub:
    """Has a folder for each commit, and fills the client's cache in the client's layout."""

    def __init__(self, cache):
        self.cache, self.main, self.is_online, self.fetched = cache, FIRST, True, set()

    def snapshot_download(self, name, revision, allow_patterns):
        if not self.is_online:
            return snapshot_download(name, revision=revision, local_files_only=True)
        commit = self._commit(revision)
        for path in filter(Path.is_file, Path(commit).rglob("*")):
            file = path.relative_to(commit).as_posix()
            if any(fnmatch(file, pattern) for pattern in allow_patterns):
                self.hf_hub_download(name, file, revision)
        return str(self.cache / "models--owner--tiny" / "snapshots" / commit)

    def hf_hub_download(self, name, file, revision=None):
        commit, repository = self._commit(revision), self.cache / "models--owner--tiny"
        content = Path(commit, file).read_bytes()
        blob = repository / "blobs" / hashlib.sha256(content).hexdigest()
        link, main = repository / "snapshots" / commit / file, repository / "refs" / "main"
        for path in blob, link, main:
            path.parent.mkdir(parents=True, exist_ok=True)
        if not link.exists():
            blob.write_bytes(content)
            link.symlink_to(blob)
        if not revision:
            main.write_text(commit)
        self.fetched.add(file)
        return str(link)

    def _commit(self, revision):
        if not self.is_online:
            raise ConnectionError("the hub is out of reach")
        return revision or self.main


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path / "hub")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(hub.cache))
    for function in "snapshot_download", "hf_hub_download":
        monkeypatch.setattr(huggingface_hub, function, getattr(hub, function))
    _opened.cache_clear()
    return hub


def test_configuration_and_external_weights_are_fetched_and_then_work_offline(hub):
    weights = "w" * 130  # its length takes two bytes in the graph
    write_model(FIRST, {"pooling_mode": "max"}, files={"model.safetensors": []}, external=weights)
    assert pinned(NAME) == f"{NAME}@{FIRST}"
    assert "model.safetensors" not in hub.fetched
    hub.is_online = False
    assert points_along(vector(pinned(NAME), "comet"), states(TOKENS).max(0))


def test_an_index_keeps_its_revision_until_the_model_is_named_again(hub):
    write_model(FIRST)
    write_model(SECOND, seed=1)
    with Index() as index:
        index.add([Document("a", "comet ice")])
        index.update(encoder=NAME)
        before = index.info()
    assert (before["encoder"], before["encoder_revision"]) == (NAME, FIRST)
    hub.main = SECOND
    shutil.rmtree(hub.cache)  # as on another machine
    _opened.cache_clear()
    with Index() as index:
        assert index.info() == before
        index.update(encoder=NAME)
        assert index.info()["encoder_revision"] == SECOND
        assert index.info()["fingerprint"] != before["fingerprint"]


@pytest.mark.parametrize(("is_online", "pooled"), [(False, "mean"), (True, "max")])
def test_what_the_release_downloaded_opens_offline_and_is_completed_online(hub, is_online, pooled):
    write_model(FIRST, {"pooling_mode": "max"})
    for file in "tokenizer.json", "onnx/model.onnx":
        hub.hf_hub_download(NAME, file)
    hub.is_online = is_online
    assert points_along(vector(NAME, "comet"), getattr(states(TOKENS), pooled)(0))


def test_a_cross_encoder_is_refused_before_its_graph_is_downloaded(hub):
    config = {"architectures": ["BertForSequenceClassification"]}
    write_model(FIRST, None, files={"config.json": config})
    with pytest.raises(SearcherError, match="a cross-encoder"):
        pinned(NAME)
    assert "onnx/model.onnx" not in hub.fetched


def test_a_model_that_was_never_downloaded_needs_the_hub(hub):
    hub.is_online = False
    with pytest.raises(SearcherError, match="cannot load the encoder"):
        pinned(NAME)
