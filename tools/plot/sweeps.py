"""Efficiency against a numeric option that a suite gives several values."""

from collections import defaultdict
from typing import Any, Hashable, Iterable, Iterator, Sequence, TypeVar

from .data import Entry, Integrand, Json
from .labels import is_number, without_option
from .model import Chart, Curve, Plot, interval_curve, make_series
from .style import Palette

Item = TypeVar("Item")
# An option's values, each with what has that value.
Sweep = dict[float, Item]
# A yardstick further away than this factor would flatten the sweep.
YARDSTICK_REACH = 30


def flattened(options: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in options.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        elif name not in ("name", "label"):
            yield prefix + name, value


def find_sweeps(items: Iterable[tuple[Item, Json, Hashable]]) -> dict[str, list[Sweep[Item]]]:
    """For each option, the groups that differ in it alone. An item has a description, and more to match."""
    groups: dict[tuple[str, Hashable], Sweep[Item]] = defaultdict(dict)
    for item, description, rest in items:
        options = dict(flattened(description["options"]))
        for name, value in options.items():
            if is_number(value):
                groups[name, (description["use"], repr(options | {name: None}), rest)][value] = item
    sweeps = defaultdict(list)
    for (name, _), group in groups.items():
        if len(group) > 1:
            sweeps[name].append(group)
    return sweeps


def sweep_plot(name: str, title: str, option: str, sweeps: Sequence[Sweep[Entry]], timed: bool,
               yardstick: Entry | None, palette: Palette) -> Plot:
    def curve(sweep: Sweep[Entry]) -> Curve:
        # Relative to each integral, as these differ along a sweep of the integrand.
        points = []
        for value, entry in sorted(sweep.items()):
            interval = entry.latest and entry.latest["efficiency" if timed else "variance"]
            if interval and interval["value"] > 0 and entry.cell["verdict"] == "no-bias-found":
                scale = entry.cell["error_scale"] if timed else 1 / entry.cell["error_scale"]
                points.append((value, {end: number * scale * scale for end, number in interval.items()}))
        return interval_curve("sweep", "measured", points, 1)

    def line(sweep: Sweep[Entry]) -> tuple[Entry, str, list[Curve]]:
        entry = min(sweep.values(), key=lambda member: len(member.name))
        labels = {without_option(member.label, option) for member in sweep.values()}
        # Users may give each value a name, none of which suits the whole line.
        label = labels.pop() if len(labels) == 1 else f"{entry.estimator['use']}/{entry.sampler['use']}"
        return entry, label, [curve(sweep)]

    values = [value for sweep in sweeps for value in sweep]
    measure = "Efficiency" if timed else "Variance"
    reading = ("Higher is better: efficiency is 1 / (relative variance × seconds)" if timed else
               "Lower is better. Without comparable times this is the relative variance, not the efficiency")
    chart = Chart(
        "sweep", f"{measure} against {option}", option, "efficiency (1/s)" if timed else "relative variance",
        f"{reading}, at the largest N. Cells that are biased, inconclusive or exact have no point.",
        "log" if max(values) >= 16 * min(values) > 0 else "linear")
    lines = [item for item in map(line, sweeps) if item[2][0].x]
    if yardstick and lines and not any(yardstick in sweep.values() for sweep in sweeps):
        level = curve({min(values): yardstick, max(values): yardstick})
        heights = [y for _, _, curves in lines for y in curves[0].y]
        if level.y and min(heights) / YARDSTICK_REACH < level.y[0] < max(heights) * YARDSTICK_REACH:
            lines.append((yardstick, yardstick.label, [level]))
    return Plot(f"{name} by {option}", title, [chart], make_series(palette, lines))


def sweep_plots(integrands: Sequence[Integrand], target: int,
                palette: Palette) -> dict[Integrand, list[Plot]]:
    """A sweep over an option of the integrand is listed, as one object, under each integrand in it."""
    plots: dict[Integrand, list[Plot]] = {integrand: [] for integrand in integrands}

    def add(name: str, title: str, members: Sequence[Integrand], option: str,
            sweeps: Sequence[Sweep[Entry]]) -> None:
        if not sweeps:
            return
        timed = all(member.rankings[target]["by_time"] for member in members)
        yardsticks = (entry for entry in members[0].entries
                      if len(members) == 1 and entry.name == members[0].rankings[target]["reference"])
        plot = sweep_plot(name, title, option, sweeps, timed, next(yardsticks, None), palette)
        for member in members if plot.series else []:
            plots[member].append(plot)

    for integrand in integrands:
        for varied, fixed in (("estimator", "sampler"), ("sampler", "estimator")):
            candidates = ((entry, getattr(entry, varied), (entry.cell[fixed], entry.source))
                          for entry in integrand.entries)
            for option, sweeps in find_sweeps(candidates).items():
                add(integrand.name, integrand.label, [integrand], option, sweeps)

    for option, groups in find_sweeps((item, item.description, None) for item in integrands).items():
        for group in groups:
            by_name: dict[str, Sweep[Entry]] = defaultdict(dict)
            for value, member in sorted(group.items(), reverse=True):
                for entry in member.entries:
                    by_name[entry.name][value] = entry
            add(without_option(member.name, option), without_option(member.label, option),
                list(group.values()), option, [sweep for sweep in by_name.values() if len(sweep) > 1])
    return plots
