"""Draws the single calls and the pipelines of `tests/bench/run --table=FILE` as an SVG bar chart. It needs no GPU."""

import argparse
import csv
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

GROUPS = ("single calls", "pipelines and awkward shapes")

# The page shows through, so each colour is a mid-tone that stands out on both white and black.
INK = "#737c87"
SWEEP = "#2f81f7"
PEER = "#d4811c"

WIDTH = 760
LEFT = 180  # of the bars
RIGHT = WIDTH - 50
TOP = 62  # of the first group
ROW = 28
BAR = 10
TICK = 0.25


@dataclass
class Row:
    name: str
    group: str
    sweep: float  # shares of the copy's speed
    peer: float


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return [
            Row(line["name"], line["group"], *(float(line["floor"]) / float(line[side]) for side in ("sweep", "peer")))
            for line in csv.DictReader(file, delimiter="\t")
            if line["group"] in GROUPS
        ]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}"{style and " " + style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{BAR}" rx="1.5" fill="{colour}"/>'


def legend() -> Iterator[str]:
    yield text(0, 16, "Speed as a share of a device copy of the same bytes", 'font-size="15" font-weight="600"')
    for x, colour, label in ((0, SWEEP, "sweep"), (80, PEER, "CUB, or CUDA kernels where CUB has no call")):
        yield bar(x, 28, 14, colour)
        yield text(x + 20, 28 + BAR, label)


def grid(top: float, bottom: float, scale: float) -> Iterator[str]:
    for share in (step * TICK for step in range(round(1 / TICK) + 1)):
        x = LEFT + share * scale
        opacity = 0.8 if share == 1 else 0.25
        yield f'<path d="M{x:.1f} {top}V{bottom}" stroke="{INK}" stroke-opacity="{opacity}"/>'
        yield text(x, bottom + 14, "copy" if share == 1 else f"{share:.0%}", 'text-anchor="middle" font-size="11"')


def bars(row: Row, top: float, scale: float) -> Iterator[str]:
    yield text(LEFT - 10, top + BAR + 5, row.name, 'text-anchor="end"')
    for y, share, colour in ((top, row.sweep, SWEEP), (top + BAR + 1, row.peer, PEER)):
        yield bar(LEFT, y, share * scale, colour)
    yield text(RIGHT + 8, top + BAR + 5, f"{row.sweep / row.peer:.2f}x")


def chart(rows: list[Row]) -> str:
    scale = (RIGHT - LEFT) / max(1, *(max(row.sweep, row.peer) for row in rows))
    parts = list(legend())
    y = TOP
    for group in GROUPS:
        members = [row for row in rows if row.group == group]
        if not members:
            continue
        parts.append(text(0, y + 8, group.capitalize(), 'font-weight="600"'))
        parts.append(text(WIDTH - 4, y + 8, "speed-up", 'text-anchor="end" font-size="11"'))
        y += 16
        parts += grid(y, y + ROW * len(members), scale)
        for row in members:
            parts += bars(row, y + (ROW - 2 * BAR) // 2, scale)
            y += ROW
        y += ROW
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" viewBox="0 0 {WIDTH} {y}" role="img" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}">\n'
        "  <title>sweep and its peer on each workload, as shares of a device copy's speed</title>\n"
        + "".join(f"  {part}\n" for part in parts)
        + "</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="the file that --table wrote")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    try:
        rows = read_rows(arguments.table)
        if not rows:
            sys.exit(f"{arguments.table} has no single call and no pipeline")
        arguments.chart.write_text(chart(rows), encoding="utf-8")
    except OSError as error:
        sys.exit(str(error))
    except (KeyError, TypeError, ValueError, ZeroDivisionError) as error:
        sys.exit(f"{arguments.table} is not a table that tests/bench/run --table wrote: {error!r}")


if __name__ == "__main__":
    main()
