"""Repeats the experiments of Wang et al., and ablates each of the fused method's cue groups.

python benches/paper.py DATA [--write] [--save FILE] [--only PART...]
"""

from typing import Any

import cv2
import numpy as np
from cv2.typing import MatLike

from harness import PROGRAM, Context, run_parts
from opencv_peers import read_grey
from samples import Dataset, locate_bsds, locate_rug
from scoring import PAPER_PROTOCOL, build_bsds_protocol, score_dataset
from timing import run_process

PAPER_OPTIONS = ["--channels", "luma", "--normalization", "maximum"]
RULES = {"Canny": ["--method", "canny"], "Pixel rule": ["--grouping", "pixel"], "Chains": []}
CUE_GROUPS = ["lightness", "colour", "texture", "flow", "surround", "shading"]
CUE_GROUPS += ["gradient", "continuity", "mask"]
# The paper's noise: a variance of 0.01 on a range of 1, or impulses at 10% of the pixels.
GAUSSIAN_NOISE_SIGMA = 25.5
IMPULSE_FRACTION = 0.1


def format_scores(scores: Any) -> str:
    return " / ".join(f"{scores[key]:.2f}" for key in ("mq", "eq", "fom"))


def score_rules(dataset: Dataset, *options: str) -> list[str]:
    """One table cell for each of `RULES`."""
    return [
        format_scores(score_dataset(dataset, [*PAPER_OPTIONS, *rule, *options], PAPER_PROTOCOL)[0])
        for rule in RULES.values()
    ]


def measure_tables(context: Context) -> None:
    rug = locate_rug(context.data_directory)
    bsds = locate_bsds(context.data_directory)
    rows = [
        ["Table 1: RuG", "0.55 / 0.62 / 0.54", "0.66 / 0.75 / 0.64", *score_rules(rug)],
        ["Table 3: BSDS500", "0.57 / 0.44 / 0.38", "0.76 / 0.69 / 0.61", *score_rules(bsds)],
    ]
    context.publish_table("tables", ["", "Paper's Canny", "Paper's method", *RULES], rows)

    rows = []
    for high, published in [
        ("0.1", ["0.62 / 0.59 / 0.53", "49%", "26,160"]),
        ("0.2", ["0.66 / 0.75 / 0.64", "39%", "13,386"]),
        ("0.3", ["0.61 / 0.83 / 0.58", "23%", "7,116"]),
    ]:
        options = ["--grouping", "pixel", "--prefilter", "median", "--high", high]
        [scores] = score_dataset(rug, [*PAPER_OPTIONS, *options], PAPER_PROTOCOL)
        counts = [f"{scores['screening_rate']:.0%}", f"{scores['candidates_per_image']:,.0f}"]
        rows.append([high, *published, format_scores(scores), *counts])
    header = ["Ht", "Paper", "Screened", "Candidates", "Pixel rule", "Screened", "Candidates"]
    context.publish_table("table 2", header, rows)


def measure_sweeps(context: Context) -> None:
    settings = [f"--confidence {value}" for value in (0.1, 0.3, 0.5, 0.7, 0.9)]
    settings += [f"--high {value}" for value in (0.01, 0.1, 0.3, 0.4, 0.5)]
    settings += [f"--prefilter {name}" for name in ("adaptive", "median", "none")]
    settings += [f"--gradient {name}" for name in ("sobel", "prewitt", "roberts")]
    settings += [f"--candidates {name}" for name in ("gabor", "canny-gabor")]
    settings += ["--mask-shape ellipse", "--close-gaps"]
    rug = locate_rug(context.data_directory)
    rows = [[f"`{setting}`", *score_rules(rug, *setting.split())] for setting in settings]
    context.publish_table("sweeps", ["Setting", *RULES], rows)


def add_noise(image: MatLike, kind: str, random: np.random.Generator) -> MatLike:
    """Draws both kinds of noise for every image, which fixes the generator's sequence."""
    uniform = random.random(image.shape)
    gaussian = random.normal(0, GAUSSIAN_NOISE_SIGMA, image.shape)
    if kind == "Gaussian":
        return np.asarray(np.clip(image + gaussian, 0, 255).round(), np.uint8)
    impulses = 255 * (uniform < IMPULSE_FRACTION / 2)
    return np.asarray(np.where(uniform < IMPULSE_FRACTION, impulses, image), np.uint8)


def measure_noise(context: Context) -> None:
    rug = locate_rug(context.data_directory)
    random = np.random.default_rng(1)
    rows = []
    for kind, published in [
        ("Gaussian", {"gaussian": "0.78 / 0.92 / 0.92", "median": "0.73 / 0.91 / 0.83"}),
        ("Impulse", {"gaussian": "0.64 / 0.56 / 0.56", "median": "0.74 / 0.90 / 0.85"}),
    ]:
        noisy_rug = Dataset(context.allocate_path(), rug.truth_directory)
        noisy_rug.image_directory.mkdir()
        for path in rug.list_images():
            noisy_image = add_noise(read_grey(path), kind, random)
            cv2.imwrite(str(noisy_rug.image_directory / path.name), noisy_image)
        for prefilter, published_scores in published.items():
            cells = score_rules(noisy_rug, "--prefilter", prefilter)
            rows.append([kind, prefilter, published_scores, *cells])
    context.publish_table("noise", ["Noise", "Prefilter", "Paper, on one image", *RULES], rows)


def measure_ablation(context: Context) -> None:
    train = locate_bsds(context.data_directory, "train")
    val = locate_bsds(context.data_directory, "val")
    rows = []
    for group in [None, *CUE_GROUPS]:
        weights_path = context.temp_directory / f"{group}.txt"
        fit_options = ["-o", weights_path, "--steps", 10_000]
        if group:
            fit_options += ["--without", group]
        run_process(PROGRAM, "fit", train.image_directory, train.truth_directory, *fit_options)
        options = ["--method", "fused", "--weights", str(weights_path)]
        [scores] = score_dataset(val, options, build_bsds_protocol(39))
        rows.append([group or "None", f"{scores['ods']:.3f}", f"{scores['ois']:.3f}"])
    context.publish_table("ablation", ["Excluded group", "Val ODS", "OIS"], rows)


if __name__ == "__main__":
    run_parts(measure_tables, measure_sweeps, measure_noise, measure_ablation)
