"""Timing commands side by side, and the table of ratios."""

import os
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
PAGE = os.sysconf("SC_PAGE_SIZE")


@dataclass(frozen=True)
class Sample:
    seconds: float
    megabytes: float = 0.0
    cpu_seconds: float = 0.0
    # In an import, the main thread is the one writer.
    main_thread_seconds: float = 0.0


def resident_bytes(pid: int) -> int:
    """The memory of a process and of those below it; 0 for one that has just ended."""
    try:
        tasks = Path(f"/proc/{pid}/task").iterdir()
        children = [int(child) for task in tasks for child in (task / "children").read_text().split()]
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * PAGE
    except OSError:
        return 0
    return own + sum(map(resident_bytes, children))


def main_thread_seconds(pid: int) -> float:
    """The CPU time of the first thread of a process that has ended, but has not been waited for."""
    fields = Path(f"/proc/{pid}/task/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def timed(command: Command, watch_memory: bool = False) -> Sample:
    """Runs a command that must succeed. What earlier commands left unwritten is not charged to it."""
    os.sync()
    peak, ended = 0, threading.Event()
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def watch() -> None:
        nonlocal peak
        while not ended.wait(0.1):
            peak = max(peak, resident_bytes(process.pid))

    if watch_memory:
        threading.Thread(target=watch).start()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = time.perf_counter() - start
    ended.set()
    main_thread = main_thread_seconds(process.pid)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Sample(seconds, max(peak, usage.ru_maxrss * 1024) / 1e6, usage.ru_utime + usage.ru_stime, main_thread)


def output(command: Command) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def alternate(rounds: int, runs: dict[str, Callable[[], Sample]]) -> dict[str, list[Sample]]:
    """Each of the runs in turn, so that a machine's moods fall on all alike."""
    samples: dict[str, list[Sample]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            samples[name].append(run())
    return samples


def median(samples: list[Sample]) -> float:
    return statistics.median(sample.seconds for sample in samples)


def spread(samples: list[Sample]) -> str:
    seconds = [sample.seconds for sample in samples]
    scale, unit = (1000, "ms") if median(samples) < 1 else (1, "s")
    low, middle, high = (
        f"{float(f'{value * scale:.3g}'):g}" for value in (min(seconds), median(samples), max(seconds))
    )
    return f"{middle} {unit}" + (f" ({low}–{high})" if len(seconds) > 1 else "")


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def compare(work: str, ours: list[Sample], peer: str, theirs: list[Sample], notes: str = "") -> float:
    ratio = median(theirs) / median(ours)
    row(work, spread(ours), peer, spread(theirs), f"{ratio:.1f}x", notes)
    return ratio


def peak(samples: list[Sample]) -> str:
    return f"{max(sample.megabytes for sample in samples):.0f} MB peak"
