"""The fraction of gestalt's segment length that lies near OpenCV's LSD, and the reverse."""

import json
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import opencv_peers
import samples
from harness import PROGRAM, Context

# Indexed by segment, then endpoint, then axis.
Segments = NDArray[np.float64]
TOLERANCE_PIXELS = 2.0


def measure_lengths(segments: Segments) -> NDArray[np.float64]:
    return np.asarray(np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1))


def measure_covered_length(segments: Segments, references: Segments) -> float:
    """The length of `segments` within the tolerance of `references`, sampled once per pixel."""
    reference_starts = references[:, 0]
    reference_vectors = references[:, 1] - reference_starts
    covered_length = 0.0
    for (start, end), length in zip(segments, measure_lengths(segments), strict=True):
        sample_count = int(length) + 1
        points = start + np.outer((np.arange(sample_count) + 0.5) / sample_count, end - start)
        offsets = points[:, None] - reference_starts
        projections = (offsets * reference_vectors).sum(2) / (reference_vectors**2).sum(1)
        nearest = np.clip(projections, 0, 1)[..., None] * reference_vectors
        distances = np.linalg.norm(offsets - nearest, axis=2).min(1)
        covered_length += float(length * (distances <= TOLERANCE_PIXELS).mean())
    return covered_length


def format_coverage(segments_by_image: list[Segments], references_by_image: list[Segments]) -> str:
    covered_length = sum(map(measure_covered_length, segments_by_image, references_by_image))
    total_length = sum(measure_lengths(segments).sum() for segments in segments_by_image)
    return f"{covered_length / total_length:.1%}"


def detect_with_gestalt(path: Path) -> Segments:
    document = json.loads(subprocess.check_output([PROGRAM, "lines", path, "-o", "-", "--quiet"]))
    return np.array([segment["points"] for segment in document["segments"]])


def detect_with_opencv(path: Path) -> Segments:
    return np.array(opencv_peers.detect_lsd(opencv_peers.read_grey(path)), float).reshape(-1, 2, 2)


def measure_lsd_agreement(context: Context) -> None:
    rows = []
    for name, dataset in [
        ("RuG", samples.locate_rug(context.data_directory)),
        ("BSDS500 val", samples.locate_bsds(context.data_directory)),
    ]:
        gestalt = [detect_with_gestalt(path) for path in dataset.list_images()]
        opencv = [detect_with_opencv(path) for path in dataset.list_images()]
        rows.append([name, format_coverage(opencv, gestalt), format_coverage(gestalt, opencv)])
    header = ["Images", "OpenCV's length near gestalt's", "gestalt's length near OpenCV's"]
    context.publish_table("agreement", header, rows, versions=opencv_peers.VERSIONS)
