"""The options of `check`. The command line imports this for its help."""

from distbn.declaration import option
from distbn.run.score_options import GraphScoreOptions


class CheckOptions(GraphScoreOptions):
    """Show what each arc adds to the score, and test the independences that a graph implies."""

    level: float = option(
        0.05, "The chance that a true graph has any independence rejected.", "P", gt=0, le=1
    )
