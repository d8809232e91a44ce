"""Times calls and processes, and repeats measurements in interleaved rounds."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

Key = TypeVar("Key")
Input = TypeVar("Input")


@dataclass(frozen=True, order=True)
class ProcessCost:
    seconds: float
    peak_bytes: int

    def __float__(self) -> float:
        return self.seconds


Cost = TypeVar("Cost", float, ProcessCost)


class Sampler:
    """Runs trials repeatedly, and records how much their rounds differ."""

    def __init__(self) -> None:
        self.spreads: list[float] = []

    def measure_minimum(
        self, trials: Mapping[Key, Callable[[], Cost]], round_count: int
    ) -> dict[Key, Cost]:
        """Each trial's lowest cost.

        A round runs every trial once, so drift in the clock frequency affects all trials alike.
        Odd rounds run in reverse order, so no trial always follows the same one.
        """
        costs: dict[Key, list[Cost]] = {key: [] for key in trials}
        for round_index in range(round_count):
            for key in reversed(costs) if round_index % 2 else costs:
                costs[key].append(trials[key]())
        self.spreads += [float(max(each)) / float(min(each)) - 1 for each in costs.values()]
        return {key: min(each) for key, each in costs.items()}

    def describe_spread(self) -> str:
        """Empty if nothing was timed."""
        return f"Spread {statistics.median(self.spreads):.0%}." if self.spreads else ""


def run_json(*command: object) -> Any:
    """Runs a `gestalt` command with --json, and parses its output."""
    return json.loads(subprocess.check_output([*map(str, command), "--json"]))


def measure_library_ms(program: Path, *arguments: object, pass_count: int = 1) -> float:
    """The CPU backend's time per image, from decoded pixels to the result."""
    [row] = run_json(program, "bench", *arguments, "--backend", "cpu", "--passes", pass_count)
    return float(row["ms_per_image"])


def measure_mean_ms(call: Callable[[Input], object], inputs: Sequence[Input]) -> float:
    """The mean time of `call` over `inputs`, after one warm-up call."""
    call(inputs[0])
    start_time = time.perf_counter()
    for each in inputs:
        call(each)
    return (time.perf_counter() - start_time) * 1e3 / len(inputs)


def run_process(*command: object) -> None:
    subprocess.run([*map(str, command)], check=True, stdout=subprocess.DEVNULL)


def time_process(*command: object) -> float:
    """Wall-clock seconds from the start of a process to its exit."""
    start_time = time.perf_counter()
    run_process(*command)
    return time.perf_counter() - start_time


def measure_process_cost(*command: object) -> ProcessCost:
    """GNU time reads the peak resident size, because a fork of Python would inherit Python's."""
    with tempfile.NamedTemporaryFile("r") as log:
        seconds = time_process("/usr/bin/time", "-f", "%M", "-o", log.name, *command)
        return ProcessCost(seconds, peak_bytes=int(log.read()) * 1024)
