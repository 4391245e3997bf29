"""The backend for more than one machine (see docs/opensearch.md). It needs the extra."""
