"""The library's time from decoded pixels to the result, and each peer's."""

import os
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import kornia_rs
import numpy as np
from cv2.typing import MatLike

import opencv_peers
import samples
from doc_tables import format_number, format_speedup
from harness import PROGRAM, Context
from timing import measure_library_ms, measure_mean_ms


def detect_kornia_canny(image: MatLike) -> object:
    """With the same blur and thresholds as OpenCV's."""
    sigma = opencv_peers.CANNY_SIGMA
    blurred = kornia_rs.imgproc.gaussian_blur(image[..., None], (9, 9), (sigma, sigma))
    return kornia_rs.imgproc.canny(
        blurred, opencv_peers.CANNY_LOW_THRESHOLD, opencv_peers.CANNY_HIGH_THRESHOLD, True
    )


# kornia's first call sizes its thread pool. Child processes must not inherit the variable.
os.environ["RAYON_NUM_THREADS"] = "1"
detect_kornia_canny(np.zeros((512, 512), np.uint8))
del os.environ["RAYON_NUM_THREADS"]


class Detector(NamedTuple):
    name: str
    flag: str
    # The fastest of these is the baseline.
    peers: list[str]


PEERS: dict[str, Callable[[MatLike], object]] = {
    "EDPF": opencv_peers.detect_edpf,
    "OpenCV Canny": opencv_peers.detect_canny,
    "kornia Canny": detect_kornia_canny,
    "LSD": opencv_peers.detect_lsd,
}
DETECTORS = [
    Detector("em", "--method", ["EDPF"]),
    Detector("canny", "--method", ["OpenCV Canny", "kornia Canny"]),
    Detector("fused", "--method", ["EDPF"]),
    Detector("lines", "--task", ["LSD"]),
    Detector("subjective", "--task", ["LSD"]),
]
README_IMAGE_SET = "RuG, 512×512"
# Appended to a detector's name, for its trial at the default --scale.
DEFAULT_SCALE = ", default scale"


def load_image_sets(data_directory: Path) -> dict[str, list[MatLike]]:
    rug = samples.locate_rug(data_directory).load_images()
    bsds = samples.locate_bsds(data_directory).load_images()
    return {
        "Thumbnails, 64×64": [samples.resize_image(image, 64, 64) for image in bsds],
        "BSDS500 val, 481×321": bsds,
        README_IMAGE_SET: rug,
        "RuG mosaic, 4K": [samples.build_mosaic(rug, 3840, 2160)],
        "Photographs, 1080p": samples.load_photographs(1920, 1080),
        "Photographs, 4K": samples.load_photographs(3840, 2160),
        "Photographs, 24 MP": samples.load_photographs(6000, 4000, count=2),
    }


def time_image_set(context: Context, images: list[MatLike]) -> dict[str, float]:
    """Milliseconds per image on one thread, by the name of the peer or detector."""
    greys = [samples.to_grey(image) for image in images]
    grey_directory = samples.save_images(context.allocate_path(), greys)
    colour_directory = samples.save_images(context.allocate_path(), images)
    trials = {name: partial(measure_mean_ms, peer, greys) for name, peer in PEERS.items()}
    for name, flag, _ in DETECTORS:
        directory = colour_directory if name == "fused" else grey_directory
        trial = partial(measure_library_ms, PROGRAM, directory, flag, name, "--threads", 1)
        has_scale = flag == "--method"
        trials[name] = partial(trial, "--scale", 1) if has_scale else trial
        # The default scale is 1 up to 1080p.
        if has_scale and min(greys[0].shape) > 1080:
            trials[name + DEFAULT_SCALE] = trial
    return context.sampler.measure_minimum(trials, round_count=3)


def measure_detectors(context: Context) -> None:
    ms_by_set = {
        label: time_image_set(context, images)
        for label, images in load_image_sets(context.data_directory).items()
    }
    detector_rows = []
    peer_rows = []
    readme_rows = []
    for label, ms in ms_by_set.items():
        peer_rows.append([label, *(format_number(ms[peer]) for peer in PEERS)])
        baselines = {name: min(peers, key=ms.__getitem__) for name, _, peers in DETECTORS}
        for suffix in ("", DEFAULT_SCALE):
            cells = [
                format_speedup(ms[name + suffix], ms[peer]) if name + suffix in ms else ""
                for name, peer in baselines.items()
            ]
            if any(cells):
                detector_rows.append([label + suffix, *cells])
        if label == README_IMAGE_SET:
            readme_rows = [
                [
                    f"`{name}`",
                    format_number(ms[name]),
                    f"{format_number(ms[peer] / ms[name])}× {peer}",
                ]
                for name, peer in baselines.items()
            ]

    versions = f"kornia-rs {version('kornia-rs')}, {opencv_peers.VERSIONS}"
    publish = partial(context.publish_table, cores_used=1, versions=versions)
    publish("peers", ["Images", *PEERS], peer_rows)
    publish("speed summary", ["Detector", "512×512, ms", "Relative speed"], readme_rows)
    header = ["Images", *(f"`{detector.name}`" for detector in DETECTORS)]
    publish(f"library with {context.environment.instruction_set}", header, detector_rows)


def measure_variations(context: Context) -> None:
    settings = [f"--prefilter {name}" for name in ("gaussian", "none", "median", "adaptive")]
    settings += ["--gradient sobel", "--candidates canny-gabor", "--mask-shape ellipse"]
    settings += ["--grouping pixel", "--close-gaps"]
    rug = samples.locate_rug(context.data_directory)
    trial = partial(measure_library_ms, PROGRAM, rug.image_directory, "--threads", 1)
    trials = {setting: partial(trial, *setting.split()) for setting in settings}
    trials["EDPF"] = partial(measure_mean_ms, opencv_peers.detect_edpf, rug.load_images())
    ms = context.sampler.measure_minimum(trials, round_count=5)
    rows = [[f"`{setting}`", format_speedup(ms[setting], ms["EDPF"])] for setting in settings]
    header = ["`em` on RuG with", "ms (speed relative to EDPF)"]
    context.publish_table("variations", header, rows, cores_used=1, versions=opencv_peers.VERSIONS)


def measure_threads(context: Context) -> None:
    photographs = samples.load_photographs(3840, 2160)
    rug = samples.locate_rug(context.data_directory).load_images()
    rows = []
    for label, method, images in [
        ("Photographs", "em", [samples.to_grey(image) for image in photographs]),
        ("Photographs", "fused", photographs),
        ("RuG mosaic", "em", [samples.build_mosaic(rug, 3840, 2160)]),
    ]:
        directory = samples.save_images(context.allocate_path(), images)
        trial = partial(measure_library_ms, PROGRAM, directory, "--method", method, "--scale", 1)
        trials = {count: partial(trial, "--threads", count) for count in (1, 2)}
        ms = context.sampler.measure_minimum(trials, round_count=3)
        rows.append([label, f"`{method}`", format_number(ms[1]), format_speedup(ms[2], ms[1])])
    header = ["4K images", "Method", "One thread, ms", "Two threads, ms"]
    context.publish_table("threads", header, rows, cores_used=2)
