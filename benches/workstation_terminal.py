"""A program on a pseudo-terminal, with its screen and the time at which each part of it arrived."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pyte

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release/mailkeep"
GIVE_UP = 60.0
# The output is read until it pauses for this long, and only then parsed, so that parsing is not timed.
PAUSE = 0.03
DIM, BLINK, NORMAL, STEADY = 2, 5, 22, 25


class Screen(pyte.Screen):
    """pyte has no dim text. The workstation has no blinking text, so that stands in for it."""

    def select_graphic_rendition(self, *attrs: int) -> None:
        replacements: dict[tuple[int, ...], tuple[int, ...]] = {(DIM,): (BLINK,), (NORMAL,): (NORMAL, STEADY)}
        super().select_graphic_rendition(*replacements.get(attrs, attrs))


class Terminal:
    def __init__(self, command: Sequence[str | Path], columns: int, rows: int, variables: Mapping[str, str]) -> None:
        self.screen = Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.received = 0
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        environment = {**os.environ, "NO_COLOR": "", "MAILKEEP_ASCII": "", **variables}
        self.sent_at = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=slave, stdout=slave, stderr=slave, env=environment, start_new_session=True
        )
        os.close(slave)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.master)
        self.process.wait(GIVE_UP)

    def text(self) -> str:
        rows, columns = range(self.screen.lines), range(self.screen.columns)
        return "\n".join("".join(self.screen.buffer[row][column].data for column in columns) for row in rows)

    def press(self, keys: str) -> "Terminal":
        self.read()
        self.sent_at = time.perf_counter()
        os.write(self.master, keys.encode())
        return self

    def until(self, holds: Callable[[str], object]) -> tuple[float, float]:
        """Seconds from the last key, or the start, to the first output and to the first screen that will do."""
        first = 0.0
        while time.perf_counter() < self.sent_at + GIVE_UP:
            found = 0.0
            for arrived, chunk in self.chunks(PAUSE):
                self.stream.feed(chunk)
                first = first or arrived
                found = found or (arrived if holds(self.text()) else 0.0)
            if found:
                return first - self.sent_at, found - self.sent_at
        raise TimeoutError(f"waited in vain, with:\n{self.text()}")

    def shows(self, text: str) -> "Terminal":
        self.read(PAUSE)
        if text not in self.text():
            self.until(lambda screen: text in screen)
        return self

    def read(self, pause: float = 0.0) -> None:
        for _, chunk in self.chunks(pause):
            self.stream.feed(chunk)

    def chunks(self, pause: float) -> list[tuple[float, bytes]]:
        chunks = []
        while select.select([self.master], [], [], pause)[0]:
            chunk = os.read(self.master, 1 << 16)
            chunks.append((time.perf_counter(), chunk))
            self.received += len(chunk)
        return chunks
