"""python -m benchmarks.headlines: the README's table, from the tables in docs/internals/."""

from benchmarks.pages import CHECKOUT, DOCS, read_table, write_table

RESULTS, PERFORMANCE = DOCS / "results.md", DOCS / "performance.md"


def main() -> None:
    modern = {row["nDCG@10"]: row["Mean"] for row in read_table(RESULTS, "modern")}
    people = read_table(RESULTS, "learned-people")[0]["By document"].split()[0]
    cosine = next(r["Ours"] for r in read_table(RESULTS, "rivals") if r["Measure"] == "`cosine`")
    old = [row for row in read_table(RESULTS, "learned-retrieval") if row[""] == "Default"]
    triage = read_table(DOCS / "learner.md", "triage")[-1]
    screening = read_table(RESULTS, "screening")[-1]
    times = {
        row["Engine"]: f"{float(row['Median ms']):.1f} ms"
        for row in read_table(PERFORMANCE, "peers")
        if row["Documents"] == "20,000"
    }
    rows = [
        (
            "nDCG@10 on seven modern sets",
            modern["searcher"],
            _named(modern, "MiniLM", "tf-idf", "BM25", "WordLlama"),
        ),
        (
            "nDCG@10 on Cranfield / CSFCube",
            " / ".join(row["Reranked"] for row in old),
            "BM25 " + " / ".join(row["Candidates"] for row in old),
        ),
        ("Agreement with people on Lee's documents (r)", people, f"Word cosine {cosine}"),
        (
            "Accuracy of triage on five sets",
            triage["`learned`"],
            f"LinearSVC {triage['LinearSVC']}",
        ),
        (
            "Share of eight reviews read to find 95% of the includes",
            screening["Read"],
            f"ASReview {screening['Read by ASReview']}",
        ),
        (
            "A warm query over 20,000 documents",
            times["searcher"],
            _named(times, "BM25 + MiniLM", "MiniLM", "bm25s", "tantivy"),
        ),
    ]
    write_table(CHECKOUT / "README.md", "headlines", ["", "searcher", "For comparison"], rows)


def _named(figures: dict[str, str], *names: str) -> str:
    return ", ".join(f"{name} {figures[name]}" for name in names if name in figures)


if __name__ == "__main__":
    main()
