"""The web page and the HTTP API that `searcher serve` runs."""
