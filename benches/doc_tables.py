"""Formats Markdown tables, and writes them between their markers in the manual.

As a script, it writes the tables that a benchmark stored with --save, on any machine:

    python benches/doc_tables.py FILE
"""

import argparse
import json
import math
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def format_number(value: float) -> str:
    """Two significant digits, without an exponent. A third digit would not be reproducible."""
    rounded = float(f"{value:.2g}")
    exponent = math.floor(math.log10(abs(rounded))) if rounded else 0
    return f"{rounded:,.{max(0, 1 - exponent)}f}"


def format_speedup(duration: float, baseline_duration: float) -> str:
    """`duration`, and in brackets its speed relative to the baseline."""
    return f"{format_number(duration)} ({format_number(baseline_duration / duration)}×)"


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def write_table(name: str, markdown: str) -> None:
    """Replaces the text between the markers of table `name` with `markdown`."""
    start_marker = f"<!-- {name} -->\n"
    end_marker = f"<!-- end of {name} -->"
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        before, _, remainder = page.read_text("utf-8").partition(start_marker)
        if end_marker in remainder:
            after = remainder[remainder.index(end_marker) :]
            page.write_text(before + start_marker + markdown + after, "utf-8")
            return
    raise SystemExit(f"no page has the markers {start_marker.strip()} and {end_marker}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes saved tables into the manual.")
    parser.add_argument("file", type=Path, help="a JSON file from a benchmark's --save")
    for name, markdown in json.loads(parser.parse_args().file.read_text("utf-8")).items():
        write_table(name, markdown)


if __name__ == "__main__":
    main()
