"""SVG plots of a speed claim. Every axis starts at zero."""

import math
from xml.etree.ElementTree import Element

from stepseal.receipts.timings import rounded
from stepseal.receipts.viewing import Pairs
from stepseal.report.markup import el

_WIDTH, _LEFT, _RIGHT = 520, 56, 450
_TOP, _ROW, _TALLEST = 34, 18, 240
_ARMS = ("baseline", "candidate")


def plot_pairs(pairs: Pairs) -> Element:
    """A row for each pair, with both arms on one axis."""
    longest = max(map(max, pairs.seconds))
    step = _tick_step(longest)
    ticks = [step * count for count in range(math.ceil(longest / step) + 1)]
    row = min(_ROW, _TALLEST / len(pairs.seconds))
    bottom = _TOP + row * len(pairs.seconds)

    def x(seconds: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * seconds / ticks[-1], 1)

    marks = []
    for tick in ticks:
        marks.append(el("line.rule", x1=x(tick), x2=x(tick), y1=_TOP - 4, y2=bottom + 2))
        marks.append(el("text.tick", _time(tick, longest), x=x(tick), y=bottom + 16))
    for index, pair in enumerate(pairs.seconds):
        y = round(_TOP + row * (index + 0.5), 1)
        marks.append(el("line.link", x1=x(pair[0]), x2=x(pair[1]), y1=y, y2=y))
        for arm, seconds in zip(_ARMS, pair, strict=True):
            tip = el("title", f"pair {index + 1}, {arm}: {_time(seconds, seconds)}")
            marks.append(el(f"circle.{arm}", tip, cx=x(seconds), cy=y, r=4))
        if row >= 12:
            marks.append(el("text", f"pair {index + 1}", x=0, y=y + 4))
            marks.append(el("text.ratio", rounded(pair[0] / pair[1]), x=_WIDTH, y=y + 4))
    label = f"{pairs.label}: the seconds that each arm took in each pair"
    box = f"0 0 {_WIDTH} {bottom + 24:g}"
    return el("svg", _legend(row >= 12), marks, viewBox=box, role="img", aria_label=label)


def plot_history(pairs: Pairs) -> Element:
    """A column for each receipt, oldest first: the median speed-up, on a line for its spread."""
    past, top, bottom = pairs.history, 12, 132
    bound = pairs.min_speedup or (1 / pairs.max_slowdown if pairs.max_slowdown else 0)
    highest = max(bound, *(each.speedup.most for each in past))
    step = _tick_step(highest)
    ticks = [step * count for count in range(math.ceil(highest / step) + 1)]

    def y(ratio: float) -> float:
        return round(bottom - (bottom - top) * ratio / ticks[-1], 1)

    marks = []
    for tick in ticks:
        marks.append(el("line.rule", x1=_LEFT, x2=_RIGHT, y1=y(tick), y2=y(tick)))
        marks.append(el("text.ratio", f"{tick:g}", x=_LEFT - 8, y=y(tick) + 4))
    if bound:
        marks.append(el("line.bound", x1=_LEFT, x2=_RIGHT, y1=y(bound), y2=y(bound)))
        marks.append(el("text", "claimed", x=_RIGHT + 6, y=y(bound) + 4))
    every = math.ceil(len(past) / 5)  # of the commits that there is room to name
    for index, (commit, date, cpu, speedup) in enumerate(past):
        x = round(_LEFT + (_RIGHT - _LEFT) * (index + 0.5) / len(past), 1)
        name = commit[:7] or "uncommitted"
        tip = el("title", f"{name}, {date}, {cpu}: {rounded(speedup.median)}")
        marks.append(el("line.link", x1=x, x2=x, y1=y(speedup.least), y2=y(speedup.most)))
        marks.append(el("circle.candidate", tip, cx=x, cy=y(speedup.median), r=4))
        if (len(past) - 1 - index) % every == 0:
            marks.append(el("text.tick", name, x=x, y=bottom + 16))
            marks.append(el("text.tick", date, x=x, y=bottom + 30))
    label = f"{pairs.label}: the speed-up in each receipt of git's history"
    return el("svg", marks, viewBox=f"0 0 {_WIDTH} {bottom + 38}", role="img", aria_label=label)


def _legend(with_ratios: bool) -> list[Element]:
    marks = [el("text.ratio", "speed-up", x=_WIDTH, y=16)] if with_ratios else []
    for index, arm in enumerate(_ARMS):
        left = _LEFT + 96 * index
        marks += [el(f"circle.{arm}", cx=left, cy=12, r=4), el("text", arm, x=left + 9, y=16)]
    return marks


def _tick_step(longest: float) -> float:
    power = 10.0 ** math.floor(math.log10(longest / 5))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if longest <= 5 * power * factor)


def _time(seconds: float, scale: float) -> str:
    unit, per_second = (
        ("s", 1) if scale >= 0.5 else ("ms", 1e3) if scale >= 5e-4 else ("\N{MICRO SIGN}s", 1e6)
    )
    return f"{seconds * per_second:.4g} {unit}"
