"""A plug-in algorithm: simulated annealing, one arc at a time."""

import math

from distbn.extend import Algorithm


class Annealing(Algorithm):
    generations: int = 200  # settings, which --set can change
    moves: int = 100
    temperature: float = 30.0

    def start(self):
        self.graph, self.score = self.best, self.best_score

    def step(self):
        temperature = self.temperature ** (1 - self.generation / self.generations)
        for _ in range(self.moves):
            parent, child = self.rng.integers(len(self.names), size=2)
            graph = self.graph.copy()
            graph[parent, child], graph[child, parent] = not graph[parent, child], False
            score = self.evaluate(graph)  # −inf for a cycle, or against the knowledge
            if self.rng.random() < math.exp(min(score - self.score, 0) / temperature):
                self.graph, self.score = graph, score

    def receive(self, graph, score):
        if score > self.score:
            self.graph, self.score = graph, score
