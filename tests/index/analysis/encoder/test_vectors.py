import numpy as np
import pytest
from onnx import TensorProto

from index.analysis.encoder import DEFAULT_MODEL, Encoder
from index.analysis.encoder.config import ModelConfig
from index.base.progress import silently
from searcher import Document, Index, SearcherError
from tests.index.analysis.encoder.tiny_models import (
    MEAN,
    WORDS,
    points_along,
    states,
    tokenizer,
    vector,
    write_graph,
    write_json,
    write_model,
)
from tests.support import require

TEXT, TOKENS = "comet ice tail", "[CLS] comet ice tail [SEP]"
PROMPTS, INPUTS = "config_sentence_transformers.json", "sentence_bert_config.json"


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        (None, lambda s: s.mean(0)),
        (MEAN, lambda s: s.mean(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode_max_tokens": True}, lambda s: s.max(0)),
        ({"pooling_mode_lasttoken": True}, lambda s: s[-1]),
        ({"pooling_mode_weightedmean_tokens": True}, lambda s: np.arange(1, 6) @ s),
        ({"pooling_mode": "cls"}, lambda s: s[0]),
        (
            {"pooling_mode": ["cls", "mean_sqrt_len_tokens"]},
            lambda s: np.r_[s[0], s.sum(0) / 5**0.5],
        ),
    ],
)
def test_pooling_is_the_models_own(pooling, pool):
    assert points_along(vector(write_model("m", pooling), TEXT), pool(states(TOKENS)))


def test_a_graph_that_includes_its_dense_layer_gives_the_vector_itself():
    model = write_model("m", modules=["Dense"], outputs=["token_embeddings", "sentence_embedding"])
    assert points_along(vector(model, TEXT), states(TOKENS).min(0))


@pytest.mark.parametrize(
    ("config", "prompt"),
    [
        ({"prompts": {"query": "query "}}, ""),
        ({"prompts": {"query": "query ", "document": "", "passage": "passage "}}, "passage"),
        ({"prompts": {"q": "query ", "passage": "passage "}, "default_prompt_name": "q"}, "query"),
    ],
)
def test_the_prompt_is_the_default_or_else_that_of_documents(config, prompt):
    model = write_model("m", files={PROMPTS: config})
    assert points_along(vector(model, TEXT), states(f"[CLS] {prompt} {TEXT} [SEP]").mean(0))


def test_pooling_can_leave_the_prompt_out():
    files = {PROMPTS: {"prompts": {"document": "passage "}}}
    outputs = ["sentence_embedding", "token_embeddings"]
    model = write_model("m", MEAN | {"include_prompt": False}, files=files, outputs=outputs)
    assert points_along(vector(model, TEXT), states(f"[CLS] passage {TEXT} [SEP]")[2:].mean(0))


def test_a_text_past_the_limit_is_read_in_windows_that_each_have_the_prompt():
    files = {PROMPTS: {"prompts": {"document": "passage "}}, INPUTS: {"max_seq_length": 6}}
    model = write_model("m", files=files)
    assert points_along(vector(model, TEXT), states(f"[CLS] passage {TEXT} [SEP]").mean(0))
    halves = [states(f"[CLS] passage {half} [SEP]") for half in ("comet ice", "tail sun")]
    assert points_along(vector(model, f"{TEXT} sun"), np.vstack(halves).mean(0))


@pytest.mark.parametrize(
    ("own", "by_tokenizer", "positions", "limit"),
    [
        (128, 512, 512, 128),
        (None, 512, 514, 512),
        (None, 1e30, 514, 512),
        (None, 1e30, None, 256),
        (32768, None, None, 2048),
    ],
)
def test_the_length_limit_is_the_models_own(own, by_tokenizer, positions, limit):
    files = {
        INPUTS: {"max_seq_length": own},
        "tokenizer_config.json": {"model_max_length": by_tokenizer},
        "config.json": {"max_position_embeddings": positions},
    }
    assert ModelConfig.read(write_model("m", files=files)).max_tokens == limit


def test_a_model_may_ask_for_lower_case():
    model = write_model("m", files={INPUTS: {"do_lower_case": True}})
    assert points_along(vector(model, TEXT.upper()), states(TOKENS).mean(0))


def test_a_tokenizer_need_not_add_special_tokens():
    model = write_model("m", framed=False)
    assert points_along(vector(model, "comet"), states("comet")[0])
    assert not vector(model, "").any()


