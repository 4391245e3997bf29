"""Readers of formats that hold one document. Each module has `read(stream) -> Content`."""
