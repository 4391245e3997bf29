"""The drawing of plots as image files, which needs the `plot` extra."""

import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from index.base.arrays import Matrix
from index.base.errors import SearcherError
from index.readers.own_output import PLOT_CREATOR
from searcher.evaluation.reports import Grid, Panel, Plot

PANEL_INCHES = 4.8, 3.4
CURVE_INCHES = 7.5, 4.5
GRID_INCHES = 6.5, 6.5
MAX_NUMBERED = 40  # rows of a grid that leave room for its counts
MAP_INCHES = 11
MAP_INK = 60_000  # the total area of a map's dots, in square points
FORMATS = ("png", "svg", "pdf", "jpg")
PANELS_PER_ROW = 2
DOTS_PER_INCH = 90  # legible on a page, at some tens of kB
MARKERS = "osD^v<>PX"  # so that lines differ in more than colour
BARS_WIDTH = 0.85
MAX_LEVEL_LETTERS = 45  # labels with more letters in all are slanted, or they would collide
STYLE = {
    "text.parse_math": False,  # a dollar sign in a name stays one
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def draw(plot: Plot, folder: Path) -> Path:
    """Save a plot as a PNG file.

    Args:
        plot: One of a report's plots.
        folder: An existing folder to write to.

    Returns:
        The file's path.

    Raises:
        SearcherError: If matplotlib is not installed.
    """
    columns = min(len(plot.panels), PANELS_PER_ROW)
    rows = -(-len(plot.panels) // columns)
    width, height = GRID_INCHES if isinstance(plot.panels[0], Grid) else PANEL_INCHES
    path = folder / f"{plot.name}.png"
    with _figure(path, width * columns, height * rows) as figure:
        legend: dict[str, Any] = {}
        for place, panel in enumerate(plot.panels, 1):
            shared = figure.axes[0] if plot.same_scale and figure.axes else None
            axes = figure.add_subplot(rows, columns, place, sharey=shared)
            axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
            if isinstance(panel, Grid):
                _draw_grid(panel, axes)
            else:
                legend |= _draw_panel(panel, axes)
        legend.pop("", None)
        if legend:
            across = 2 * columns + columns // 2
            figure.legend(
                legend.values(), legend, loc="outside lower center", ncols=across, frameon=False
            )
    return path


def draw_map(names: Sequence[str], positions: Sequence[Matrix], path: Path) -> None:
    """Draw named clusters at the positions that `map_positions` gave them."""
    _require_replaceable(path)
    with _figure(path, MAP_INCHES, MAP_INCHES) as figure:
        axes = figure.add_subplot(aspect="equal")
        axes.set_axis_off()
        dot = np.clip(MAP_INK / sum(map(len, positions)), 0.5, 120)
        for number, (name, points) in enumerate(zip(names, positions, strict=True)):
            axes.scatter(
                *points.T, dot, f"C{number % 10}", alpha=0.6, linewidths=0, rasterized=True
            )
            box = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
            lines = "\n".join(
                textwrap.shorten(part, 28, placeholder="…") for part in name.split(", ")
            )
            axes.text(*points[0], lines, ha="center", va="center", fontsize=8, bbox=box)


def draw_recall(found_at: Sequence[int], read: int, total: int, path: Path) -> None:
    """Draw the includes found against the records read, in a collection of `total` records."""
    _require_replaceable(path)
    with _figure(path, *CURVE_INCHES) as figure:
        axes = figure.add_subplot(xlabel="Records read", ylabel="Includes found", xlim=(0, total))
        found = len(found_at)
        axes.step([0, *found_at, read], [*range(found + 1), found], where="post", label="As read")
        axes.plot([0, total], [0, found], "--", color="grey", label="The same, spread evenly")
        axes.set_ylim(bottom=0)
        axes.locator_params(integer=True)
        axes.legend(frameon=False, loc="lower right")


def _require_replaceable(path: Path) -> None:
    if path.is_file() and (old := path.read_bytes()) and PLOT_CREATOR.encode() not in old:
        raise SearcherError(
            f"cannot draw {path}: it is not a picture that searcher drew",
            "Choose another name, or delete the file",
        )


@contextmanager
def _figure(path: Path, width: float, height: float) -> Iterator[Any]:
    """Yield a new figure, and save it when the block ends."""
    try:
        import matplotlib
        from matplotlib.figure import Figure
    except ImportError as error:
        raise SearcherError(
            "plots need matplotlib", "In a clone of searcher, run: pip install '.[plot]'"
        ) from error
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise SearcherError(f"cannot draw {path}", f"End its name in one of: {', '.join(FORMATS)}")
    mark: dict[str, Any] = {"metadata": {"Creator": PLOT_CREATOR}}
    if kind == "jpg":
        mark = {"pil_kwargs": {"comment": PLOT_CREATOR}}
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure((width, height), layout="constrained")
        yield figure
        with warnings.catch_warnings(action="ignore"):  # it warns of missing glyphs
            figure.savefig(path, format=kind, dpi=DOTS_PER_INCH, **mark)


def _draw_grid(grid: Grid, axes: Any) -> None:
    shares = grid.counts / grid.counts.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(grid.names)), grid.names, rotation=90, fontsize=7)
    axes.set_yticks(range(len(grid.names)), grid.names, fontsize=7)
    for row, column in np.argwhere(grid.counts) if len(grid.names) <= MAX_NUMBERED else ():
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(
            column, row, grid.counts[row, column], ha="center", va="center", color=colour, size=6
        )


def _draw_panel(panel: Panel, axes: Any) -> dict[str, Any]:
    """Draw a panel, and return its legend entries by name, so that panels can share a legend."""
    names = list(dict.fromkeys(x for one in panel.series for x in one.x if isinstance(x, str)))
    bars = [series for series in panel.series if series.style == "bars"]
    drawn = {}
    for number, series in enumerate(panel.series):
        x = np.array([names.index(str(name)) for name in series.x] if names else series.x, float)
        colour = f"C{number}"
        if series.style == "bars":
            step = 1 if names or len(x) < 2 else np.diff(np.sort(x)).min()
            width = BARS_WIDTH * step / len(bars)
            shift = sum(s.style == "bars" for s in panel.series[:number]) - (len(bars) - 1) / 2
            drawn[series.name] = axes.bar(x + shift * width, series.y, width, color=colour)
        elif series.style == "points":
            drawn[series.name] = axes.scatter(x, series.y, 7, colour, alpha=0.5, linewidths=0)
        else:
            marker = MARKERS[number % len(MARKERS)]
            (drawn[series.name],) = axes.plot(
                x, series.y, color=colour, marker=marker, markersize=3.5, linewidth=1.2
            )
    if names:
        slanted = sum(map(len, names)) > MAX_LEVEL_LETTERS
        axes.set_xticks(
            range(len(names)), names, **{"rotation": 30, "ha": "right"} if slanted else {}
        )
    if panel.logarithmic:
        axes.loglog()
        for axis in axes.xaxis, axes.yaxis:  # the usual labels are formulas, which STYLE turns off
            axis.set_major_formatter("{x:,.10g}")
            axis.set_minor_formatter("")
    if panel.level is not None:
        axes.axhline(panel.level, color="grey", linestyle="--", linewidth=1)
    return drawn
