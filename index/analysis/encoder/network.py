"""A model's ONNX graph, which turns a window of token ids into one vector."""

from pathlib import Path

import numpy as np

from index.analysis.encoder.config import ModelConfig, UnusableModelError
from index.analysis.encoder.tokens import Window
from index.base.arrays import Vector

INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
POOLED = "sentence_embedding"
"""The output of a graph that includes the model's pooling and all its later modules."""
OUTPUTS = (POOLED, "token_embeddings", "last_hidden_state")


class Network:
    def __init__(self, graph: Path, config: ModelConfig) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # in case the caller imported it before searcher
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a text on each core beats every core on each text
        options.log_severity_level = 4  # it would print the errors that it also raises
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._config = config
        self._input_types = {}
        for port in self._session.get_inputs():
            if port.name not in INPUTS:
                raise UnusableModelError(f"its graph takes an unknown input, {port.name}")
            if port.shape and isinstance(port.shape[-1], int):
                raise UnusableModelError(f"its graph takes exactly {port.shape[-1]} tokens")
            self._input_types[port.name] = np.int32 if port.type == "tensor(int32)" else np.int64
        self._output = _choose_output([port.name for port in self._session.get_outputs()], config)

    def embed(self, window: Window) -> Vector:
        ids = window.ids[None]
        values = ids, np.ones_like(ids), np.zeros_like(ids), np.arange(ids.size)[None]
        feed = dict(zip(INPUTS, values, strict=True))
        feed = {name: feed[name].astype(kind) for name, kind in self._input_types.items()}
        output = self._session.run([self._output], feed)[0][0].astype(np.float32, copy=False)
        if output.ndim == 2 and len(output) == ids.size:
            output = self._config.pool(output[window.first_pooled :])
        elif window.first_pooled:
            raise UnusableModelError("its graph pools the prompt, which the model leaves out")
        if output.ndim != 1 or len(output) < 2:
            raise UnusableModelError(f"its graph's output, {self._output}, is not a text's vector")
        if not np.isfinite(output).all():
            raise UnusableModelError("its graph gives numbers that are not finite")
        return np.asarray(output, np.float32)


def _choose_output(outputs: list[str], config: ModelConfig) -> str:
    if config.extra_modules and POOLED not in outputs:
        raise UnusableModelError(
            f"it has a {config.extra_modules[0]} module, which its graph leaves out"
        )
    needs_states = config.prompt and not config.pools_prompt and not config.extra_modules
    wanted = OUTPUTS[1:] if needs_states else OUTPUTS
    output = next((name for name in wanted if name in outputs), outputs[0])
    if "logits" in output:
        raise UnusableModelError(
            "its graph gives logits, as a cross-encoder, a classifier or a language model does"
        )
    return output
