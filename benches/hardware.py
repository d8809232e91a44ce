"""Runs every check that needs a hardware GPU, from a prebuilt program.

    python benches/samples.py DIRECTORY
    python benches/hardware.py PROGRAM DIRECTORY [--commit HASH] [--write] [--save FILE]

The second command needs only Python's standard library. It also times OpenCV, if it is installed.
"""

import argparse
import importlib.util
import itertools
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from doc_tables import ROOT, format_number, format_speedup
from environment import Environment, read_commit, read_environment
from harness import Publisher
from timing import Sampler, measure_mean_ms, run_json, time_process

PIXEL_COUNTS = {"1080p": 1920 * 1080, "4K": 3840 * 2160}
SCALE_OPTIONS = {"1": ["--scale", "1"], "Default": []}
# Several seconds of work, so that the long batch's time is not dominated by start-up.
LONG_BATCH_PIXELS_PER_THREAD = 400_000_000
DETECTORS = ["--method em", "--method canny", "--method fused", "--task lines", "--task subjective"]
BACKENDS = ["cpu", "gpu"]


def describe_gpu(program: Path, environment: Environment) -> str:
    """The adapter that the program selects. Exits if that is a software adapter."""
    image = ROOT / "assets" / "camera.png"
    row = run_json(program, "bench", image, "--backend", "gpu", "--passes", 1)[0]
    if row["software"]:
        raise SystemExit(f"{row['adapter']} is a software adapter, so no times are recorded")
    adapter = next(each for each in environment.adapters if each.startswith(row["adapter"]))
    name, _, api, driver, *_ = adapter.split("; ")
    return f"{name}, {api}, driver {driver}."


def verify_detectors(program: Path, sample_directory: Path) -> None:
    """Raises unless the GPU's results equal the CPU's for every detector."""
    inputs = [ROOT / "assets", *sorted(sample_directory.glob("*/[01].jpg"))]
    for detector in DETECTORS:
        subprocess.run([program, "verify", *inputs, *detector.split()], check=True)


def measure_opencv_ms(directory: Path, thread_count: int) -> float:
    """OpenCV's Gaussian blur and Canny."""
    import cv2

    import opencv_peers

    cv2.setNumThreads(thread_count)
    images = [opencv_peers.read_grey(path) for path in directory.iterdir()]
    return min(measure_mean_ms(opencv_peers.detect_canny, images) for _ in range(5))


def measure_frames(program: Path, sample_directory: Path, publisher: Publisher, gpu: str) -> None:
    """One frame at a time, from decoded pixels to the result."""
    header = ["`em`", "Scale", "Resident, ms", "Host to host, ms", "CPU, ms"]
    notes = [gpu, "`verify` found no difference for any detector."]
    has_opencv = importlib.util.find_spec("cv2") is not None
    if has_opencv:
        import opencv_peers

        header.append("OpenCV, ms")
        notes.append(opencv_peers.VERSIONS)
    rows = []
    for size, (scale, options) in itertools.product(PIXEL_COUNTS, SCALE_OPTIONS.items()):
        directory = sample_directory / size
        results = {row["backend"]: row for row in run_json(program, "bench", directory, *options)}
        stage_ms = results["resident"]["stages"]
        print(size, scale, "resident stages, ms:", stage_ms)
        # There are no stage times on an adapter without timestamp queries.
        resident_ms = sum(stage_ms.values()) or results["resident"]["ms_per_image"]
        gpu_ms = results["gpu"]["ms_per_image"]
        baselines = [results["cpu"]["ms_per_image"]]
        if has_opencv:
            baselines.append(measure_opencv_ms(directory, publisher.environment.core_count))
        cells = [format_speedup(ms, gpu_ms) for ms in baselines]
        rows.append([size, scale, format_number(resident_ms), format_number(gpu_ms), *cells])
    publisher.publish_table("hardware", header, rows, notes=notes)


def time_batch(program: Path, directory: Path, count: int, sampler: Sampler) -> dict[str, float]:
    """For each backend, the seconds that one process takes to convert `count` JPEGs to PNGs."""
    with tempfile.TemporaryDirectory() as temp_directory:
        input_directory = Path(temp_directory, "in")
        input_directory.mkdir()
        for index, path in zip(range(count), itertools.cycle(directory.iterdir())):
            shutil.copy(path, input_directory / f"{index}.jpg")
        command = [program, "extract", input_directory, "-o", Path(temp_directory, "out"), "-q"]
        trials = {name: partial(time_process, *command, "--backend", name) for name in BACKENDS}
        return sampler.measure_minimum(trials, round_count=2)


def measure_batches(program: Path, sample_directory: Path, publisher: Publisher, gpu: str) -> None:
    """Derives each backend's start-up time and throughput from a short batch and a long one."""
    thread_count = publisher.environment.core_count
    sampler = Sampler()
    rows = []
    for size, pixel_count in PIXEL_COUNTS.items():
        long_count = thread_count * LONG_BATCH_PIXELS_PER_THREAD // pixel_count
        short_seconds = time_batch(program, sample_directory / size, thread_count, sampler)
        long_seconds = time_batch(program, sample_directory / size, long_count, sampler)
        seconds_per_image = {
            name: (long_seconds[name] - short_seconds[name]) / (long_count - thread_count)
            for name in BACKENDS
        }
        saving_per_image = seconds_per_image["cpu"] - seconds_per_image["gpu"]
        start_up = short_seconds["gpu"] - short_seconds["cpu"] + saving_per_image * thread_count
        break_even = "Never"
        if saving_per_image > 0:
            image_count = start_up / saving_per_image
            break_even = format_number(image_count * pixel_count / thread_count / 1e6)
        rates = [format_number(1 / seconds_per_image[name]) for name in BACKENDS]
        rows.append([size, *rates, format_number(start_up), break_even])
    header = ["JPEG to PNG", "CPU, images/s", "GPU, images/s", "Start-up, s", "Break-even, MP"]
    publisher.publish_table("break-even", header, rows, notes=[gpu, sampler.describe_spread()])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path, help="a release build of gestalt")
    parser.add_argument("directory", type=Path, help="the output of benches/samples.py")
    parser.add_argument(
        "--commit", metavar="HASH", help="the program's commit (default: this checkout's HEAD)"
    )
    Publisher.add_arguments(parser)
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    environment = read_environment(program, arguments.commit or read_commit())
    publisher = Publisher(environment, arguments)
    verify_detectors(program, arguments.directory)
    gpu = describe_gpu(program, environment)
    measure_frames(program, arguments.directory, publisher, gpu)
    measure_batches(program, arguments.directory, publisher, gpu)


if __name__ == "__main__":
    main()
