#!/usr/bin/env python3
"""Import mail of one size and of ten times that size, in each way in which mail can be large, and time `verify`."""

import argparse
import base64
import json
import random
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from inputs import RELEASE
from measure import Sample, alternate, heading, median, output, peak, row, spread, timed

WORDS = [f"{stem}{ending}" for stem in ("lease", "dock", "harbour", "invoice", "crane") for ending in range(2000)]


def text(seed: int, words: int) -> str:
    chosen = random.Random(seed).choices(WORDS, k=words)
    return "\n".join(" ".join(chosen[at : at + 8]) for at in range(0, words, 8))


def message(number: int, headers: str = "To: bruno@example.org\n", body: str | None = None) -> str:
    head = f"From: ada@example.org\nSubject: Note {number}\nDate: Mon, 6 Jan 2020 10:00:00 +0000\n{headers}"
    return f"{head}\n{text(number, 300) if body is None else body}\n"


def mbox(path: Path, numbers: range) -> Path:
    with path.open("w") as file:
        file.writelines(f"From ada@example.org Mon Jan  6 10:00:00 2020\n{message(number)}\n" for number in numbers)
    return path


def multipart(path: Path, contents: list[bytes]) -> list[Path]:
    head = "--cut\nContent-Disposition: attachment; filename={}.bin\nContent-Transfer-Encoding: base64\n\n"
    parts = "".join(head.format(at) + base64.encodebytes(content).decode() for at, content in enumerate(contents))
    path.write_text(message(0, "Content-Type: multipart/mixed; boundary=cut\n", parts + "--cut--"))
    return [path]


def messages(directory: Path, count: int) -> list[Path]:
    return [mbox(directory / "ada.mbox", range(count))]


def mailboxes(directory: Path, count: int) -> list[Path]:
    return [mbox(directory / f"{number}.mbox", range(number, number + 1)) for number in range(count)]


def folders(directory: Path, count: int) -> list[Path]:
    mailboxes(directory, count)
    return [directory]


def recipients(directory: Path, count: int) -> list[Path]:
    path = directory / "many.eml"
    path.write_text(message(0, "To: " + ",\n ".join(f"P {n} <p{n}@example.org>" for n in range(count)) + "\n"))
    return [path]


def attachments(directory: Path, count: int) -> list[Path]:
    return multipart(directory / "many.eml", [text(number, 200).encode() for number in range(count)])


def megabytes(directory: Path, count: int) -> list[Path]:
    return multipart(directory / "large.eml", [random.Random(count).randbytes(count * 1_000_000)])


SHAPES: list[tuple[Callable[[Path, int], list[Path]], int]] = [
    (messages, 10_000),
    (folders, 1_000),
    (mailboxes, 500),  # Each costs three syncs, so this shape has one round.
    (recipients, 10_000),
    (attachments, 1_000),
    (megabytes, 10),
]


LOOKS = ["mailbox get 1", "report 1", "status", "jobs list --state ERROR", "jobs list", "mailbox list"]


def imported(binary: Path, archive: Path, paths: list[Path]) -> Sample:
    shutil.rmtree(archive, ignore_errors=True)
    sample = timed([binary, "--archive", archive, "import", *paths], watch_memory=True)
    listed = output([binary, "--archive", archive, "mailbox", "list", "--json"]).splitlines()
    assert [json.loads(line)["safeToDelete"] for line in listed] == [True] * len(paths)
    return sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(shape.__name__ for shape, _ in SHAPES))
    parser.add_argument("--binary", type=Path, default=RELEASE / "mailkeep")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    memory = "Memory, usual", "Memory, ten times"
    heading("Of", "Usual", "Ten times that", "Ratio", *memory, "`verify`", "Import / `verify`")
    look_times: dict[str, list[Sample]] = {}
    for shape, count in SHAPES:
        if args.shapes and shape.__name__ not in args.shapes:
            continue
        with tempfile.TemporaryDirectory() as work:
            archive = Path(work, "archive")
            runs: dict[str, Callable[[], Sample]] = {}
            for name, size in (("usual", count), ("large", 10 * count)):
                Path(work, name).mkdir()
                # A child's peak memory starts at its parent's, so another process makes the input.
                with ProcessPoolExecutor(1) as maker:
                    paths = maker.submit(shape, Path(work, name), size).result()
                runs[name] = partial(imported, args.binary, archive, paths)
            runs["verify"] = partial(timed, [args.binary, "--archive", archive, "verify"])
            usual, large, verify = alternate(1 if shape is mailboxes else args.rounds, runs).values()
            if shape is mailboxes:
                runs = {look: partial(timed, [args.binary, "--archive", archive, *look.split()]) for look in LOOKS}
                look_times = alternate(args.rounds, runs)
        growth, lead = f"{median(large) / median(usual):.1f}x", f"{median(large) / median(verify):.1f}x"
        times = spread(usual), spread(large), growth
        row(f"{count:,} {shape.__name__}", *times, peak(usual), peak(large), spread(verify), lead)
    if look_times:
        heading("With 5,000 mailboxes", "Time")
    for look, samples in look_times.items():
        row(f"`{look}`", spread(samples))


if __name__ == "__main__":
    main()
