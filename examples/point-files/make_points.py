"""Stands for another program's sampler: writes multi-jittered point sets for suite.json, beside it."""
from pathlib import Path

import numpy as np

SETS = 64


def multi_jittered(side: int, random: np.random.Generator) -> list[tuple[float, float]]:
    """One point in each cell of the grid, and in each of the side^2 strips along either axis."""
    across = [random.permutation(side) for _ in range(side)]
    down = [random.permutation(side) for _ in range(side)]
    return [((i + (across[i][j] + random.random()) / side) / side,
             (j + (down[j][i] + random.random()) / side) / side) for i in range(side) for j in range(side)]


def main() -> None:
    random = np.random.default_rng(1)
    for side in (4, 8, 16, 32):
        sets = [multi_jittered(side, random) for _ in range(SETS)]
        np.save(Path(__file__).with_name(f"points-{side * side}.npy"), np.array(sets))


if __name__ == "__main__":
    main()
