"""`distbn validate`: options in, a folder and the held-out figures out."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from typer import Typer

import distbn
from cluster.folder import title_of
from distbn.analysis.validation.options import ValidateOptions
from distbn.cli.learning import parse_settings
from distbn.cli.options import DataArgument, JsonFlag, QuietFlag, with_options
from distbn.cli.output import keep_only_warnings, print_fields, print_json
from distbn.cli.progress import count_progress

if TYPE_CHECKING:
    from distbn.validation_record import ValidationRecord

commands = Typer()


@commands.command(help=ValidateOptions.__doc__)
@with_options(ValidateOptions, required=("out",))
def validate(
    data: DataArgument, quiet: QuietFlag = False, json: JsonFlag = False, **given: Any
) -> None:
    from distbn.analysis.validation.result import record_of

    if quiet:
        keep_only_warnings()
    given["set"] = parse_settings(given["set"]) or None
    with nullcontext() if quiet else _fold_progress() as progress:
        record = record_of(distbn.validate(data, progress=progress, **given))
    if json:
        print_json(record | {"out": title_of(given["out"])})
    else:
        _summarise(record, title_of(given["out"]))


@contextmanager
def _fold_progress() -> Iterator[Callable[[Any], None]]:
    with count_progress() as show:
        yield lambda now: show(str(now), now.finished, now.folds)


def _summarise(record: "ValidationRecord", folder: str) -> None:
    from distbn import validation_record as names
    from distbn.data.summary import printable

    def print_table(corner: str, methods: Mapping[str, str], measures: Sequence[str]) -> None:
        rows = [[corner, *(names.MEASURES[name].title for name in measures)]]
        for method, title in methods.items():
            rows.append([title, *(names.with_spread(record, method, name) for name in measures)])
        _print_aligned(rows)

    if (target := record["settings"]["target"]) is not None:
        methods, measures = names.predictors(record)
        print_table(f"Predicting {printable(target)}", methods, [*measures])
    print_table("Whole rows", names.GRAPHS, [names.LOG_LIKELIHOOD])
    note = (
        f"Held-out means ± the standard deviation among {record['settings']['folds']:,} folds. "
        "Log-likelihoods compare only at equal bins, units and columns."
    )
    for paragraph in (note, *record["caveats"]):
        print(textwrap.fill(printable(paragraph), 90))
    print()
    pipeline, report = names.describe_pipeline(record), f"{folder.rstrip('/')}/report.html"
    print_fields({"Pipeline": pipeline, "Saved in": folder, "Report": report})


def _print_aligned(rows: Sequence[Sequence[str]]) -> None:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        print(name.ljust(first), *map(str.rjust, cells, widths), sep="   ")
    print()
