"""The backend for more than one machine (see docs/reference/opensearch.md). It needs the extra."""
