from matplotlib.figure import Figure

from searcher.evaluation.drawing import _draw_panel
from searcher.evaluation.reports import Panel, Series


def test_logarithmic_axes_are_labelled_with_plain_numbers():
    axes, line = Figure().subplots(), Series("time", [1e4, 1e6], [0.1, 0.5])
    _draw_panel(Panel("Speed", "Documents", "ms", [line], logarithmic=True), axes)
    ticks = [*axes.get_xticklabels(which="both"), *axes.get_yticklabels(which="both")]
    labels = {tick.get_text() for tick in ticks}
    assert {"10,000", "1,000,000", "0.1"} <= labels
    assert not any("$" in label for label in labels)
