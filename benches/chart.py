#!/usr/bin/env python3
"""Draw the ratios to peers in the table of docs/performance.md, as docs/pictures/speed.svg."""

import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
PEERS = ("`mu index`", "`readpst", "`pffexport`", "mbsync", "the faster")
WIDTH, ROW, ONE, DECADE = 860, 22, 560, 150


def bars() -> list[tuple[str, float]]:
    rows = [[cell.strip() for cell in line.split("|")] for line in (DOCS / "performance.md").read_text().splitlines()]
    rated = [row for row in rows if len(row) > 6 and row[3].startswith(PEERS) and re.fullmatch(r"[\d.]+x", row[5])]
    return [(f"{row[1]}, against {row[3]}".replace("`", ""), float(row[5][:-1])) for row in rated]


def main() -> None:
    def place(ratio: float) -> float:
        return round(ONE + DECADE * math.log10(ratio), 1)

    ratios = bars()
    height = ROW * (len(ratios) + 2)
    shapes = [f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>']
    for tick in (1, 3, 10, 30):
        shapes.append(f'<path d="M{place(tick)} {ROW}V{height - ROW / 2}" stroke="#ccc"/>')
        shapes.append(f'<text x="{place(tick)}" y="15" text-anchor="middle">{tick}x</text>')
    for number, (label, ratio) in enumerate(ratios, 1):
        top, (left, right) = number * ROW + 4, sorted((ONE, place(ratio)))
        colour = "#2a6f97" if ratio >= 1 else "#bc4749"
        shapes.append(f'<text x="10" y="{top + 12}">{escape(label)}</text>')
        shapes.append(f'<rect x="{left}" y="{top}" width="{right - left:.1f}" height="15" fill="{colour}"/>')
        shapes.append(f'<text x="{right + 5}" y="{top + 12}">{ratio:g}x</text>')
    size = f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>\n"]
    (DOCS / "pictures/speed.svg").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
