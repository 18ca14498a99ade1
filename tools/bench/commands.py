"""Times the commands and the file readers as a user meets them, each on inputs of rising size."""
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

# What is timed, the size of its input, and the arguments.
Job = tuple[str, str, list[str]]


def write_suite(name: str, **suite: object) -> str:
    Path(name).write_text(json.dumps(suite))
    return name


def report_jobs(cells: int) -> Iterator[Job]:
    """Each job reads what those before it wrote."""
    size = f"{cells:,} cells"
    samplers = ["independent", "jittered", "sobol", "halton", "lattice"]
    estimators = ["plain", "antithetic", *({"use": "roulette", "q": step / 20} for step in range(1, 19))]
    integrands = [{"use": "genz-oscillatory", "dimension": 3, "instance": instance}
                  for instance in range(1, 1 + cells // (len(samplers) * len(estimators)))]
    suite = write_suite("suite.json", integrands=integrands, estimators=estimators, samplers=samplers,
                        samples=[16, 64, 256], replicates=64)
    run = ["run", suite, "--no-timing", "-o"]
    yield "run", size, [*run, "report.json"]
    yield "run, half", size, [*run, "1.json", "--shard", "1/2", "--seed", "2"]
    yield "run, other half", size, [*run, "2.json", "--shard", "2/2", "--seed", "2"]
    yield "merge", size, ["merge", "1.json", "2.json", "-o", "merged.json"]
    yield "check", size, ["check", "report.json", "merged.json"]
    yield "show", size, ["show", "report.json"]
    yield "plot", size, ["plot", "report.json", "-o", "plots", "--format", "html"]


def reader_jobs(rows: int) -> Iterator[Job]:
    Path("table.csv").write_text("estimator,samples,estimate\n" + "".join(
        f"method-{row % 10},{16 << row // 10 % 4},{random.gauss(1, 0.1)!r}\n" for row in range(rows)))
    yield "analyze", f"{rows:,} rows", ["analyze", "table.csv", "--exact", "1", "-o", "table.json"]

    points = np.random.default_rng(1).random((rows, 2))
    np.save("points.npy", points)
    np.savetxt("points.txt", points)
    for path in ("points.txt", "points.npy"):
        suite = write_suite("points.json", integrands=["disk"], estimators=["plain"], samples=[rows],
                            samplers=[{"use": "file", "path": path}])
        yield f"run on {path}", f"{rows:,} points", ["run", suite, "-o", "points.report.json"]


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def print_row(program: Path, job: Job) -> None:
    name, size, arguments = job
    start = children_seconds()
    done = subprocess.run([program, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(f"{name} failed:\n{done.stderr}")
    print(f"| {name} | {size} | {children_seconds() - start:.2f} |")


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    random.seed(1)
    print("| command | input | CPU seconds |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for jobs in (*map(report_jobs, (100, 2_000, 20_000)), *map(reader_jobs, (1_000, 100_000, 1_000_000))):
            for job in jobs:
                print_row(program, job)


if __name__ == "__main__":
    main()
