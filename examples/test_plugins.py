"""distbn's own tests of an algorithm and of a score, run on the two plug-ins beside this file."""

from annealing import Annealing
from hannan_quinn import HannanQuinn

from distbn.extend import AlgorithmContract, ScoreContract


class TestAnnealing(AlgorithmContract):
    algorithm = Annealing


class TestHannanQuinn(ScoreContract):
    score = HannanQuinn
