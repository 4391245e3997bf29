"""Strings as integers that NumPy can sort and search."""

import xxhash


def key_of(text: str) -> int:
    """A signed 64-bit hash, the same on every machine. Words travel as these."""
    return xxhash.xxh3_64_intdigest(text.encode(errors="surrogatepass")) - 2**63
