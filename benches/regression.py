"""Compares the CPU speed of two builds of gestalt, timed alternately in one run.

python benches/regression.py OLD_PROGRAM NEW_PROGRAM DATA [--rounds N]
"""

import argparse
import itertools
import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cv2.typing import MatLike

import samples
from doc_tables import format_number, format_table
from environment import read_cpu_model
from timing import Sampler, measure_library_ms


class Detector(NamedTuple):
    label: str
    options: str
    # Fast detectors run more passes, so that no measurement lasts only a few milliseconds.
    pass_count: int


DETECTORS = [
    Detector("`em`", "--method em --threads 1", pass_count=3),
    Detector("`canny`", "--method canny --threads 1", pass_count=5),
    Detector("`fused`", "--method fused --threads 1", pass_count=1),
    Detector("`lines`", "--task lines --threads 1", pass_count=1),
    Detector("`subjective`", "--task subjective --threads 1", pass_count=1),
    Detector("`em`, all threads", "--method em", pass_count=3),
]


def load_image_sets(data_directory: Path) -> dict[str, list[MatLike]]:
    rug = samples.locate_rug(data_directory).load_images()
    bsds = samples.locate_bsds(data_directory).load_images()
    return {
        "Colour, 64×64": [samples.resize_image(image, 64, 64) for image in bsds],
        "Grey, 512×512": rug[:8],
        "Colour, 481×321": bsds[:8],
        "Grey, 1080p": [samples.build_mosaic(rug, 1920, 1080)],
        "Colour, 4K": samples.load_photographs(3840, 2160, count=1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares the CPU speed of two builds.")
    parser.add_argument("old_program", type=Path)
    parser.add_argument("new_program", type=Path)
    parser.add_argument("data", type=Path, help="the directory that docs/benchmarks.md describes")
    parser.add_argument("--rounds", type=int, default=4, help="the best is reported (default: 4)")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error(f"--rounds must be at least 1; got {arguments.rounds}")
    programs = {"old": arguments.old_program.resolve(), "new": arguments.new_program.resolve()}

    sampler = Sampler()
    with tempfile.TemporaryDirectory() as temp_directory:
        directories = {
            label: samples.save_images(Path(temp_directory, str(index)), images)
            for index, (label, images) in enumerate(load_image_sets(arguments.data).items())
        }
        cases = list(itertools.product(DETECTORS, directories))
        trials = {
            (detector, images, build): partial(
                measure_library_ms,
                program,
                directories[images],
                *detector.options.split(),
                pass_count=detector.pass_count,
            )
            for detector, images in cases
            for build, program in programs.items()
        }
        ms = sampler.measure_minimum(trials, arguments.rounds)

    rows = []
    ratios = []
    for detector, images in cases:
        old_ms = ms[detector, images, "old"]
        new_ms = ms[detector, images, "new"]
        ratios.append(new_ms / old_ms)
        times = [format_number(old_ms), format_number(new_ms)]
        rows.append([detector.label, images, *times, f"{ratios[-1]:.2f}"])
    print(format_table(["Detector", "Images", "Old, ms", "New, ms", "New / old"], rows))
    print(f"{read_cpu_model()}. Best of {arguments.rounds} rounds. {sampler.describe_spread()}")
    mean_ratio = statistics.geometric_mean(ratios)
    print(f"New / old: geometric mean {mean_ratio:.3f}, maximum {max(ratios):.2f}.")
    print("A ratio above 1 means that the new program is slower.")


if __name__ == "__main__":
    main()
