"""Extracts the contours of a data set, and scores them with `gestalt eval`."""

import tempfile
from collections.abc import Sequence
from typing import Any

from harness import PROGRAM
from samples import Dataset
from timing import run_json, run_process

PAPER_PROTOCOL = ["--protocol", "paper"]


def build_bsds_protocol(threshold_count: int) -> list[str]:
    return ["--protocol", "bsds", "--thresholds", str(threshold_count)]


def score_dataset(dataset: Dataset, options: Sequence[str], *protocols: list[str]) -> list[Any]:
    """Extracts once with `options`, and returns the JSON scores under each of `protocols`."""
    with tempfile.TemporaryDirectory() as map_directory:
        output_options = ["-o", map_directory, "--format", "soft", "--quiet"]
        run_process(PROGRAM, "extract", dataset.image_directory, *output_options, *options)
        command = [PROGRAM, "eval", map_directory, dataset.truth_directory]
        return [run_json(*command, *protocol) for protocol in protocols]
