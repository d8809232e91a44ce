"""Detection rates on generated illusions. tests/library/illusions.rs generates and scores them."""

import os
import re
import subprocess

from doc_tables import ROOT
from harness import Context

FIGURE_COUNT = 128
# Each row's label, and a word that selects its test by name.
FIGURES = {
    "Squares on lines": "square",
    "Triangles on lines": "triangle",
    "Abutting gratings": "abut",
    "Kanizsa figures": "kanizsa",
    "Ehrenstein discs": "ehrenstein",
    "Random strokes": "stroke",
    "Unbroken gratings": "unbroken",
}
RESULT_PATTERN = re.compile(
    r"^---- illusions::(?P<test>\S+) stdout ----\n"
    r"(?P<detected>\d+) of (?P<expected>\d+) \D+(?P<false>\d+) false",
    re.MULTILINE,
)


def measure_illusions(context: Context) -> None:
    command = ["cargo", "test", "--test", "library", "illusions::", "--", "--show-output"]
    variables = {**os.environ, "GESTALT_FIGURES": str(FIGURE_COUNT)}
    output = subprocess.check_output(command, cwd=ROOT, env=variables, encoding="utf-8")
    results = list(RESULT_PATTERN.finditer(output))
    rows = []
    for label, keyword in FIGURES.items():
        matches = [result for result in results if keyword in result["test"]]
        if len(matches) != 1:
            raise SystemExit(f"expected 1 result from a test named *{keyword}*; got {len(matches)}")
        [result] = matches
        rate = f"{result['detected']} of {result['expected']}" if int(result["expected"]) else ""
        rows.append([label, rate, result["false"]])
    header = [f"{FIGURE_COUNT} figures of", "Contours detected", "False contours"]
    context.publish_table("illusions", header, rows)
