"""An estimator has a colour, a sampler has a dash, and each line of a figure has a marker of its own."""

import zlib
from dataclasses import dataclass
from itertools import cycle
from typing import Iterable, Sequence, TypeVar

from .data import Data, Entry, Json

# From the palettes for colour-blind readers by Okabe and Ito, and by Paul Tol.
COLOURS = {
    "plain": "#333333", "importance": "#e69f00", "mis": "#0072b2", "stratified": "#009e73",
    "roulette": "#d55e00", "splitting": "#cc79a7", "mis-one-sample": "#56b4e9", "mis-optimal": "#332288",
    "truncate": "#882255", "antithetic": "#999933", "control-variate": "#44aa99",
    "self-normalized": "#aa4499", "resampled": "#117733", "vegas": "#cc6677",
}
# Lengths of dashes and gaps, in line widths.
DASHES: dict[str, tuple[int, ...]] = {
    "independent": (), "jittered": (1, 1), "sobol": (4, 2), "latin-hypercube": (5, 1, 1, 1),
    "halton": (2, 2), "lattice": (8, 2), "padded": (4, 1, 1, 1, 1, 1), "file": (1, 3),
}
# Plotly's names, and matplotlib's.
MARKERS = {
    "circle": "o", "square": "s", "triangle-up": "^", "diamond": "D", "triangle-down": "v", "cross": "P",
    "x": "X", "star": "*", "triangle-left": "<", "triangle-right": ">", "pentagon": "p", "diamond-tall": "d",
}

Look = TypeVar("Look")


@dataclass(frozen=True)
class Style:
    colour: str
    dash: tuple[int, ...]
    marker: str


def family(description: Json) -> str:
    """What an estimator or sampler is, whatever its options."""
    known = description["use"] in COLOURS or description["use"] in DASHES
    return str(description["use"] if known else description["id"].partition("(")[0] or description["id"])


def pick(choices: Sequence[Look], name: str) -> Look:
    """The same choice for a name in every run."""
    return choices[zlib.crc32(name.encode()) % len(choices)]


def extended(fixed: dict[str, Look], families: Iterable[str]) -> dict[str, Look]:
    """Gives users' own families the looks that the built-in ones leave free, and then the others."""
    present = set(families)
    spare = cycle(sorted(fixed, key=present.__contains__))
    return fixed | {name: fixed[next(spare)] for name in sorted(present - fixed.keys())}


def mixed(colour: str, towards: int, share: float) -> str:
    return "#" + bytes(round(part + (towards - part) * share) for part in bytes.fromhex(colour[1:])).hex()


class Palette:
    """It depends on the whole reports, so that a filter changes no colour."""

    def __init__(self, data: Data) -> None:
        def families(kind: str) -> list[str]:
            return [family(description) for report in data.reports.values() for description in report[kind]]

        entries = [entry for integrand in data.integrands for entry in integrand.entries]
        self.colours = extended(COLOURS, families("estimators") + [family(e.estimator) for e in entries])
        self.dashes = extended(DASHES, families("samplers") + [family(e.sampler) for e in entries])

    def colour(self, estimator: Json) -> str:
        """Variants of an estimator are shades of its colour."""
        colour = self.colours[family(estimator)]
        if estimator["id"] == family(estimator):
            return colour
        return mixed(colour, *pick([(0, 0.4), (0, 0.2), (255, 0.3)], estimator["id"]))

    def styles(self, entries: Iterable[Entry]) -> list[Style]:
        """A configuration keeps its marker unless an earlier entry has taken it."""
        styles, free = [], list(MARKERS)
        for entry in entries:
            wanted = "circle" if entry.name == "plain/independent" else pick(list(MARKERS)[1:], entry.name)
            marker = wanted if wanted in free else free[-1]
            free = [other for other in free if other != marker] or list(MARKERS)
            styles.append(Style(self.colour(entry.estimator), self.dashes[family(entry.sampler)], marker))
        return styles
