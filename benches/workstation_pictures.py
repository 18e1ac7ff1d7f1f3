#!/usr/bin/env python3
"""Redraw docs/pictures/ from the demo, as it runs on a pseudo-terminal. Needs pyte."""

import argparse
import html
import itertools
import re
import tempfile
from pathlib import Path

from pyte.graphics import FG_BG_256
from pyte.screens import Char
from workstation_terminal import BINARY, ROOT, Screen, Terminal

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 10
PAPER, INK = "#1b1d23", "#d8dbe2"
NAMED = dict(zip(FG_BG_256, [PAPER, "#f0686f", "#7fc77f", "#e8c55f", "#6fa5f0", "#cf8fe0", "#5fc4d4"], strict=False))
# Fonts leave gaps between these, so they are drawn: each names its arms, left, right, up and down.
THIN = dict(zip("─│┌┐└┘┬┴├┤┼", "lr ud rd ld ru lu lrd lru udr udl lrud".split(), strict=True))
THICK = dict(zip("━┃┏┓┗┛", "lr ud rd ld ru lu".split(), strict=True))
ARMS = {"l": f"h-{CELL_WIDTH / 2}", "r": f"h{CELL_WIDTH / 2}", "u": f"v-{CELL_HEIGHT / 2}", "d": f"v{CELL_HEIGHT / 2}"}
BLOCKS = "▁▂▃▄▅▆▇█"


def shape(cell: Char, x: int, y: int) -> str:
    """A line or a block as a path's steps; nothing for a letter."""
    if cell.data in BLOCKS + "░" and cell.data:
        height = (CELL_HEIGHT - 4) * (BLOCKS.find(cell.data) % 8 + 1) / 8
        return f"M{x} {y + CELL_HEIGHT - 2}h{CELL_WIDTH}v-{height}h-{CELL_WIDTH}z"
    return "".join(
        f"M{x + CELL_WIDTH / 2} {y + CELL_HEIGHT / 2}{ARMS[arm]}" for arm in (THIN | THICK).get(cell.data, "")
    )


def look(cell: Char) -> Char:
    """Equal for cells that can be drawn together."""
    kind = "thin" if cell.data in THIN else "thick" if cell.data in THICK else "block" if shape(cell, 0, 0) else "text"
    return cell._replace(data=kind)


def run_of(style: Char, cells: list[Char], x: int, y: int) -> str:
    ink, paper = NAMED.get(style.fg, INK), NAMED.get(style.bg, PAPER)
    ink, paper = (paper, ink) if style.reverse else (ink, paper)
    width, text = len(cells) * CELL_WIDTH, "".join(cell.data for cell in cells)
    back = f'<rect x="{x}" y="{y}" width="{width}" height="{CELL_HEIGHT}" fill="{paper}"/>' if paper != PAPER else ""
    faint = ' opacity=".5"' * style.blink
    if style.data != "text":
        steps = "".join(shape(cell, x + at * CELL_WIDTH, y) for at, cell in enumerate(cells))
        paint = {"thin": f'stroke="{ink}"', "thick": f'stroke="{ink}" stroke-width="2"', "block": f'fill="{ink}"'}
        return f'{back}<path d="{steps}" {paint[style.data]}{faint}/>'
    font = ' font-weight="bold"' * style.bold + ' font-style="italic"' * style.italics
    font += ' text-decoration="underline"' * style.underscore + faint
    words = (
        f'<text x="{x + word.start() * CELL_WIDTH}" y="{y + 14}" textLength="{len(word[0]) * CELL_WIDTH}"'
        f' fill="{ink}"{font}>{html.escape(word[0])}</text>'
        for word in re.finditer(r"\S+( \S+)*", text)
    )
    return back + "".join(words)


def picture(screen: Screen) -> str:
    width, height = screen.columns * CELL_WIDTH + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15">',
        f'\n<rect width="{width}" height="{height}" rx="6" fill="{PAPER}"/>\n',
    ]
    for row in range(screen.lines):
        x = MARGIN
        for style, group in itertools.groupby((screen.buffer[row][at] for at in range(screen.columns)), look):
            cells = list(group)
            parts.append(run_of(style, cells, x, MARGIN + row * CELL_HEIGHT))
            x += len(cells) * CELL_WIDTH
        parts.append("\n")
    return "".join(parts) + "</svg>\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=BINARY)
    demo = [parser.parse_args().binary, "demo", "--messages", "150000"]
    with tempfile.TemporaryDirectory() as cache, Terminal(demo, 100, 28, {"XDG_CACHE_HOME": cache}) as terminal:

        def save(name: str) -> None:
            (ROOT / "docs/pictures").mkdir(exist_ok=True)
            (ROOT / f"docs/pictures/{name}.svg").write_text(picture(terminal.screen))

        terminal.shows("? help").press("2").until(
            lambda screen: re.search(r"archiving bruno.*\n.*TODO \d\d,.* [67]\d%", screen)
        )
        save("queue")
        terminal.shows("Idle").read(7)
        for name, keys, sign in [
            ("errors", "e", "not waived"),
            ("mailboxes", "1jj", "e shows the ERROR jobs"),
            ("policies", "4", "JunkEmail  "),
            ("policies", "\rexclude Pro", "Projects/Audit  "),
            ("mail", "\x15\x033/berth schedule mailbox:ada\r", "hits on"),
        ]:
            terminal.press(keys).shows(sign).read(0.5)
            save(name)


if __name__ == "__main__":
    main()
