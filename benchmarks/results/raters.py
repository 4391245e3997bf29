"""The analysis of the raw ratings in Lee et al., and their Figure 1."""

from benchmarks.results.study import Study
from searcher.evaluation.raters import evaluate_raters

PUBLISHED = {
    "inter_rater_correlation": "0.605",
    "rater_difference": "about 0.46",
    "rater_difference_under_1": "about 0.9",
}


def run(study: Study) -> None:
    report = evaluate_raters(study.dataset("lee"))
    rows = [
        (row["statistic"].replace("_", " "), PUBLISHED.get(row["statistic"]), row["value"])
        for row in report.rows
    ]
    study.table("raters", ["Statistic", "Published", "Ours"], rows)
    study.plot(report.plots[0])
