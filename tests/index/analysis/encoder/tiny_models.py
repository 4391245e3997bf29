"""Sentence encoders of a few words, in the layout of sentence-transformers."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from index.analysis.encoder import Encoder
from index.base.progress import silently

WORDS = ["[UNK]", "[CLS]", "[SEP]", "query", "passage", "comet", "ice", "tail", "sun"]
MEAN = {"pooling_mode_mean_tokens": True}


def table(seed=0):
    return np.random.default_rng(seed).normal(size=(len(WORDS), 8)).astype(np.float32)


def states(tokens, seed=0):
    """What the graph gives: running sums, so that each state depends on the tokens before it."""
    return table(seed)[[WORDS.index(token) for token in tokens.split()]].cumsum(axis=0)


def points_along(vector, expected):
    return np.allclose(vector, expected / np.linalg.norm(expected), atol=1e-5)


def vector(model, text):
    return Encoder.open(str(model)).encode([text], silently)[0]


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def write_model(folder, pooling=MEAN, modules=(), files=(), framed=True, **graph):
    """With no `pooling`, it is a bare export. `files` maps further JSON files to their content."""
    folder = Path(folder)
    files = {"tokenizer.json": tokenizer(framed), "config.json": {}, **dict(files)}
    if pooling:
        paths = {"Transformer": "", "Pooling": "1_Pooling"} | {m: f"2_{m}" for m in modules}
        files["1_Pooling/config.json"] = pooling
        files["modules.json"] = [
            {"path": path, "type": f"sentence_transformers.models.{module}"}
            for module, path in paths.items()
        ]
    for name, content in files.items():
        write_json(folder / name, content)
    write_graph(folder / "onnx" / "model.onnx", **graph)
    return folder


def tokenizer(framed=True, words=WORDS):
    """It truncates and pads, as many published files do."""
    padding = {"strategy": {"Fixed": 3}, "direction": "Right", "pad_to_multiple_of": None}
    frame = {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]}
    return {
        "version": "1.0",
        "truncation": {"max_length": 3, "strategy": "LongestFirst", "stride": 0},
        "padding": padding | {"pad_id": 0, "pad_type_id": 0, "pad_token": "[UNK]"},
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": frame if framed else None,
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {word: id for id, word in enumerate(words)},
        },
    }


def write_graph(
    path,
    seed=0,
    outputs=("last_hidden_state",),
    inputs=("input_ids", "attention_mask"),
    id_type=TensorProto.INT64,
    length="tokens",
    external=None,
):
    """An output that is not named as the tokens' states is their minimum: the graph's pooling."""
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["rows"]),
        helper.make_node("CumSum", ["rows", "axis"], ["states"]),
    ]
    for name in outputs:
        if name in ("last_hidden_state", "token_embeddings"):
            nodes.append(helper.make_node("Identity", ["states"], [name]))
        else:
            nodes.append(helper.make_node("ReduceMin", ["states"], [name], axes=[1], keepdims=0))
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info(name, id_type, ["texts", length]) for name in inputs],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [
            numpy_helper.from_array(table(seed), "table"),
            numpy_helper.from_array(np.array(1), "axis"),
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)], ir_version=8)
    path.parent.mkdir(exist_ok=True)
    if external:
        (path.parent / external).unlink(missing_ok=True)  # onnx would append to it
    onnx.save(
        model, path, save_as_external_data=bool(external), location=external, size_threshold=100
    )
