"""Screens with ASReview's default model. This runs in ASReview's own environment.

It reads a JSON object from standard input: `titles`, `abstracts`, `labels`, `batch`, and `starts`,
which has the first records of each run. With `rounds`, a run stops after so many batches. It prints
each run's order of reading, and the CPU seconds of its first and of its last round.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle
from asreview.models.models import get_ai_config


def screen(job: dict, read: list[int]) -> dict:
    labels, seconds, started = np.array(job["labels"]), [], time.process_time()
    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    features = cycle.transform(pd.DataFrame({"title": job["titles"], "abstract": job["abstracts"]}))
    while len(read) < len(labels) and len(seconds) != job.get("rounds"):
        cycle.fit(features[read], labels[read])
        unread = np.setdiff1d(np.arange(len(labels)), read)
        read = read + unread[cycle.rank(features[unread])[: job["batch"]]].tolist()
        seconds.append(time.process_time() - started)
        started = time.process_time()
    return {"order": read, "first": seconds[0], "last": seconds[-1]}


if __name__ == "__main__":
    job = json.load(sys.stdin)
    json.dump([screen(job, start) for start in job["starts"]], sys.stdout)
