"""The build and the machine that a table was measured on. Linux only."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from doc_tables import ROOT

# The files that determine the program's behaviour.
SOURCE_PATHS = ["Cargo.toml", "Cargo.lock", "src", "shaders", "assets/fused-weights.txt"]


@dataclass(frozen=True)
class Environment:
    commit: str
    rust_version: str
    cpu_model: str
    instruction_set: str
    core_count: int
    # For each adapter: its name, type, API and driver, as `gestalt devices` prints them.
    adapters: list[str]

    def describe(self, cores_used: int) -> str:
        return (
            f"Commit {self.commit}, Rust {self.rust_version}. {self.cpu_model}, "
            f"{self.instruction_set}, {cores_used} of {self.core_count} cores."
        )


def read_output(*command: object) -> str:
    """The standard output of `command`, run in the C locale."""
    variables = {**os.environ, "LC_ALL": "C"}
    return subprocess.check_output([*map(str, command)], encoding="utf-8", env=variables)


def read_commit() -> str:
    commit = read_output("git", "-C", ROOT, "rev-parse", "--short", "HEAD").strip()
    changes = read_output("git", "-C", ROOT, "status", "--porcelain", "--", *SOURCE_PATHS)
    return f"{commit} with uncommitted changes" if changes else commit


def read_rust_version(program: Path) -> str:
    """From the executable's `.comment` section, so a prebuilt program needs no toolchain."""
    match = re.search(rb"rustc version ([\w.-]+)", program.read_bytes())
    if not match:
        raise SystemExit(f"{program} has no rustc version in its .comment section")
    return match[1].decode()


def read_cpu_model() -> str:
    """The family and model numbers identify the generation where a hypervisor hides the name."""
    fields = dict(re.findall(r"^\s*([^:\n]+):[ \t]*(.*)$", read_output("lscpu"), re.MULTILINE))
    numbers = [f"{key} {fields[key]}" for key in ("CPU family", "Model") if key in fields]
    return f"{fields['Model name']} ({', '.join(numbers).lower().removeprefix('cpu ')})"


def read_environment(program: Path, commit: str) -> Environment:
    devices = read_output(program, "devices")
    # The fastest instruction set is listed first, and is the one that the program uses.
    [(core_count, instruction_set)] = re.findall(r"cpu +(\d+) threads?; ([^,\n]+)", devices)
    return Environment(
        commit=commit,
        rust_version=read_rust_version(program),
        cpu_model=read_cpu_model(),
        instruction_set=instruction_set,
        core_count=int(core_count),
        adapters=re.findall(r"^gpu +(.*)$", devices, re.MULTILINE),
    )
