"""stencil.py JOB: synchronous value iteration, written for one kind of grid and compiled by Numba.

The grid has four moves that slip to either side, and pays for entering a cell. JOB is JSON with the paths
`grid` (a CSV of row, col, paid and ends for each cell that is no wall) and `values`, `gamma`, `slip`, and
either `sweeps`, or `tolerance` and `limit`, the seconds to beat. Only the sweeps are timed. Prints JSON;
`difference` is the largest gap to gridlab's values, and is missing if the limit came first.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numba import njit

Array = Any
Sweep = Callable[[Array, int], None]


def compile_sweep(wall: Array, paid: Array, keep: Array, gamma: float, slip: float) -> Sweep:
    """Returns a function that sweeps values a number of times. The grid has a border of walls."""
    ahead, aside = 1 - slip, slip / 2

    @njit(fastmath=True)
    def sweep(wall: Array, paid: Array, keep: Array, worth: Array, values: Array, count: int) -> None:
        rows, cols = wall.shape
        for _ in range(count):
            for r in range(rows):
                for c in range(cols):
                    worth[r, c] = paid[r, c] + gamma * keep[r, c] * values[r, c]
            for r in range(1, rows - 1):
                # Slices let every index be unsigned, which is what makes this loop a vector one.
                north, row, south, out = worth[r - 1, 1:], worth[r], worth[r + 1, 1:], values[r, 1:]
                above, beside, below = wall[r - 1, 1:], wall[r], wall[r + 1, 1:]
                for c in range(cols - 2):
                    here, up, down, left, right = row[c + 1], north[c], south[c], row[c], row[c + 2]
                    up, down = here if above[c] else up, here if below[c] else down
                    left, right = here if beside[c] else left, here if beside[c + 2] else right
                    vertical = ahead * max(up, down) + aside * (left + right)
                    out[c] = max(vertical, ahead * max(left, right) + aside * (up + down))

    compiled = partial(sweep, wall, paid, keep, np.zeros(wall.shape))
    compiled(np.zeros(wall.shape), 1)
    return compiled


def converge(sweep: Sweep, values: Array, keep: Array, small_change: float, deadline: float) -> None:
    """Measures the change only now and then, since that costs more than a sweep."""
    while time.perf_counter() < deadline:
        sweep(values, 49)
        before = values.copy()
        sweep(values, 1)
        if np.abs((values - before) * keep).max() <= small_change:
            return


def main() -> None:
    job = json.loads(sys.argv[1])
    cells, ours, gamma = pd.read_csv(job["grid"]), pd.read_csv(job["values"]), job["gamma"]
    shape, at = (cells.row.max() + 3, cells.col.max() + 3), (cells.row + 1, cells.col + 1)
    wall, paid, keep = np.ones(shape, bool), np.zeros(shape), np.zeros(shape)
    wall[at], paid[at], keep[at] = False, cells.paid, 1 - cells.ends
    sweep = compile_sweep(wall, paid, keep, gamma, job["slip"])

    # To reach a tolerance it may also start from the value of earning the usual reward for ever.
    guesses = [0.0] if "sweeps" in job else [cells.paid.median() / (1 - gamma), 0.0]
    best: dict[str, Any] = {"peer": "stencil", "seconds": job.get("limit", np.inf)}
    for guess in dict.fromkeys(guesses):
        times: list[float] = []
        while len(times) < 5 and sum(times) < 1:
            values = np.full(shape, guess)
            began = time.perf_counter()
            if "sweeps" in job:
                sweep(values, job["sweeps"])
            else:
                small_change = job["tolerance"] * (1 - gamma) / gamma
                converge(sweep, values, keep, small_change, began + best["seconds"])
            times.append(time.perf_counter() - began)
        if min(times) < best["seconds"]:
            gaps = (values * keep)[ours.row + 1, ours.col + 1] - ours.value
            best |= {"seconds": min(times), "difference": np.abs(gaps).max()}
    print(json.dumps(best))


if __name__ == "__main__":
    main()
