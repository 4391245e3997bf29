"""A sentence encoder, run by ONNX Runtime: the optional extra `encoder`."""

from index.analysis.encoder.encoder import Encoder
from index.analysis.encoder.files import DEFAULT_MODEL, name_and_revision, pinned

__all__ = ["DEFAULT_MODEL", "Encoder", "name_and_revision", "pinned"]
