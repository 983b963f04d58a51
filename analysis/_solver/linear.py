"""The exact linear equations of a loop."""

from typing import TypeAlias

from flint import fmpq, fmpq_mat

from .._core.limits import TooLargeError

Rows: TypeAlias = dict[int, dict[int, fmpq]]
CHEAP = 16  # substitute for an unknown only if that touches at most this many coefficients


def fixed_point(rows: Rows, constants: dict[int, fmpq], max_loop: int) -> dict[int, fmpq]:
    """Solve x[i] = constants[i] + sum of rows[i][j] * x[j]. Both arguments are used up.

    FLINT solves dense systems. Unknowns with few neighbours are substituted away first,
    so that a long chain or ring costs time and memory in proportion to its length.

    >>> fixed_point({1: {2: fmpq(1, 2)}, 2: {1: fmpq(1)}}, {1: fmpq(1), 2: fmpq(1)}, max_loop=10)
    {2: 4, 1: 3}
    """
    substituted = _substitute(rows, constants)
    if len(rows) > max_loop:
        raise TooLargeError(
            f"A loop of the game ties {len(rows):_} states together, which is over the limit "
            f"max_loop={max_loop:_}. Pass a larger max_loop to solve to go ahead."
        )
    solution = _solve_dense(rows, constants) if rows else {}
    for i, row in reversed(substituted):
        solution[i] = constants[i] + sum(a * solution[j] for j, a in row.items())
    return solution


def _substitute(rows: Rows, constants: dict[int, fmpq]) -> list[tuple[int, dict[int, fmpq]]]:
    users: dict[int, set[int]] = {i: set() for i in rows}
    for i, row in rows.items():
        for j in row.keys() - {i}:
            users[j].add(i)
    substituted = []
    for i in list(rows):
        if len(users[i]) * len(rows[i]) > CHEAP:
            continue
        row = rows.pop(i)
        leaving = 1 - row.pop(i, fmpq(0))
        row = {j: a / leaving for j, a in row.items()}
        constants[i] /= leaving
        for j in row:
            users[j].discard(i)
        for user in users.pop(i):
            share = rows[user].pop(i)
            constants[user] += share * constants[i]
            for j, a in row.items():
                rows[user][j] = rows[user].get(j, 0) + share * a
                if j != user:
                    users[j].add(user)
        substituted.append((i, row))
    return substituted


def _solve_dense(rows: Rows, constants: dict[int, fmpq]) -> dict[int, fmpq]:
    place = {i: index for index, i in enumerate(rows)}
    matrix = fmpq_mat(len(rows), len(rows))
    for i, row in rows.items():
        matrix[place[i], place[i]] = 1
        for j, a in row.items():
            matrix[place[i], place[j]] -= a
    solution = matrix.solve(fmpq_mat([[constants[i]] for i in rows]))
    return dict(zip(rows, solution.entries()))
