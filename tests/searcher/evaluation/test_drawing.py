import pytest
from matplotlib.figure import Figure

from searcher import SearcherError
from searcher.evaluation.drawing import FORMATS, _draw_panel, draw_recall
from searcher.evaluation.reports import Panel, Series


def test_logarithmic_axes_are_labelled_with_plain_numbers():
    axes, line = Figure().subplots(), Series("time", [1e4, 1e6], [0.1, 0.5])
    _draw_panel(Panel("Speed", "Documents", "ms", [line], logarithmic=True), axes)
    ticks = [*axes.get_xticklabels(which="both"), *axes.get_yticklabels(which="both")]
    labels = {tick.get_text() for tick in ticks}
    assert {"10,000", "1,000,000", "0.1"} <= labels
    assert not any("$" in label for label in labels)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.slow
def test_a_picture_replaces_only_one_of_ours(tmp_path, format):
    for _ in range(2):
        draw_recall([1], 2, 3, tmp_path / f"ours.{format}")
    Figure().savefig(mine := tmp_path / f"mine.{format}")
    with pytest.raises(SearcherError, match="not a picture that searcher drew"):
        draw_recall([1], 2, 3, mine)
