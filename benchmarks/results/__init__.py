"""Regenerates docs/internals/results.md. Each section's module has `run(study)`."""
