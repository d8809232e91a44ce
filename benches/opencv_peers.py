"""OpenCV's detectors, on one thread.

As a script, it is the peer of `gestalt extract` on a directory:

    python benches/opencv_peers.py INPUT_DIRECTORY OUTPUT_DIRECTORY PROCESS_COUNT
"""

from __future__ import annotations

import multiprocessing
import sys
from functools import cache
from pathlib import Path

import cv2
from cv2.typing import MatLike

VERSIONS = f"OpenCV {cv2.__version__}, Python {sys.version.split()[0]}."
# The blur equals gestalt's default --sigma. The thresholds are in the ratio of --low to --high.
CANNY_SIGMA = 2**0.5
CANNY_LOW_THRESHOLD = 40
CANNY_HIGH_THRESHOLD = 100

cv2.setNumThreads(1)


def read_grey(path: Path) -> MatLike:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if image is None:
        raise SystemExit(f"cannot read {path}")
    return image


def detect_canny(image: MatLike) -> MatLike:
    blurred = cv2.GaussianBlur(image, (0, 0), CANNY_SIGMA)
    return cv2.Canny(blurred, CANNY_LOW_THRESHOLD, CANNY_HIGH_THRESHOLD, L2gradient=True)


@cache
def get_edpf_detector() -> cv2.ximgproc.EdgeDrawing:
    detector = cv2.ximgproc.createEdgeDrawing()
    parameters = cv2.ximgproc.EdgeDrawing.Params()
    parameters.PFmode = True
    detector.setParams(parameters)
    return detector


def detect_edpf(image: MatLike) -> MatLike:
    get_edpf_detector().detectEdges(image)
    return get_edpf_detector().getEdgeImage()


@cache
def get_lsd_detector() -> cv2.LineSegmentDetector:
    return cv2.createLineSegmentDetector(cv2.LSD_REFINE_ADV)


def detect_lsd(image: MatLike) -> MatLike:
    return get_lsd_detector().detect(image)[0]


def convert_file(input_path: Path, output_path: Path) -> None:
    cv2.imwrite(str(output_path), detect_edpf(read_grey(input_path)))


def main() -> None:
    input_directory = Path(sys.argv[1])
    output_directory = Path(sys.argv[2])
    process_count = int(sys.argv[3])
    output_directory.mkdir(exist_ok=True)
    paths = [(path, output_directory / f"{path.stem}.png") for path in input_directory.iterdir()]
    with multiprocessing.Pool(process_count) as pool:
        pool.starmap(convert_file, paths, chunksize=8)


if __name__ == "__main__":
    main()
