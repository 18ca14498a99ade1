"""Stands for any outside program: estimates pi in two ways, and prints a row for each estimate.

    python3 estimate_pi.py > pi.csv
    varbench analyze pi.csv --exact pi
"""
import math
import random
import time

REPLICATES = 128


def darts(samples: int) -> float:
    return 4 * sum(math.hypot(random.random(), random.random()) < 1 for _ in range(samples)) / samples


def heights(samples: int) -> float:
    return 4 * sum(math.sqrt(1 - random.random()**2) for _ in range(samples)) / samples


def main() -> None:
    random.seed(1)
    print("estimator,samples,estimate,seconds")
    for estimator in (darts, heights):
        for samples in (64, 256, 1024):
            for _ in range(REPLICATES):
                start = time.perf_counter()
                estimate = estimator(samples)
                print(estimator.__name__, samples, estimate, time.perf_counter() - start, sep=",")


if __name__ == "__main__":
    main()
