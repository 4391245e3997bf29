"""Measurements of quality and speed. Run each with `python -m benchmarks.NAME`."""

import index  # noqa: F401 (it turns telemetry off before a benchmark imports onnxruntime)