def test_a_graph_may_take_positions_and_32_bit_ids():
    model = write_model("m", inputs=["input_ids", "position_ids"], id_type=TensorProto.INT32)
    assert points_along(vector(model, TEXT), states(TOKENS).mean(0))


def architecture(name):
    return {"pooling": None, "files": {"config.json": {"architectures": [name]}}}


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ({"modules": ["Dense"]}, "a Dense module"),
        ({"pooling": {"pooling_mode": "median"}}, "its pooling, median"),
        ({"pooling": {"pooling_mode_median_tokens": True}}, "its pooling, median_tokens"),
        (architecture("BertForSequenceClassification"), "a cross-encoder"),
        (architecture("GPT2LMHeadModel"), "states no pooling"),
        ({"outputs": ["logits"]}, "gives logits"),
        ({"inputs": ["input_ids", "pixel_values"]}, "unknown input, pixel_values"),
        ({"length": 4}, "exactly 4 tokens"),
        ({"files": {PROMPTS: {"model_type": "SparseEncoder"}}}, "a SparseEncoder"),
        ({"files": {PROMPTS: {"default_prompt_name": "lost"}}}, "default prompt, lost"),
        ({"files": {INPUTS: {"max_seq_length": 2}}}, "no room"),
        ({"files": {INPUTS: []}}, "sentence_bert_config.json does not hold"),
    ],
)
def test_a_model_that_cannot_be_used_rightly_is_refused_and_the_index_kept(model, reason):
    with Index() as index:
        index.add([Document("a", TEXT)])
        with pytest.raises(SearcherError, match=f"cannot load the encoder .*{reason}"):
            index.update(encoder=str(write_model("m", **model)))
        assert index.info()["encoder"] is None
        assert index.search(TEXT)[0].id == "a"


@pytest.mark.parametrize("file", ["tokenizer.json", "onnx/weights", "1_Pooling/config.json"])
def test_a_missing_file_is_named(file):
    (write_model("m", external="weights") / file).unlink()
    with pytest.raises(SearcherError, match=r"no (tokenizer.json|weights|pooling configuration)"):
        Encoder.open("m")


def test_weights_must_be_in_the_models_folder():
    graph = write_model("m", external="12_weights") / "onnx" / "model.onnx"
    graph.write_bytes(graph.read_bytes().replace(b"12_weights", b"../weights"))
    with pytest.raises(SearcherError, match="outside its folder"):
        Encoder.open("m")


def test_a_failure_on_a_text_is_a_plain_error():
    model = write_model("m", files={"tokenizer.json": tokenizer(words=[*WORDS, "moon"])})
    with pytest.raises(SearcherError, match="cannot run the encoder"):
        vector(model, "moon")


@pytest.mark.parametrize(
    "change",
    [
        lambda m: write_graph(m / "onnx" / "model.onnx", seed=1, external="weights"),
        lambda m: write_json(m / "1_Pooling" / "config.json", {"pooling_mode": "max"}),
        lambda m: write_json(m / PROMPTS, {"prompts": {"document": "passage "}}),
        lambda m: write_json(m / "tokenizer.json", tokenizer(words=WORDS[:5] + WORDS[:4:-1])),
    ],
    ids=["weights", "pooling", "prompt", "tokenizer"],
)
def test_a_changed_model_is_not_mixed_with_old_vectors(change):
    def scores(location):
        with Index(location) as index:
            return {hit.id: hit.score for hit in index.search("comet tail")}

    def build(location):
        with Index(location) as index:
            index.add([Document(text, text) for text in (TEXT, "sun comet", "ice sun tail")])
            index.update(encoder="m")
        return scores(location)

    model = write_model("m", external="weights")
    before = build("old")
    change(model)
    assert scores("old") == build("new") != before


def test_cached_vectors_are_not_encoded_again(tmp_path, monkeypatch):
    encoder = Encoder.open(str(write_model("m")), tmp_path / "cache")
    first = encoder.encode([TEXT, "sun"], silently)
    monkeypatch.setattr(encoder, "_encode", None)
    assert (encoder.encode(["sun", TEXT], silently) == first[::-1]).all()


def test_the_default_model_has_the_releases_fingerprint_and_knows_paraphrases():
    try:
        encoder = Encoder.open(DEFAULT_MODEL)
    except SearcherError as error:
        require(False, str(error))
    assert encoder.fingerprint == "8e4a37a2f1948698"
    texts = ["The car will not start.", "My vehicle's engine is dead.", "Bake it \ud800 an hour."]
    vectors = encoder.encode(texts, silently)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
