"""The boundary: from what the user asked for to an ensemble that needs no more checking."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from distbn.data.options import ReadOptions
from distbn.data.sources import Data
from distbn.errors import InputError
from distbn.graph.knowledge import KnowledgeSource
from distbn.run.ensemble.options import EnsembleOptions, Plan, make_plan, member_settings
from distbn.run.ensemble.tables import read_tables
from distbn.run.request import Job, accept
from distbn.search.registry import find_algorithms
from ensemble.resampling import Blocks, Bootstrap, Resampler, Subsample


@dataclass(frozen=True)
class EnsembleJob:
    base: Job
    options: EnsembleOptions
    plan: Plan
    resampler: Resampler

    @property
    def may_change(self) -> tuple[str, ...]:
        """On a resume. Given tables would go to other members if their numbers changed."""
        budgets = () if isinstance(self.resampler, Blocks) else ("resamples", "repeats")
        return "threshold", *budgets

    def settings(self) -> dict[str, Any]:
        tables = {"tables": self.resampler.sizes} if isinstance(self.resampler, Blocks) else {}
        given = self.options.model_dump(exclude={"address"})
        return given | asdict(self.plan) | tables | self.base.settings()


def accept_ensemble(
    data: Data | Sequence[Data],
    read_options: ReadOptions,
    knowledge: KnowledgeSource,
    algorithm: str,
    overrides: Mapping[str, Any] | None,
    options: EnsembleOptions,
) -> EnsembleJob:
    base, *others = find_algorithms(algorithm)
    if others:
        raise InputError("An ensemble has one base algorithm. Give --algorithm one name.")
    overrides = member_settings(base, overrides, options.generations)
    resampler: Resampler | None = None
    if isinstance(data, list | tuple):
        plan = make_plan(_for_tables(options, len(data)), base)
        data, sizes = read_tables(data, read_options)
        resampler = Blocks(sizes)
    else:
        plan = make_plan(options, base)
    options = options.model_copy(update={"score": plan.score})
    job = accept(data, read_options, knowledge, algorithm, overrides, options)
    drawn = Subsample if plan.resampling == "subsample" else Bootstrap
    return EnsembleJob(job, options, plan, resampler or drawn(job.problem.data.rows))


def _for_tables(options: EnsembleOptions, tables: int) -> EnsembleOptions:
    if not tables:
        raise InputError("The list of tables is empty.")
    if options.resampling is not None:
        raise InputError("A list of tables is not resampled. Leave out `resampling`.")
    resamples = options.resamples or max(tables // options.repeats, 1)
    if resamples * options.repeats != tables:
        raise InputError(
            f"Each member takes one table, but there are {tables:,} tables for {resamples:,} "
            f"resamples and {options.repeats:,} repeats."
        )
    return options.model_copy(update={"resamples": resamples, "resampling": "tables"})
