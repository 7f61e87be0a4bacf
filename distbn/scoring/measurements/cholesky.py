"""Cholesky factors of small matrices, in the lower left corner of a larger scratch matrix."""

import math

from distbn.jit import FloatMatrix, Floats, Ints, inline_kernel, subkernel


@inline_kernel
def factor_row(factor: FloatMatrix, row: int, least: float) -> float:
    """Turn one more row of a matrix into that of its factor, and return its pivot.

    That is the variance which the earlier variables leave. With no more than `least`, the variable
    counts as a function of them, and explains nothing of later ones. The diagonal holds inverses.
    """
    ours = factor[row]
    pivot = ours[row]
    for column in range(row):
        theirs, rest = factor[column], ours[column]
        for earlier in range(column):
            rest -= ours[earlier] * theirs[earlier]
        ours[column] = rest = rest * theirs[column]
        pivot -= rest * rest
    ours[row] = 1 / math.sqrt(pivot) if pivot > least else 0.0
    return pivot


@inline_kernel
def factor_members(
    matrix: FloatMatrix, members: Ints, first: int, size: int, factor: FloatMatrix, least: float
) -> float:
    """The log-determinant for `size` members, of which the `first` are factored already.

    It is infinite if they are collinear.
    """
    for row in range(first, size):
        source = matrix[members[row]]
        for column in range(row + 1):
            factor[row, column] = source[members[column]]
        factor_row(factor, row, least)
    product = 1.0
    for row in range(size):
        product *= factor[row, row]
    return -2 * math.log(product)


@inline_kernel
def insert_member(members: Ints, size: int, member: int, rank: Ints) -> int:
    """Keep `members` in the order of `rank`. Returns the new one's place."""
    place = size
    while place > 0 and rank[members[place - 1]] > rank[member]:
        members[place] = members[place - 1]
        place -= 1
    members[place] = member
    return place


@subkernel
def solve(factor: FloatMatrix, size: int, vector: Floats) -> float:
    """Replace `vector` by the matrix's inverse times it, and return the product of the two."""
    product = 0.0
    for row in range(size):
        rest = vector[row]
        for column in range(row):
            rest -= factor[row, column] * vector[column]
        vector[row] = rest = rest * factor[row, row]
        product += rest * rest
    for row in range(size - 1, -1, -1):
        vector[row] = solved = vector[row] * factor[row, row]
        for column in range(row):
            vector[column] -= factor[row, column] * solved
    return product
