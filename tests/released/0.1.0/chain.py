from itertools import pairwise


def chain(table, seed, score, max_parents, time_limit, length=3):
    return pairwise(list(table)[seed : seed + length])
