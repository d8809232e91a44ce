"""Scores each method on RuG and BSDS500, then line segments, illusions and flicker.

python benches/quality.py DATA [--write] [--save FILE] [--only PART...]
"""

import sys

import samples
from flicker import measure_flicker
from harness import Context, run_parts
from illusions import measure_illusions
from lsd_agreement import measure_lsd_agreement
from scoring import PAPER_PROTOCOL, build_bsds_protocol, score_dataset

METHODS = {
    "`canny`": ["--method", "canny"],
    "`em`, `--grouping pixel`": ["--grouping", "pixel"],
    "`em`": [],
    "`em`, `--close-gaps`": ["--close-gaps"],
    "`fused`": ["--method", "fused"],
}
README_METHODS = ["`canny`", "`em`", "`fused`"]
TEST_SPLIT_METHODS = ["`em`", "`fused`"]


def measure_methods(context: Context) -> None:
    rug = samples.locate_rug(context.data_directory)
    bsds = samples.locate_bsds(context.data_directory)
    rows = []
    readme_rows = []
    for name, options in METHODS.items():
        [paper] = score_dataset(rug, options, PAPER_PROTOCOL)
        # A single threshold falls at grey 128, which gives the binary map.
        binary, soft = score_dataset(bsds, options, build_bsds_protocol(1), build_bsds_protocol(99))
        scores = [paper["mq"], paper["eq"], paper["fom"], binary["ods"]]
        scores += [soft["ods"], soft["ois"], soft["ap"]]
        component_size = f"{paper['pixels_per_component']:.0f}"
        rows.append([name, *(f"{score:.4f}" for score in scores), component_size])
        if name in README_METHODS:
            readme_rows.append([name, f"{paper['mq']:.3f}", f"{soft['ods']:.3f}"])
    header = ["Method", "RuG MQ", "EQ", "FoM", "Val F", "ODS", "OIS", "AP", "RuG px per component"]
    context.publish_table("quality", header, rows)
    context.publish_table("quality summary", ["Method", "RuG MQ", "BSDS500 val ODS"], readme_rows)


def measure_test_split(context: Context) -> None:
    bsds = samples.locate_bsds(context.data_directory, "test")
    if not bsds.image_directory.is_dir():
        print(f"skipped test_split: {bsds.image_directory} does not exist", file=sys.stderr)
        return
    rows = []
    for name in TEST_SPLIT_METHODS:
        [scores] = score_dataset(bsds, METHODS[name], build_bsds_protocol(49))
        rows.append([name, *(f"{scores[key]:.3f}" for key in ("ods", "ois", "ap"))])
    context.publish_table("test split", ["Method", "Test ODS", "OIS", "AP"], rows)


if __name__ == "__main__":
    run_parts(
        measure_methods,
        measure_test_split,
        measure_lsd_agreement,
        measure_illusions,
        measure_flicker,
    )
