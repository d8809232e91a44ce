"""Flicker in a static scene while a small bright disc crosses its top rows."""

import subprocess

import numpy as np
from numpy.typing import NDArray

from doc_tables import ROOT
from harness import PROGRAM, Context
from opencv_peers import read_grey

FRAME_COUNT = 80
# The disc stays above row 28. From this row down, no filter's support includes it.
FIRST_SCORED_ROW = 80


def generate_frames(noise_sigma: float) -> NDArray[np.uint8]:
    scene = read_grey(ROOT / "assets" / "camera.png") * 0.4
    y, x = np.ogrid[:512, :512]
    clean_frames = [
        np.where(np.hypot(x - 16 * (index - 20), y - 20) < 8, 255, scene)
        for index in range(FRAME_COUNT)
    ]
    noise = np.random.default_rng(1).normal(0, noise_sigma, (FRAME_COUNT, 512, 512))
    return np.asarray(np.clip(clean_frames + noise, 0, 255).round(), np.uint8)


def measure_flicker(context: Context) -> None:
    rows = []
    for noise_sigma in (0.0, 1.0):
        frames = generate_frames(noise_sigma)
        for statistics in ("per-frame", "smoothed", "fixed"):
            options = ["--size", "512x512", "--pixel-format", "gray", "--statistics", statistics]
            output = subprocess.check_output([PROGRAM, "stream", *options], input=frames.tobytes())
            maps = np.frombuffer(output, np.uint8).reshape(frames.shape)[:, FIRST_SCORED_ROW:] > 0
            changes = (maps[1:] != maps[:-1]).sum(axis=(1, 2)) / maps[0].sum()
            cells = [f"{changes.max():.1%}", f"{changes.mean():.1%}"]
            rows.append([f"{noise_sigma:g}", f"`{statistics}`", *cells])
    header = ["Sensor noise, σ", "Statistics", "Maximum change", "Mean change"]
    context.publish_table("flicker", header, rows)
