"""Regenerates docs/internals/performance.md. Each section's module has `run(bench)`."""
