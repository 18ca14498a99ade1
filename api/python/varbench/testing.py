"""Assertions for pytest, which share their rules with the GoogleTest matchers.

    cell = measure(bell, "importance", "sobol")
    assert_unbiased(cell)
    assert_converges_at_rate(cell, -1.5, tolerance=0.2)

A cell that failed or is inconclusive passes none of them.
"""
from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._report import Json
from ._running import progress_bar, run, turns
from ._suite import Code

# pytest then points at the caller's line.
__tracebackhide__ = True


def measure(integrand: Any, estimator: Any = "plain", sampler: Any = "independent", *,
            samples: Iterable[int] = (64, 256, 1024, 4096), replicates: int = 1024, seed: int = 1) -> Json:
    """Runs one cell, without timing. Each part is anything that `run` takes in its lists."""
    cells = run([integrand], estimators=[estimator], samplers=[sampler], samples=samples,
                replicates=replicates, seed=seed, timing=False, probes=False, progress=False).cells
    if len(cells) != 1:
        raise ValueError(f"measure: that is {len(cells)} cells; give one value for each option, and name the "
                         "technique")
    return cells[0]


def _expect(outcome: tuple[bool, str], wanted: str) -> None:
    holds, evidence = outcome
    if not holds:
        raise AssertionError(f"expected {wanted}, but got {evidence}")


def assert_unbiased(cell: Mapping[str, Any]) -> None:
    """The verdict must be no-bias-found. `cell` is from `measure`, or from a report's cells."""
    _expect(_core.is_unbiased(json.dumps(cell)), "an unbiased cell")


def assert_variance_below(cell: Mapping[str, Any], limit: float) -> None:
    """The whole interval of the variance, at the largest N, must be below the limit."""
    _expect(_core.has_variance_below(json.dumps(cell), limit), f"a variance below {limit}")


def assert_converges_at_rate(cell: Mapping[str, Any], rate: float, tolerance: float = 0.1) -> None:
    """The whole interval of the slope of log RMSE against log N must be within `tolerance` of `rate`."""
    _expect(_core.converges_at_rate(json.dumps(cell), rate, tolerance), f"a rate of {rate} ± {tolerance}")


def assert_samples_its_pdf(integrand: Any, technique: str, *, seed: int = 1) -> None:
    """The samples of the integrand's technique of this name must follow its pdf."""
    with turns.take(), progress_bar(False) as show:
        code = Code()
        suite = code.json({"integrands": [integrand]})
        outcome = _core.samples_its_pdf(suite, code, technique, seed, show)
    _expect(outcome, "a technique that samples its pdf")
