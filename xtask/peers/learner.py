"""learner.py '{"workload": "A", "seeds": 64}': the fastest Q-learning peer found, in Numba. Prints JSON.

Branch-free, inlined xoshiro256++, four seeds interleaved; compilation is not timed. Both workloads
have slip 0.1, step reward -1, a terminal +100 at the bottom right, gamma 0.99 and epsilon 0.2.
Set NUMBA_NUM_THREADS to choose the cores.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

# Numba works out the machine types of its kernels' arrays and words for itself.
Array = Any
Word = Any

GAMMA, EPSILON = 0.99, 0.2
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
PROBS = (0.9, 0.05, 0.05)  # intended move, then the two perpendicular ones
# TIES[mask, i] for i uniform in 0..11 is uniform over the set bits of a four-bit mask.
TIES = np.zeros((16, 12), np.uint8)
for _mask in range(1, 16):
    TIES[_mask] = np.resize([a for a in range(4) if _mask >> a & 1], 12)


@dataclass
class Workload:
    side: int
    start: int
    hazards: dict[int, float]
    alpha: float  # 0 means 1/N(s, a)
    episodes: int
    max_steps: int

    @property
    def goal(self) -> int:
        return self.side**2 - 1

    def table(self) -> tuple[Array, Array, Array]:
        """Successor, cumulative probability and reward, each shaped (state, action, outcome)."""
        n = self.side
        succ = np.zeros((n * n, 4, 3), np.uint32)
        for s, a, k in np.ndindex(succ.shape):
            dr, dc = MOVES[(a + (0, 1, 3)[k]) % 4]
            r, c = s // n + dr, s % n + dc
            succ[s, a, k] = r * n + c if 0 <= r < n and 0 <= c < n else s
        entering = np.full(n * n, -1.0)
        entering[self.goal] = 100.0
        for s, reward in self.hazards.items():
            entering[s] = reward
        return succ, np.broadcast_to(np.cumsum(PROBS), succ.shape).copy(), entering[succ]


WORKLOADS = {
    "A": Workload(4, 4, {9: -70.0}, 0.0, 10_000, 100),
    "B": Workload(64, 0, {}, 0.1, 2_000, 10_000),
}


def build(w: Workload) -> Callable[[int, int], tuple[int, Array]]:
    """Returns run(seeds, episodes) -> (total steps, returns[seed, episode])."""
    from numba import njit, prange
    from numba import uint64 as u64

    states, alpha = w.side**2, w.alpha
    start, goal, max_steps = np.uint64(w.start), np.uint64(w.goal), np.uint64(w.max_steps)
    explore_below = np.uint64(EPSILON * 2**32)
    succ, cum, reward = (x.ravel() for x in w.table())
    cum32 = np.minimum(cum * 2**32, 2**32 - 1).astype(np.uint32)
    ties, lanes = TIES.ravel(), 4
    inline = njit(inline="always", error_model="numpy")
    parallel = njit(parallel=True, error_model="numpy")

    # Indices are unsigned throughout so that Numba emits no negative-index wraparound.
    @inline
    def xoshiro(a: Word, b: Word, c: Word, d: Word) -> tuple[Word, ...]:
        x = a + d
        out, t = (x << u64(23) | x >> u64(41)) + a, b << u64(17)
        c ^= a
        d ^= b
        return out, a ^ d, b ^ c, c ^ t, d << u64(45) | d >> u64(19)

    @inline
    def row_max(q: Array, i: Word) -> float:
        return max(max(q[i], q[i + u64(1)]), max(q[i + u64(2)], q[i + u64(3)]))

    @inline
    def best_mask(q: Array, i: Word) -> Word:
        m = row_max(q, i)
        return (
            u64(q[i] == m)
            | u64(q[i + u64(1)] == m) << u64(1)
            | u64(q[i + u64(2)] == m) << u64(2)
            | u64(q[i + u64(3)] == m) << u64(3)
        )

    @inline
    def update(q: Array, visits: Array, i: Word, target: float) -> None:
        if alpha > 0:
            q[i] += alpha * (target - q[i])
        else:
            visits[i] += 1.0
            q[i] += (1.0 / visits[i]) * (target - q[i])

    @inline
    def step(
        q: Array, visits: Array, base: Word, s: Word, bits: Word, succ: Array, cum: Array, reward: Array
    ) -> tuple[Word, float]:
        """One branch-free step from one 64-bit draw: half for the agent, half for the world."""
        agent, world = bits >> u64(32), bits & u64(0xFFFFFFFF)
        mask = best_mask(q, base + s * u64(4)) | u64(agent < explore_below) * u64(15)
        sa = s * u64(4) + u64(ties[mask * u64(12) + agent % u64(12)])
        k = sa * u64(3)
        k += u64(world >= cum[k]) + u64(world >= cum[k + u64(1)])
        t, r = u64(succ[k]), reward[k]
        update(q, visits, base + sa, r + GAMMA * row_max(q, base + t * u64(4)))
        return t, r

    @parallel
    def interleaved(rng: Array, returns: Array, steps: Array, succ: Array, cum: Array, reward: Array) -> None:
        episodes = u64(returns.shape[1])
        for group in prange(len(rng) // lanes):
            first = u64(group * lanes)
            q, visits = np.zeros(lanes * states * 4), np.zeros(lanes * states * 4)
            x, total = np.zeros(lanes * 8, np.uint64), np.zeros(lanes)
            for j in range(lanes):  # per lane: four RNG words, state, step, episode, step count
                for i in range(4):
                    x[8 * j + i] = rng[first + u64(j), i]
                x[8 * j + 4] = start
            live = lanes
            while live:
                for j in range(lanes):
                    o = 8 * j
                    if x[o + 6] == episodes:
                        continue
                    bits, x[o], x[o + 1], x[o + 2], x[o + 3] = xoshiro(x[o], x[o + 1], x[o + 2], x[o + 3])
                    t, r = step(q, visits, u64(j * states * 4), x[o + 4], bits, succ, cum, reward)
                    x[o + 4] = t
                    x[o + 5] += u64(1)
                    total[j] += r
                    if t == goal or x[o + 5] == max_steps:
                        returns[first + u64(j), x[o + 6]] = total[j]
                        x[o + 7] += x[o + 5]
                        x[o + 4], x[o + 5], total[j] = start, u64(0), 0.0
                        x[o + 6] += u64(1)
                        if x[o + 6] == episodes:
                            live -= 1
            for j in range(lanes):
                steps[first + u64(j)] = x[8 * j + 7]

    def run(seeds: int, episodes: int) -> tuple[int, Array]:
        assert seeds % lanes == 0
        rng = np.random.SeedSequence(0).generate_state(seeds * 4, np.uint64).reshape(seeds, 4)
        returns, steps = np.zeros((seeds, episodes)), np.zeros(seeds, np.uint64)
        interleaved(rng, returns, steps, succ, cum32, reward)
        return int(steps.sum()), returns

    return run


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    workload, seeds = WORKLOADS[job["workload"]], job["seeds"]
    run = build(workload)
    run(seeds, 1)
    seconds = float("inf")
    for _ in range(job.get("tries", 1)):
        began = time.perf_counter()
        steps, returns = run(seeds, workload.episodes)
        seconds = min(seconds, time.perf_counter() - began)
    error = returns.mean(axis=1).std(ddof=1) / seeds**0.5
    print(json.dumps({"seconds": seconds, "steps": steps, "mean_return": returns.mean(), "error": error}))
