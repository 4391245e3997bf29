"""Expanding `docs/*` on Windows, whose shells leave that to each program."""

import glob
import os
import sys
from typing import Any

from typer.core import TyperCommand


class WildcardCommand(TyperCommand):
    """A command that expands wildcards in its list of files.

    Click's own expansion would also rewrite options, such as `--exclude *.log` and `--text why?`.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, args)
        if sys.platform == "win32":
            for name in (each.name for each in self.params if each.nargs == -1):
                if values := ctx.params.get(name):
                    ctx.params[name] = tuple(path for each in values for path in _expand(each))
        return rest


def _expand(value: str | os.PathLike[str]) -> list[str]:
    """Return the paths that match `*` and `?`, or else the value. Names may hold brackets."""
    pattern = os.fspath(value)
    if "*" not in pattern and "?" not in pattern:
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]"))) or [pattern]  # noqa: PTH207 (absolute)
