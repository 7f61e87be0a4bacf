"""A table whose columns are planned but not yet coded, so that its bins can still be chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from distbn.data.column import Counts, Mask
from distbn.data.design import Design, take_rows
from distbn.data.options import ReadOptions
from distbn.data.rows.stray import incomplete_rows
from distbn.data.table import Table
from distbn.data.variables.coding import code_table
from distbn.data.variables.plan import Plan
from distbn.errors import InputError, listing


@dataclass(frozen=True)
class Uncoded:
    plans: Sequence[Plan]
    design: Design
    settings: ReadOptions

    def code(self) -> Table:
        return code_table(self.plans, self.settings, self.design)

    def binned_on(self, training: Counts) -> Table:
        """The whole table, in bins that are cut on just so many cases of each row.

        So are transforms made. Edges that the user fixed stay; those that a codebook only
        recorded from the data do not.
        """
        return code_table(self.plans, self.settings, self.design, training)

    def without_order(self) -> "Uncoded":
        """As if no order of states were declared."""
        plans = [replace(plan, order=()) for plan in self.plans]
        return replace(self, plans=plans)

    def take(self, rows: Mask) -> "Uncoded":
        columns, design = take_rows([plan.column for plan in self.plans], self.design, rows)
        plans = [replace(plan, column=each) for plan, each in zip(self.plans, columns, strict=True)]
        return Uncoded(plans, design, self.settings)

    def with_known_target(self) -> "Uncoded":
        """Without the rows in which the --target, if there is one, is missing."""
        target = [plan.column for plan in self.plans if plan.column.name == self.settings.target]
        return self.take(~incomplete_rows(target)) if target else self

    def without_dropped_rows(self) -> "Uncoded":
        """Without those that --missing drop drops."""
        columns = [plan.column for plan in self.plans if plan.missing == "drop"]
        if not columns:
            return self
        if (incomplete := incomplete_rows(columns)).all():
            lacking = sorted(columns, key=lambda each: -each.missing_count)
            gaps = [f"{c.name!r} ({c.missing_count:,})" for c in lacking if c.missing_count]
            raise InputError(
                "Every row has a missing value, so --missing drop leaves none. Use --missing em, "
                f"or --drop the columns that lack most: {listing(gaps)}."
            )
        kept = self.take(~incomplete)
        if 0 in kept.design.parts:
            raise InputError(
                f"--missing drop leaves no row of the table at index {kept.design.parts.index(0)}. "
                "Use --missing em, or leave that table out."
            )
        return kept
