"""Where a collection lives: a folder, or an OpenSearch cluster."""
