"""Times gestalt and its peers in one run. docs/benchmarks.md lists the requirements.

python benches/speed.py DATA [--write] [--save FILE] [--only PART...]
"""

import interface_speed
import library_speed
from harness import run_parts

if __name__ == "__main__":
    run_parts(
        library_speed.measure_detectors,
        library_speed.measure_variations,
        library_speed.measure_threads,
        interface_speed.measure_batches,
        interface_speed.measure_formats,
        interface_speed.measure_single_runs,
        interface_speed.measure_large_images,
        interface_speed.measure_stream,
        interface_speed.measure_python,
    )
