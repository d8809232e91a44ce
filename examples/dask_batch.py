"""Counts the contour pixels of every image in a directory, on a Dask cluster.

python examples/dask_batch.py DIRECTORY
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from distributed import Client, LocalCluster
from gestalt_contours import Extractor


def count_contour_pixels(path: Path, extractor: Extractor) -> int:
    image = cv2.imread(str(path))
    if image is None:
        raise ValueError(f"cannot read {path}")
    return int(np.count_nonzero(extractor.extract(image)))


if __name__ == "__main__":
    paths = sorted(path for path in Path(sys.argv[1]).iterdir() if cv2.haveImageReader(str(path)))
    # Dask runs one task per core, so each extraction is single-threaded.
    extractor = Extractor("fused", bgr=True, parallel=False)
    with LocalCluster(dashboard_address=None) as cluster, Client(cluster) as client:
        counts = client.gather(client.map(count_contour_pixels, paths, extractor=extractor))
    for path, count in zip(paths, counts, strict=True):
        print(count, path.name)
