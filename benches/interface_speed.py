"""End-to-end times: whole processes, pipes and Python calls."""

import itertools
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import gestalt_contours

import opencv_peers
import samples
from doc_tables import format_number
from harness import PROGRAM, Context
from timing import (
    ProcessCost,
    measure_library_ms,
    measure_mean_ms,
    measure_process_cost,
    run_process,
    time_process,
)

CPU_OPTIONS = ["--backend", "cpu", "--quiet"]
PEER_COMMAND = [sys.executable, opencv_peers.__file__]
BATCH_FILE_COUNT = 1000
# Shows that throughput and peak memory do not depend on the number of files.
LONG_BATCH_FILE_COUNT = 10_000
FORMAT_FILE_COUNT = 100
LARGE_IMAGE_SIDES = [5000, 10_000, 14_143]
STREAM_REPEAT_COUNT = 20


def link_jpegs(context: Context, count: int) -> Path:
    """A new directory of `count` symbolic links that cycle through BSDS500 val."""
    directory = context.allocate_path()
    directory.mkdir()
    paths = samples.locate_bsds(context.data_directory).list_images()
    for index, path in zip(range(count), itertools.cycle(paths)):
        (directory / f"{index}.jpg").symlink_to(path.resolve())
    return directory


def format_megabytes(cost: ProcessCost) -> str:
    return format_number(cost.peak_bytes / 1e6)


def measure_batches(context: Context) -> None:
    def run_gestalt(directory: Path, thread_count: int) -> ProcessCost:
        options = ["-o", context.allocate_path(), "--threads", thread_count, *CPU_OPTIONS]
        return measure_process_cost(PROGRAM, "extract", directory, *options)

    def run_peer(directory: Path, process_count: int) -> ProcessCost:
        output_directory = context.allocate_path()
        return measure_process_cost(*PEER_COMMAND, directory, output_directory, process_count)

    core_count = context.environment.core_count
    directory = link_jpegs(context, BATCH_FILE_COUNT)
    rows: list[list[object]] = []
    for cores in sorted({1, core_count}):
        trials = {run: partial(run, directory, cores) for run in (run_gestalt, run_peer)}
        cost, peer_cost = context.sampler.measure_minimum(trials, round_count=3).values()
        rates = [format_number(BATCH_FILE_COUNT / each.seconds) for each in (cost, peer_cost)]
        speedup = f"{format_number(peer_cost.seconds / cost.seconds)}×"
        rows.append([f"{BATCH_FILE_COUNT:,}", cores, *rates, speedup, format_megabytes(cost)])

    cost = run_gestalt(link_jpegs(context, LONG_BATCH_FILE_COUNT), core_count)
    rate = format_number(LONG_BATCH_FILE_COUNT / cost.seconds)
    rows.append([f"{LONG_BATCH_FILE_COUNT:,}", core_count, rate, "", "", format_megabytes(cost)])
    header = ["Files", "Cores", "gestalt, images/s", "OpenCV, images/s", "Relative speed"]
    header.append("gestalt's peak, MB")
    context.publish_table("batch", header, rows, versions=opencv_peers.VERSIONS)


def measure_formats(context: Context) -> None:
    directory = link_jpegs(context, FORMAT_FILE_COUNT)
    formats = ["png", "soft", "svg", "json", "overlay"]
    commands = ["extract", "extract --method fused", "lines", "subjective"]

    def time_command(command: str, name: str) -> float:
        options = ["-o", context.allocate_path(), "--format", name, "--threads", 1, *CPU_OPTIONS]
        return time_process(PROGRAM, *command.split(), directory, *options)

    trials = {
        (command, name): partial(time_command, command, name)
        for command, name in itertools.product(commands, formats)
        if name != "soft" or command.startswith("extract")
    }
    seconds = context.sampler.measure_minimum(trials, round_count=3)
    rates = {case: format_number(FORMAT_FILE_COUNT / each) for case, each in seconds.items()}
    rows = [
        [f"`{command}`", *(rates.get((command, name), "") for name in formats)]
        for command in commands
    ]
    header = [f"Images/s, over {FORMAT_FILE_COUNT} files", *(f"`{name}`" for name in formats)]
    context.publish_table("formats", header, rows, cores_used=1)


