"""Checks that the Rust modules import only lower layers, and that no files form a cycle."""

import graphlib
import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

SOURCE = Path(__file__).resolve().parent.parent / "src"
# From the lowest layer up. Modules of one layer may not import each other.
LIBRARY_LAYERS = [
    ["base"],
    ["image", "options"],
    ["plan"],
    ["model"],
    ["cpu", "gpu", "linking"],
    ["eval", "extractor", "segments"],
    ["fused"],
    ["python"],
]
PROGRAM_LAYERS = [
    ["exit", "flags", "terminal"],
    ["io"],
    ["dataset", "detectors"],
    ["batch"],
    ["commands"],
    ["cli"],
]
COMMENT_OR_STRING = re.compile(r'//[^\n]*|\'"\'|"(?:\\.|[^"\\])*"', re.DOTALL)
TOKEN = re.compile(r"\w+|::|\S")


def find_modules(directory: Path) -> dict[Module, Path]:
    modules = {}
    for path in sorted(directory.rglob("*.rs")):
        parts = path.relative_to(directory).with_suffix("").parts
        if parts[0] != "bin":
            modules[parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts] = path
    return modules


def parse_path_tree(tokens: list[str], index: int) -> tuple[list[Module], int]:
    """Expands `a::{b, c::d}` at `index`. Returns the paths, and the index after them."""
    if tokens[index] == "{":
        paths: list[Module] = []
        while tokens[index] != "}" and tokens[index + 1] != "}":
            branch, index = parse_path_tree(tokens, index + 1)
            paths += branch
            index += 2 * (tokens[index] == "as")
        return paths, index + 1 + (tokens[index] != "}")
    if tokens[index + 1] != "::":
        return [(tokens[index],)], index + 1
    suffixes, end = parse_path_tree(tokens, index + 2)
    return [(tokens[index], *suffix) for suffix in suffixes], end


def find_imports(module: Module, modules: dict[Module, Path]) -> Iterator[Module]:
    """The file-level modules that `module` names in any path."""
    tokens = TOKEN.findall(COMMENT_OR_STRING.sub("", modules[module].read_text("utf-8")))
    scope = module
    closing_depths: list[int] = []
    depth = 0
    for index, token in enumerate(tokens):
        if token == "{":
            if tokens[index - 2] == "mod":
                scope += (tokens[index - 1],)
                closing_depths.append(depth)
            depth += 1
        elif token == "}":
            depth -= 1
            if closing_depths and closing_depths[-1] == depth:
                scope = scope[:-1]
                closing_depths.pop()
        starts_path = tokens[index + 1 : index + 2] == ["::"] and tokens[index - 1] != "::"
        if starts_path and (token in ("crate", "super", "self") or (*scope, token) in modules):
            for path in parse_path_tree(tokens, index)[0]:
                target = scope
                for name in path:
                    relative = {"crate": (), "super": target[:-1], "self": target}
                    target = relative.get(name, (*target, name))
                while target not in modules:
                    target = target[:-1]
                if target != module:
                    yield target


def check_crate(directory: Path, layers: list[list[str]]) -> Iterator[str]:
    modules = find_modules(directory)
    levels = {name: level for level, names in enumerate(layers) for name in names}
    graph = {module: set(find_imports(module, modules)) for module in modules}
    for module, imports in graph.items():
        if module and module[0] not in levels:
            yield f"{modules[module]} is in no layer"
            continue
        for target in imports if module else ():
            if target[:1] == module[:1]:
                is_allowed = module[0] != "commands" or module[1:2] in ((), target[1:2])
            else:
                is_allowed = bool(target) and levels.get(target[0], 0) < levels[module[0]]
            if not is_allowed:
                yield f"{modules[module]} may not import {modules[target]}"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "import cycle: " + " <- ".join(str(modules[module]) for module in error.args[1])


def main() -> None:
    library_errors = check_crate(SOURCE, LIBRARY_LAYERS)
    program_errors = check_crate(SOURCE / "bin" / "gestalt", PROGRAM_LAYERS)
    errors = list(itertools.chain(library_errors, program_errors))
    if errors:
        sys.exit("\n".join(errors))
    print("Imports run one way.")


if __name__ == "__main__":
    main()
