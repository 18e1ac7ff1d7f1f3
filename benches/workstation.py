#!/usr/bin/env python3
"""Time the workstation from key to frame on a pseudo-terminal, over an archive of a million records.

A frame counts as complete when the list shows the new position and the preview shows that record.
Needs Linux and pyte.
"""

import argparse
import itertools
import os
import random
import re
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from email.utils import formatdate
from pathlib import Path

from workstation_terminal import BINARY, Terminal

COLUMNS, ROWS = 160, 50
FOLDERS = ["Inbox", "Sent", "Archive", "Projects", "Clients"]
MAILBOXES = 10
PAGE_DOWN, PAGE_UP, ERASE = "\x1b[6~", "\x1b[5~", "\x15"
Timings = list[tuple[float, float]]


def vocabulary() -> list[str]:
    """50,000 made-up words. The one at place n is used in proportion to 1/n, as in real prose."""
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    return random.Random(1).sample(["".join(three) for three in itertools.product(syllables, repeat=3)], 50_000)


def write_mail(directory: Path, mailboxes: int, messages: int) -> None:
    chance, words = random.Random(messages), vocabulary()
    weights = list(itertools.accumulate(1 / place for place in range(1, len(words) + 1)))
    lines = [" ".join(chance.choices(words, cum_weights=weights, k=10)) for _ in range(100_000)]
    people = [f"{word.title()} <{word}@example.org>" for word in words[-5000:]]
    for mailbox, folder in itertools.product(range(mailboxes), FOLDERS):
        path = directory / f"{directory.name}-{mailbox}" / f"{folder}.mbox"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w") as file:
            for _ in range(messages // mailboxes // len(FOLDERS)):
                (sender, recipient), body = chance.choices(people, k=2), "\n".join(chance.choices(lines, k=8))
                date = formatdate(chance.randrange(1_400_000_000, 1_700_000_000))
                file.write(
                    f"From - Mon Jan  6 10:00:00 2020\nFrom: {sender}\nTo: {recipient}\nDate: {date}\n"
                    f"Subject: {chance.choice(lines)[:34]}\nMessage-ID: <{chance.getrandbits(64)}@x>\n\n{body}\n\n"
                )


def position(screen: str) -> tuple[str, str] | None:
    """The list's position and total, once the row at the cursor and the preview agree."""
    place = re.search(r"━ ([\d,]+)/([\d,]+) ┓", screen)
    row = re.search(r"┃> \d{4}-.*  (\w+ \w+)", screen)
    return (
        (place[1], place[2])
        if place and row and f"Subject      {row[1]}" in screen and "Loading" not in screen
        else None
    )


def moves(terminal: Terminal, keys: list[str]) -> Timings:
    def move(key: str) -> tuple[float, float]:
        terminal.read()
        before = (position(terminal.text()) or ("", ""))[0]
        return terminal.press(key).until(lambda screen: (position(screen) or (before, ""))[0] != before)

    return [move(key) for key in keys]


def switches(terminal: Terminal, rounds: int) -> Timings:
    signs: dict[str, Callable[[str], object]] = {
        "4": lambda screen: "Folders of" in screen,
        "1": lambda screen: "runState" in screen and "Next" in screen,
        "2": lambda screen: re.search(r"> +\d+  (DONE|TODO)", screen),
        "3": position,
    }
    return [terminal.press(key).until(sign) for _ in range(rounds) for key, sign in signs.items()]


def searches(terminal: Terminal, queries: dict[str, int]) -> Timings:
    """Each query is pasted, so that no earlier letter has warmed it up. Its total must be the command line's."""

    def search(query: str, total: int) -> tuple[float, float]:
        terminal.press(ERASE).shows("All mailboxes ━")
        terminal.read(0.5)
        return terminal.press(f"\x1b[200~{query}\x1b[201~").until(lambda own: position(own) == ("1", f"{total:,}"))

    terminal.press("/")
    timings = [search(query, total) for query, total in queries.items()]
    terminal.press(ERASE + "\r").shows("/ search")
    terminal.read(0.5)
    return timings


def report(what: str, timings: Timings) -> None:
    def percentiles(seconds: list[float]) -> str:
        return f"{statistics.median(seconds) * 1000:.1f} | {sorted(seconds)[len(seconds) * 99 // 100] * 1000:.1f}"

    first, complete = (percentiles(list(column)) for column in zip(*timings, strict=True))
    print(f"| {what} | {len(timings)} | {first} | {complete} |", flush=True)


def navigate(terminal: Terminal, suffix: str, rounds: int) -> None:
    report(f"Moving{suffix}", moves(terminal, ["j"] * rounds))
    report(f"Paging{suffix}", moves(terminal, [PAGE_DOWN, PAGE_DOWN, PAGE_DOWN, PAGE_UP] * (rounds // 4)))
    report(f"Jumping to either end{suffix}", moves(terminal, ["G", "g"] * (rounds // 2)))
    report(f"Switching screens{suffix}", switches(terminal, rounds // 4))


def own_megabytes(pid: int) -> float:
    """Resident memory that no file backs."""
    return int(Path(f"/proc/{pid}/status").read_text().split("RssAnon:")[1].split()[0]) * 1024 / 1e6


class Memory(threading.Thread):
    """The highest of twenty readings a second."""

    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self.pid, self.peak, self.ended = pid, 0.0, threading.Event()
        self.start()

    def run(self) -> None:
        while not self.ended.wait(0.05):
            self.peak = max(self.peak, own_megabytes(self.pid))


def processor_seconds(pid: int) -> float:
    return sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "mailkeep-workstation")
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=200, help="keys of each kind")
    options = parser.parse_args()
    work: Path = options.work / str(options.records)
    mailkeep: list[str | Path] = [options.binary, "--archive", work / "archive"]

    def run(*args: str | Path) -> str:
        return subprocess.run([*mailkeep, *args], check=True, capture_output=True, text=True).stdout

    if not (work / "later").exists():
        write_mail(work / "mail", MAILBOXES, options.records)
        write_mail(work / "later", 1, options.records)
    if not (work / "archive").exists():
        run("import", *sorted((work / "mail").iterdir()))
    words = vocabulary()
    texts = [*words[:5], *words[10:10_000:500], f"{words[0]} {words[1]}", f"{words[2]} OR {words[30]}"]
    texts += [f'"{words[20]} {words[40]}"', f"{words[50][:4]}*", f"from:{words[-1]}", f"{words[3]} after:2020"]
    queries = {text: int(run("search", "--count", text)) for text in texts}
    os.sync()

    print(f"{int(run('search', '--count', '*')):,} records, {COLUMNS}x{ROWS}, {os.cpu_count()} cores; times in ms\n")
    print("| Work | Times | First frame, median | 99th percentile | Complete frame, median | 99th percentile |")
    print("|---" * 6 + "|")
    starts = []
    for _ in range(10):
        with Terminal(mailkeep, COLUMNS, ROWS, {}) as terminal:
            starts.append(terminal.until(lambda screen: "finalDoneComplete" in screen and "? help" in screen))
    report("Starting", [(complete, complete) for _, complete in starts])
    with Terminal(mailkeep, COLUMNS, ROWS, {}) as terminal:
        pid = terminal.process.pid
        memory = Memory(pid)
        report("Opening the list of all mail", [terminal.shows("? help").press("3").until(position)])
        terminal.read(0.5)
        navigate(terminal, "", options.rounds)
        report("Searching", searches(terminal, {text: total for text, total in queries.items() if total}))

        received, seconds = terminal.received, processor_seconds(pid)
        terminal.read(10)
        idle = f"{terminal.received - received} bytes of output and {(processor_seconds(pid) - seconds) * 1000:.1f} ms"

        importer = subprocess.Popen(
            [*mailkeep, "import", work / "later/later-0"], stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )
        try:
            time.sleep(2)
            navigate(terminal, ", during an import", options.rounds // 2)
            assert importer.poll() is None, "the import ended before the measuring did; use fewer --rounds"
        finally:
            memory.ended.set()
            importer.terminate()
            importer.wait()
    run("mailbox", "remove", "later-0", "--yes")
    print(f"\nOwn memory at its peak: {memory.peak:.0f} MB. Idle for 10 s: {idle} of processor time.")


if __name__ == "__main__":
    main()
