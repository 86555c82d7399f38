"""Results as Markdown tables, as plain columns and as an SVG chart."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from xml.sax.saxutils import escape


class AtLeast(float):
    """A figure that would be larger, had a run not been cut off."""


Row = dict[str, str | int | float]


@dataclass(frozen=True)
class Table:
    """Rows with the same keys; the first names the row."""

    title: str
    rows: list[Row]

    def markdown(self) -> str:
        header = list(dict.fromkeys(key for row in self.rows for key in row))
        lines = [header, *([_cell(row.get(key, "")) for key in header] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        padded = [[first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])] for first, *rest in lines]
        rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
        padded.insert(1, rule)
        return f"{self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in padded)

    def json(self) -> list[dict[str, object]]:
        return [
            {key: {"at_least": value} if isinstance(value, AtLeast) else value for key, value in row.items()}
            for row in self.rows
        ]


def _cell(value: str | int | float) -> str:
    if isinstance(value, str):
        return value
    decimals = 0 if isinstance(value, int) or abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    return f"{'> ' if isinstance(value, AtLeast) else ''}{value:,.{decimals}f}"


def summary(ratios: Sequence[float], higher_is_better: bool = False) -> dict[str, float]:
    """What stands below a column of ratios, by the name of the row."""
    mean = geometric_mean(ratios) if min(ratios) > 0 else 0.0
    return {"geometric mean": mean, "worst": min(ratios) if higher_is_better else max(ratios)}


def plain_line(name: str, name_width: int, cells: Iterable[str], cell_width: int) -> str:
    return name.ljust(name_width) + "".join(cell.rjust(cell_width) for cell in cells)


_COLOURS = ("#0072b2", "#56b4e9", "#d55e00", "#999999")


def chart(title: str, series: list[str], groups: dict[str, list[float]]) -> str:
    """Horizontal bars: one group per module, one bar per series."""
    left, span, bar, top = 70, 560, 15, 62
    group_height = bar * len(series) + 14
    bottom = top + group_height * len(groups)
    largest = max(value for values in groups.values() for value in values)
    step = 5 * math.ceil(largest / 30)
    scale = span / (step * math.ceil(largest / step))

    def text(x: float, y: float, content: str, extra: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" {extra}>{escape(content)}</text>'

    def box(x: float, y: float, width: float, height: float, fill: str) -> str:
        return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{fill}"/>'

    width, height = left + span + 50, bottom + 24
    parts = [box(0, 0, width, height, "white"), text(left, 20, title, 'font-size="14" font-weight="bold"')]
    for index, name in enumerate(series):
        x = left + index * span / len(series)
        parts += [box(x, 33, 11, 11, _COLOURS[index]), text(x + 16, 43, name)]
    for tick in range(0, round(span / scale) + 1, step):
        x = left + tick * scale
        parts += [
            box(x, top - 6, 1, bottom - top, "#dddddd"),
            text(x, bottom + 10, f"{tick}x", 'text-anchor="middle"'),
        ]
    for row, (name, values) in enumerate(groups.items()):
        y = top + row * group_height
        parts.append(text(left - 8, y + bar * len(series) / 2 + 3, name, 'text-anchor="end"'))
        for index, value in enumerate(values):
            parts.append(box(left, y + index * bar, value * scale, bar - 2, _COLOURS[index]))
            parts.append(text(left + value * scale + 4, y + index * bar + 11, f"{value:.1f}x"))
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, *parts, "</svg>", ""])
