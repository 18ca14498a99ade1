"""Times whole runs of NumPy integrands, traced and interpreted, beside the best NumPy loops over them.

The functions are well-known test problems, written with the idioms that tutorials use for them.
"""
import os
import time
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np  # noqa: E402
from scipy import stats  # noqa: E402

import varbench as vb  # noqa: E402

Function = Callable[[Any], Any]
Domain = list[tuple[float, float]]

SAMPLES = 1 << 16
CUBE = [(0.0, 1.0)]
WEIGHTS = np.array([0, 1, 4.5, 9, 99, 99, 99, 99])
FREQUENCIES = np.linspace(0.5, 2.5, 6)


def keister(x: Any) -> Any:
    z = stats.norm.ppf(x) / np.sqrt(2)
    return np.pi ** (x.shape[1] / 2) * np.cos(np.sqrt((z ** 2).sum(1)))


def ishigami(x: Any, a: float = 7, b: float = 0.1) -> Any:
    return np.sin(x[:, 0]) + a * np.sin(x[:, 1]) ** 2 + b * x[:, 2] ** 4 * np.sin(x[:, 0])


def borehole(x: Any) -> Any:
    rw, r, tu, hu, tl, hl, length, kw = x.T
    log_ratio = np.log(r / rw)
    resistance = log_ratio * (1 + 2 * length * tu / (log_ratio * rw**2 * kw) + tu / tl)
    return 2 * np.pi * tu * (hu - hl) / resistance


def asian_call(u: Any, spot: float = 100, strike: float = 100, rate: float = 0.05, sigma: float = 0.2) -> Any:
    dt = 1 / u.shape[1]
    steps = (rate - 0.5 * sigma ** 2) * dt + sigma * np.sqrt(dt) * stats.norm.ppf(u)
    prices = spot * np.exp(np.cumsum(steps, axis=1))
    return np.exp(-rate) * np.maximum(prices.mean(axis=1) - strike, 0)


def narrow_gaussian(x: Any) -> Any:
    distance = 0.0
    for axis in range(x.shape[1]):
        distance += (x[:, axis] - 0.5) ** 2
    return np.exp(-100 * distance) * (100 / np.pi) ** (x.shape[1] / 2)


PROBLEMS: dict[str, tuple[Function, Domain]] = {
    "darts": (lambda x: 4 * (x[:, 0] ** 2 + x[:, 1] ** 2 <= 1), CUBE * 2),
    "bell": (lambda x: np.exp(-(x ** 2).sum(axis=1)), CUBE * 6),
    "narrow Gaussian": (narrow_gaussian, CUBE * 4),
    "Keister": (keister, CUBE * 5),
    "Ishigami": (ishigami, [(-np.pi, np.pi)] * 3),
    "Sobol's g": (lambda x: np.prod((np.abs(4 * x - 2) + WEIGHTS) / (1 + WEIGHTS), axis=1), CUBE * 8),
    "Genz oscillatory": (lambda x: np.cos(2 * np.pi * 0.3 + x @ FREQUENCIES), CUBE * 6),
    "Genz corner peak": (lambda x: (1 + np.sum(FREQUENCIES * x, axis=1)) ** -7, CUBE * 6),
    "borehole": (borehole, [(0.05, 0.15), (100, 50000), (63070, 115600), (990, 1110), (63.1, 116), (700, 820),
                            (1120, 1680), (9855, 12045)]),
    "Asian call": (asian_call, CUBE * 16),
}


def seconds(action: Callable[[], Any]) -> float:
    """The least CPU time of three calls, or of fewer if they are long."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 0.5:
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return min(times)


def numpy_loop(f: Function, domain: Domain, block: int, order: Any, samples: int) -> float:
    """With NumPy's quickest generator, and one array for all blocks."""
    generator = np.random.Generator(np.random.SFC64(1))
    x = np.empty((block, len(domain)), order=order)
    low, high = np.array(domain).T
    is_cube, total = domain == CUBE * len(domain), 0.0
    for _ in range(samples // block):
        generator.random(out=x)
        if not is_cube:
            x *= high - low
            x += low
        total += f(x).sum()
    return float(total * np.prod(high - low) / samples)


def loop_nanoseconds(f: Function, domain: Domain, order: str) -> float:
    samples = 2 * SAMPLES
    return min(1e9 * seconds(partial(numpy_loop, f, domain, 1 << bits, order, samples)) / samples
               for bits in range(11, 16))


def plain_cell(integrand: vb.Integrand, samples: int, replicates: int) -> dict[str, Any]:
    return vb.run([integrand], estimators=["plain"], samplers=["independent"], samples=[samples],
                  replicates=replicates, threads=1, timing=False, probes=False, progress=False).cells[0]


def run_nanoseconds(f: Function, domain: Domain, exact: dict[str, Any], trace: bool) -> float:
    """All of `run`: examining and tracing the function, sampling, and judging."""
    samples, replicates = 4 * SAMPLES if trace else SAMPLES, 256

    def run() -> None:
        cell = plain_cell(vb.integrand("f", f, domain, trace=trace, **exact), samples, replicates)
        assert cell["python"]["traced"] == trace and cell["verdict"] == "no-bias-found", cell
    return 1e9 * seconds(run) / (samples * replicates)


def main() -> None:
    print("\nNanoseconds a sample. The loops are at their best block size, in C or Fortran order.\n\n"
          "| NumPy integrand | d | C loop | Fortran loop | traced run | interpreted run | C loop / traced "
          "| best loop / traced | interpreted / best loop |\n|---" + "|--:" * 8 + "|")
    ratios = []
    for name, (f, domain) in PROBLEMS.items():
        # The loops compute no reference value, so the timed runs are given it.
        cell = plain_cell(vb.integrand("f", f, domain, reference=2**24), 16, 2)
        exact = {"exact": cell["exact"], "exact_error": cell["exact_error"]}
        rows, columns = (loop_nanoseconds(f, domain, order) for order in "CF")
        traced, interpreted = (run_nanoseconds(f, domain, exact, trace) for trace in (True, False))
        ratios.append((rows / traced, min(rows, columns) / traced, interpreted / min(rows, columns)))
        print(f"| {name} | {len(domain)} | {rows:.3g} | {columns:.3g} | {traced:.3g} | {interpreted:.3g} "
              "| {:.1f}x | {:.1f}x | {:.2f} |".format(*ratios[-1]), flush=True)
    means = map(geometric_mean, zip(*ratios))
    print("| geometric mean | | | | | | {:.1f}x | {:.1f}x | {:.2f} |".format(*means))


if __name__ == "__main__":
    main()