def measure_single_runs(context: Context) -> None:
    image = samples.locate_rug(context.data_directory).load_images()[0]
    png_directory = samples.save_images(context.allocate_path(), [image], "png")
    png_output = context.allocate_path().with_suffix(".png")
    extract_command = [PROGRAM, "extract", png_directory / "0.png", "-o", png_output, "--quiet"]
    peer_command = [*PEER_COMMAND, png_directory, context.allocate_path(), 1]

    wall = samples.save_images(context.allocate_path(), [samples.generate_brick_wall()]) / "0.pnm"
    wall_output = wall.with_suffix(".json")
    subjective_command = [PROGRAM, "subjective", wall, "-o", wall_output, "--quiet"]
    run_process(*subjective_command)
    segment_count = len(json.loads(wall_output.read_text())["segments"])

    bsds = samples.locate_bsds(context.data_directory)
    map_directory = context.allocate_path()
    soft_options = ["--method", "fused", "--format", "soft", "--quiet"]
    run_process(PROGRAM, "extract", bsds.image_directory, "-o", map_directory, *soft_options)
    eval_command = [PROGRAM, "eval", map_directory, bsds.truth_directory]
    map_count = len(bsds.list_images())

    commands = {
        "`extract`, one 512×512 PNG": extract_command,
        "OpenCV's script, the same PNG": peer_command,
        f"`subjective`, a 12 MP brick wall with {segment_count:,} segments": subjective_command,
        f"`eval`, {map_count} maps": eval_command,
    }
    trials = {label: partial(measure_process_cost, *each) for label, each in commands.items()}
    costs = context.sampler.measure_minimum(trials, round_count=5)
    # Measured once: it runs for many seconds, which averages out short disturbances.
    bsds_label = f"`eval --protocol bsds`, {map_count} maps at 99 thresholds"
    costs[bsds_label] = measure_process_cost(*eval_command, "--protocol", "bsds")
    rows = [
        [label, format_number(cost.seconds), format_megabytes(cost)]
        for label, cost in costs.items()
    ]
    header = ["Whole process", "Time, s", "Peak, MB"]
    context.publish_table("single", header, rows, versions=opencv_peers.VERSIONS)


def measure_large_images(context: Context) -> None:
    tiles = samples.locate_rug(context.data_directory).load_images()
    path = context.temp_directory / "large.pgm"
    rows = []
    for side in LARGE_IMAGE_SIDES:
        cv2.imwrite(str(path), samples.build_mosaic(tiles, side, side))
        row = [f"{side**2 / 1e6:.0f}"]
        for scale_options in ([], ["--scale", "1"]):
            options = ["-o", path.with_suffix(".png"), *CPU_OPTIONS, *scale_options]
            cost = measure_process_cost(PROGRAM, "extract", path, *options)
            # The decoded image takes one byte per pixel.
            row += [format_number(cost.seconds), format_number(cost.peak_bytes / side**2 - 1)]
        rows.append(row)
    header = ["Megapixels", "Time, s", "Bytes per pixel", "At `--scale 1`, s", "Bytes per pixel"]
    context.publish_table("large", header, rows)


def measure_stream(context: Context) -> None:
    colour_frames = samples.load_photographs(1920, 1080)
    grey_frames = [samples.to_grey(frame) for frame in colour_frames]
    path = context.temp_directory / "frames"
    core_count = context.environment.core_count

    def measure_frame_ms(pixel_format: str, thread_count: int) -> float:
        options = f"--size 1920x1080 --pixel-format {pixel_format} --threads {thread_count}"
        pipeline = f'cat "$1" | "$0" stream {options} --backend cpu | cat'
        seconds = time_process("bash", "-o", "pipefail", "-c", pipeline, PROGRAM, path)
        return seconds * 1e3 / (STREAM_REPEAT_COUNT * len(grey_frames))

    rows = []
    for pixel_format, frames in [("gray", grey_frames), ("bgr24", colour_frames)]:
        path.write_bytes(b"".join(frame.tobytes() for frame in frames) * STREAM_REPEAT_COUNT)
        trials = {
            "serial": partial(measure_frame_ms, pixel_format, 1),
            "parallel": partial(measure_frame_ms, pixel_format, core_count),
            "peer": partial(measure_mean_ms, opencv_peers.detect_edpf, grey_frames),
        }
        ms = context.sampler.measure_minimum(trials, round_count=3)
        rows.append([f"`{pixel_format}`", *(format_number(1e3 / each) for each in ms.values())])
    header = ["Frames/s", "One thread", f"{core_count} threads", "EDPF, one thread, no pipes"]
    context.publish_table("stream", header, rows, versions=opencv_peers.VERSIONS)


def measure_python(context: Context) -> None:
    rug = samples.locate_rug(context.data_directory)
    images = rug.load_images()
    calls: list[tuple[str, Callable[..., object], Callable[..., object]]] = [
        ("extract", gestalt_contours.extract, opencv_peers.detect_edpf),
        ("lines", gestalt_contours.lines, opencv_peers.detect_lsd),
        ("subjective", gestalt_contours.subjective, opencv_peers.detect_lsd),
    ]
    rows = []
    for task, call, peer in calls:
        options = ["--task", task, "--threads", 1]
        trials = {
            "rust": partial(measure_library_ms, PROGRAM, rug.image_directory, *options),
            "python": partial(measure_mean_ms, partial(call, parallel=False), images),
            "peer": partial(measure_mean_ms, peer, images),
        }
        ms = context.sampler.measure_minimum(trials, round_count=5)
        times = [format_number(ms["rust"]), format_number(ms["python"])]
        overhead = f"{round(100 * (ms['python'] / ms['rust'] - 1))}%"
        speedup = f"{format_number(ms['peer'] / ms['python'])}×"
        rows.append([f"`{task}`", *times, overhead, speedup])
    header = ["Call", "Rust, ms", "Python, ms", "Overhead", "Speed relative to the peer"]
    context.publish_table("python", header, rows, cores_used=1, versions=opencv_peers.VERSIONS)
