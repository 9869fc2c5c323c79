"""planners.py TABLE.csv VALUES.csv GAMMA PEER LIMIT: time a peer on a table from `gridlab export`.

Each peer runs in the best configuration found for it, on one thread, asked for an error of 1e-6. Only its
solve call is timed, and a quick one is repeated. A solve that passes LIMIT seconds kills the process.
Prints JSON; `difference` is the largest gap to VALUES.csv.
"""

import json
import signal
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order

TOLERANCE = 1e-6

Array = Any
# The call to time, and how to read the values from its result.
Prepared = tuple[Callable[[], Any], Callable[[Any], Array]]


def load(path: str) -> tuple[Array, Array, Array]:
    """Returns transitions with a row per state and action, rewards, and gridlab's number of each state.

    State 0 is the absorbing end. The others are numbered by distance from it, which helps the peers that
    update in place.
    """
    rows = pd.read_csv(path)
    states = np.unique(rows.state)
    action, names = pd.factorize(rows.action)
    size, k = len(states) + 1, len(names)
    source = np.searchsorted(states, rows.state) + 1
    target = np.where(rows.terminal, 0, np.searchsorted(states, rows.next_state) + 1)
    backwards = sp.csr_matrix((np.ones(len(rows)), (target, source)), (size, size))
    near = breadth_first_order(backwards, 0, return_predecessors=False)
    order = np.concatenate([near, np.setdiff1d(np.arange(size), near)])
    rank = np.argsort(order)
    pair = np.append(rank[source] * k + action, np.arange(k))
    entries = np.append(rows.probability, np.ones(k))
    moves = sp.csr_matrix((entries, (pair, np.append(rank[target], [0] * k))), (size * k, size))
    rewards = np.bincount(pair, np.append(rows.probability * rows.reward, np.zeros(k))).reshape(size, k)
    return moves, rewards, states[order[1:] - 1]


def mdpsolver(moves: Array, rewards: Array, gamma: float) -> Prepared:
    """Modified policy iteration with SOR updates and a good first guess."""
    import mdpsolver as peer

    def nest(array: Array) -> list[list[list[Any]]]:
        flat, at, k = array.tolist(), moves.indptr.tolist(), rewards.shape[1]
        return [[flat[at[r] : at[r + 1]] for r in range(s, s + k)] for s in range(0, moves.shape[0], k)]

    guess = [0.0] + [float(np.median(rewards)) / (1 - gamma)] * (len(rewards) - 1)
    model = peer.model()
    model.mdp(
        discount=gamma,
        rewards=rewards.tolist(),
        tranMatProbs=nest(moves.data),
        tranMatColumns=nest(moves.indices),
    )
    options = {"algorithm": "mpi", "update": "sor", "parallel": False, "parIterLim": 20}
    return lambda: model.solve(
        tolerance=TOLERANCE, initValueVector=guess, **options
    ), lambda _: model.getValueVector()


def quantecon(moves: Array, rewards: Array, gamma: float) -> Prepared:
    """Modified policy iteration, compiled before the clock starts."""
    from quantecon.markov import DiscreteDP

    size, k = rewards.shape
    model = DiscreteDP(
        rewards.ravel(), moves, gamma, np.repeat(np.arange(size), k), np.tile(np.arange(k), size)
    )
    model.solve("mpi", max_iter=2)
    return lambda: model.solve("mpi", epsilon=TOLERANCE, max_iter=10**6, k=20), lambda result: result.v


def storm(moves: Array, rewards: Array, gamma: float) -> Prepared:
    """Sound topological value iteration.

    It wants undiscounted rewards of at least 0, so the discount becomes a leak to a sink and the rewards
    are shifted.
    """
    import stormpy
    from stormpy import datastructures, environments, models

    (size, k), lift = rewards.shape, max(0, -rewards.min())
    keep = np.append(np.zeros(k), np.full((size - 1) * k, gamma))
    leaky = sp.bmat([[sp.diags(keep) @ moves, (1 - keep)[:, None]], [None, np.ones((1, 1))]], "csr")
    leaky.eliminate_zeros()
    leaky.sort_indices()
    lifted = np.append(np.where(keep > 0, rewards.ravel() + lift, lift / (1 - gamma)), 0)
    rows, coo = leaky.shape[0], leaky.tocoo()
    builder = datastructures.SparseMatrixBuilder(
        rows=rows, columns=size + 1, entries=leaky.nnz, has_custom_row_grouping=True, row_groups=size + 1
    )
    builder.add_next_values(coo.row.tolist(), coo.col.tolist(), coo.data.tolist(), list(range(0, rows, k)))
    labels = models.StateLabeling(size + 1)
    for label, state in (("init", 0), ("sink", size)):
        labels.add_label(label)
        labels.add_label_to_state(label, state)
    reward = models.SparseRewardModel[float](optional_state_action_reward_vector=lifted.tolist())
    model = models.SparseMdp[float](
        models.SparseModelComponents[float](builder.build(), labels, {"": reward})
    )
    settings = stormpy.Environment()
    settings.solver().force_soundness = True
    solver = settings.solver().min_max()
    solver.precision, solver.relative_termination_criterion = stormpy.Rational("1/1000000"), False
    solver.method = environments.MinMaxMethod["TOPOLOGICAL"]
    query = stormpy.parse_properties('Rmax=? [F "sink"]')[0]
    return (
        lambda: stormpy.model_checking(model, query, environment=settings),
        lambda result: np.array([result.get_value(s) for s in range(size)]) - lift / (1 - gamma),
    )


def main() -> None:
    table, ours, gamma, name, limit = sys.argv[1:]
    moves, rewards, states = load(table)
    prepare = {"mdpsolver": mdpsolver, "quantecon": quantecon, "storm": storm}[name]
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        solve, read_values = prepare(moves, rewards, float(gamma))
        signal.setitimer(signal.ITIMER_REAL, float(limit))
        began = time.perf_counter()
        result = solve()
        times.append(time.perf_counter() - began)
        signal.setitimer(signal.ITIMER_REAL, 0)
    expected = pd.read_csv(ours).set_index("state").value[states].to_numpy()
    difference = float(np.abs(np.asarray(read_values(result))[1:] - expected).max())
    print(json.dumps({"seconds": min(times), "difference": difference}))


if __name__ == "__main__":
    main()
