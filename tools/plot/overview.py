"""What the page says of all integrands together."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from .data import Data, Entry, Integrand, Json
from .model import Chart, Curve, Plot, make_series, rounded
from .style import Palette, family

TECHNIQUE = re.compile(r"\btechnique=[^,()]*")
GRAVE_PROBLEMS = ("failed", "biased against theory")
PROBLEMS = (*GRAVE_PROBLEMS, "inconclusive", "biased, as theory expects")


@dataclass
class Problem:
    """The cells of one integrand that have the same verdict and the same kinds of warning."""

    integrand: int
    entries: list[Entry]
    reasons: list[str]


def winners(integrand: Integrand, target: int) -> list[Entry]:
    tied = [entry for entry in integrand.entries if entry.standings[target]["rank"] == 1]
    return sorted(tied, key=lambda entry: float(entry.standings[target]["cost"]))


def problem_kind(cell: Json) -> str:
    if cell["verdict"] != "biased":
        return str(cell["verdict"])
    return "biased, as theory expects" if cell["expected_bias"] else "biased against theory"


def reasons(cell: Json) -> list[str]:
    return [warning["message"] for warning in cell["warnings"]]


def problems(data: Data) -> dict[str, list[Problem]]:
    """By kind, the gravest first."""
    groups: dict[str, dict[object, Problem]] = {kind: {} for kind in PROBLEMS}
    for index, integrand in enumerate(data.integrands):
        for entry in integrand.entries:
            if (kind := problem_kind(entry.cell)) in groups:
                key = index, entry.estimator["use"], frozenset(w["code"] for w in entry.cell["warnings"])
                groups[kind].setdefault(key, Problem(index, [], reasons(entry.cell))).entries.append(entry)
    return {kind: list(group.values()) for kind, group in groups.items() if group}


def columns(data: Data, target: int) -> dict[str, dict[int, Entry]]:
    """Each configuration's entry for each integrand that it ran on; those that do best come first."""
    # Where each integrand has techniques of its own, their columns would be nearly empty, so they share one.
    uses = Counter(entry.label for integrand in data.integrands for entry in integrand.entries
                   if TECHNIQUE.search(entry.label))
    fold = 2 * uses.total() < len(uses) * len(data.integrands)
    found: dict[str, dict[int, Entry]] = defaultdict(dict)
    score: Counter[str] = Counter()
    for index, integrand in enumerate(data.integrands):
        for entry in sorted(integrand.entries, key=lambda item: item.standings[target]["cost"] or math.inf):
            label = TECHNIQUE.sub("best technique", entry.label) if fold else entry.label
            if found[label].setdefault(index, entry) is entry and (rank := entry.standings[target]["rank"]):
                score[label] += 1000 - 1000 * (rank - 1) // len(integrand.entries)
    return dict(sorted(found.items(), key=lambda column: -score[column[0]]))


def heat_map(data: Data, target: int) -> list[Json]:
    """Columns, whose cells are a cost as a multiple of the integrand's best, or why there is none."""
    def cell(standing: Json) -> object:
        return standing["reason"] or rounded(standing["behind_best"])

    def heading(label: str, entry: Entry) -> Json:
        return {"label": label, "estimator": family(entry.estimator), "sampler": family(entry.sampler)}

    return [
        heading(label, next(iter(column.values())))
        | {"cells": {index: cell(entry.standings[target]) for index, entry in column.items()},
           "wins": [index for index, entry in column.items() if entry.standings[target]["rank"] == 1]}
        for label, column in columns(data, target).items()
    ]


def profile_plot(data: Data, target: int, palette: Palette) -> Plot:
    """The share of all integrands that each configuration solves within a budget."""
    ranked = [(integrand, entry) for integrand in data.integrands for entry in integrand.entries
              if entry.standings[target]["rank"]]
    timed = (all(integrand.rankings[target]["by_time"] for integrand, _ in ranked)
             and len({data.reports[entry.source]["context"]["cpu"] for _, entry in ranked}) == 1)

    def curve(column: dict[int, Entry]) -> Curve:
        standings = [entry.standings[target] for entry in column.values()]
        costs = sorted(rounded(item["cost" if timed else "samples"]) for item in standings if item["rank"])
        shares = [rounded((solved + 1) / len(data.integrands)) for solved in range(len(costs))]
        return Curve("profile", "measured", costs, shares)

    chart = Chart(
        "profile", "Share of integrands solved", "CPU time allowed" if timed else "samples allowed",
        f"solved to a relative error of {data.targets[target]:g}",
        "Higher and further left is better. Every integrand counts: where a configuration fails, is too "
        "biased, is inconclusive or was not run, that integrand stays unsolved. Large budgets are "
        "extrapolated.",
        "seconds" if timed else "log", "share")
    lines = ((next(iter(column.values())), label, [curve(column)])
             for label, column in columns(data, target).items())
    return Plot("solved", "All integrands", [chart], make_series(palette, lines))
