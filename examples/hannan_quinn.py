"""A plug-in score: the log-likelihood, less ln ln(rows) for each parameter."""

import math

from scipy.special import xlogy

from distbn.extend import Score


class HannanQuinn(Score):
    def local_score(self, child, parents):
        counts = self.counts(child, parents)  # a row for each parent configuration
        likelihood = xlogy(counts, counts / counts.sum(axis=1, keepdims=True)).sum()
        return likelihood - self.penalty(child, parents)

    def upper_bound(self, child, parents):  # optional
        return -self.penalty(child, parents)

    def penalty(self, child, parents):
        parameters = self.configurations(parents) * (self.states[child] - 1)
        return parameters * math.log(math.log(self.rows))
