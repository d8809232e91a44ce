"""Runs the parts of a benchmark script, and publishes their tables with a caption."""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from doc_tables import ROOT, format_table, write_table
from environment import Environment, read_commit, read_environment
from timing import Sampler

PROGRAM = ROOT / "target" / "release" / "gestalt"


class Publisher:
    """Prints tables, and stores them where --write and --save direct."""

    def __init__(self, environment: Environment, arguments: argparse.Namespace) -> None:
        self.environment = environment
        self.should_write: bool = arguments.write
        self.save_path: Path | None = arguments.save
        self.tables: dict[str, str] = {}

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--write", action="store_true", help="rewrite the manual's tables")
        parser.add_argument(
            "--save", type=Path, metavar="FILE", help="store the tables for benches/doc_tables.py"
        )

    def publish_table(
        self,
        name: str,
        header: Sequence[str],
        rows: Sequence[Sequence[object]],
        *,
        cores_used: int | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        """`cores_used` defaults to all. `notes` are sentences to append to the caption."""
        description = self.environment.describe(cores_used or self.environment.core_count)
        caption = textwrap.fill(" ".join(filter(None, [description, *notes])), 100)
        self.tables[name] = f"{format_table(header, rows)}\n{caption}\n"
        print(self.tables[name], flush=True)
        # Saved after each table, so a later failure or timeout keeps the earlier ones.
        if self.save_path:
            self.save_path.write_text(json.dumps(self.tables, indent=2), "utf-8")
        if self.should_write:
            write_table(name, self.tables[name])


class Context:
    """The state of one part of a script."""

    def __init__(self, data_directory: Path, temp_directory: Path, publisher: Publisher) -> None:
        self.data_directory = data_directory
        self.temp_directory = temp_directory
        self.publisher = publisher
        self.environment = publisher.environment
        self.sampler = Sampler()
        self.path_indices = itertools.count()

    def allocate_path(self) -> Path:
        """An unused path in the temporary directory."""
        return self.temp_directory / str(next(self.path_indices))

    def publish_table(
        self,
        name: str,
        header: Sequence[str],
        rows: Sequence[Sequence[object]],
        *,
        cores_used: int | None = None,
        versions: str = "",
    ) -> None:
        """`versions` names the other libraries that the table measures."""
        notes = [versions, self.sampler.describe_spread()]
        self.publisher.publish_table(name, header, rows, cores_used=cores_used, notes=notes)


def run_parts(*parts: Callable[[Context], None]) -> None:
    """A script's main function: builds the program, and runs the parts that --only selects."""
    parts_by_name = {part.__name__.removeprefix("measure_"): part for part in parts}
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path, help="the directory that docs/benchmarks.md describes")
    parser.add_argument("--only", nargs="+", choices=parts_by_name, default=list(parts_by_name))
    Publisher.add_arguments(parser)
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"data must be a directory; got {arguments.data}")
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    publisher = Publisher(read_environment(PROGRAM, read_commit()), arguments)
    for name in arguments.only:
        start_time = time.perf_counter()
        with tempfile.TemporaryDirectory() as temp_directory:
            parts_by_name[name](Context(arguments.data, Path(temp_directory), publisher))
        print(f"{name} took {time.perf_counter() - start_time:.0f} s", file=sys.stderr)
