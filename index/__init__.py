"""Reads files into documents, analyses and stores them, and retrieves candidates for a query."""

import os

# ONNX Runtime and the hub's client report their use unless told not to. They read these when they
# are imported, which is always after this line, and worker processes inherit them.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
