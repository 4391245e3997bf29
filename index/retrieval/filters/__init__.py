"""The filter language of `--where`, which means the same on every backend."""
