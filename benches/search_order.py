#!/usr/bin/env python3
"""Write assets/search-order.ld, which puts the functions that a search runs side by side in the binary.

It traces a few searches of an archive with valgrind. Run it when the search's code has moved or its libraries have
changed; until then, a stale list only makes the start slower.
"""

import argparse
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from inputs import RELEASE, ROOT

SEARCHES = [
    ["the", "--count"],
    ["the", "--limit", "50"],
    ['"in the"', "--count"],
    ["from:a@b.c OR after:2000", "--count"],
]
SECTION = re.compile(r"\s*\w+\s+\w+\s+(\w+)\s+\d+\s+\S+/(lib\w+)-\w+\.rlib\S*:\(\.text\.(\S+)\)$")
# What differs from one build to the next: a function's hash, and in the newer mangling its crate's.
UNSTABLE = re.compile(r"17h[0-9a-f]{16}E.*|\.llvm\.\d+|(?<=Cs)[0-9A-Za-z]{9,12}(?=_\d)")
# A pattern is cut only between two of these.
PIECE = re.compile(r"\d*[A-Za-z][a-z_]*|.")
# How many bytes that no search runs a pattern may take along, rather than be split.
SPARE_BYTES = 1_000
# That of a generic function takes all its instances along, so patterns are grouped by their spare bytes.
TIERS = [-1, SPARE_BYTES, 10_000, 40_000]


@dataclass(frozen=True)
class Function:
    pieces: list[str]
    size: int
    is_run: bool


def traced(archive: Path, scratch: Path) -> set[str]:
    names: set[str] = set()
    for search in SEARCHES:
        options = [
            "-q",
            "--tool=callgrind",
            "--demangle=no",
            "--compress-strings=no",
            f"--callgrind-out-file={scratch}",
        ]
        command = [RELEASE / "mailkeep", "--archive", archive, "search", *search]
        subprocess.run(["valgrind", *options, *map(str, command)], check=True, stdout=subprocess.DEVNULL)
        names.update(re.findall(r"^c?fn=(\S+?)(?:\.llvm\.\d+)?(?:'\d+)?$", scratch.read_text(), re.MULTILINE))
    return names


def libraries(link_map: str, run: set[str]) -> dict[str, list[Function]]:
    functions = defaultdict(list)
    for size, library, name in (line.groups() for line in map(SECTION.match, link_map.splitlines()) if line):
        is_run = re.sub(r"^(unlikely|startup)\.|\.llvm\.\d+$", "", name) in run
        functions[library].append(Function(PIECE.findall(UNSTABLE.sub("*", name)), int(size, 16), is_run))
    return functions


def patterns(functions: list[Function], depth: int = 0) -> Iterator[tuple[str, int]]:
    """The shortest patterns for those that are run, each with its spare bytes. All share their first `depth` pieces."""
    if not any(own.is_run for own in functions):
        return
    spare = sum(own.size for own in functions if not own.is_run)
    groups = defaultdict(list)
    for own in functions:
        groups[tuple(own.pieces[depth : depth + 1])].append(own)
    start = "".join(functions[0].pieces[:depth])
    if list(groups) == [()]:
        yield start, spare
    elif spare <= SPARE_BYTES:
        yield start.rstrip("*") + "*", spare
    else:
        for _, group in sorted(groups.items()):
            yield from patterns(group, depth + (len(group[0].pieces) > depth))


def script(functions: dict[str, list[Function]]) -> Iterator[str]:
    found = {library: list(patterns(functions[library])) for library in sorted(functions)}
    yield "/* The functions that a search runs. Written by benches/search_order.py. */"
    yield "SECTIONS { .text.search : {"
    for least, most in pairwise(TIERS):
        for library, own in found.items():
            if lines := [f"  .text.{pattern}" for pattern, spare in own if least < spare <= most]:
                yield from [f"*{library}-*.rlib:*(", *lines, ")"]
    yield "} } INSERT BEFORE .text;"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="one with English mail")
    archive = parser.parse_args().archive
    with tempfile.NamedTemporaryFile() as file:
        scratch = Path(file.name)
        build = ["cargo", "rustc", "--release", "--bin", "mailkeep", "--", f"-Clink-arg=-Wl,-Map={scratch}"]
        subprocess.run(build, cwd=ROOT, check=True)
        link_map = scratch.read_text()
        functions = libraries(link_map, traced(archive, scratch))
    (ROOT / "assets/search-order.ld").write_text("\n".join(script(functions)) + "\n")


if __name__ == "__main__":
    main()
