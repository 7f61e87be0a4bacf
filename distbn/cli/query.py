"""`distbn query`, `distbn effect` and `distbn table`."""

import logging
from typing import Annotated

from typer import Argument, Option, Typer

import distbn
from distbn.cli.options import JsonFlag, NetworkArgument
from distbn.errors import InputError

commands = Typer()

Given = Annotated[
    list[str] | None,
    Option(
        metavar="NAME=VALUE",
        help="What is observed: a label or number, a set A,B, a range LOW..HIGH, or likelihoods "
        "A:0.8,B:0.2. The sign may also be <, <=, >, >= or !=. Repeat it for more.",
    ),
]
Interval = Annotated[
    float | None, Option(metavar="P", help="Add an interval of this probability, such as 0.95.")
]
Equivalent = Annotated[
    bool | None,
    Option(
        "--equivalent/--as-drawn",
        help="Give an intervention's range over the equivalent graphs, or take every arc as "
        "causal.  [default: the range, for a learned network]",
    ),
]
Average = Annotated[
    bool | None,
    Option(
        "--average/--no-average",
        help="Average over a run's graphs.  [default: for a posterior, and for an ensemble with "
        "--interval]",
    ),
]
Strict = Annotated[bool, Option("--strict", help="Refuse evidence that would be ignored.")]
Seed = Annotated[int, Option(metavar="N", help="For intervals and sampled answers.")]
Workers = Annotated[int | None, Option(metavar="N", help="Ray workers that share a run's graphs.")]
Address = Annotated[str | None, Option(metavar="HOST:PORT", help="A Ray cluster for them.")]


@commands.command()
def query(
    network: NetworkArgument,
    variables: Annotated[
        list[str] | None,
        Argument(
            metavar="VARIABLE...",
            help="What to ask about. NAME>30 or NAME=25..30 asks for a measurement's range.",
        ),
    ] = None,
    given: Given = None,
    do: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="What an intervention sets. Repeat it for more."),
    ] = None,
    joint: Annotated[
        bool, Option("--joint", help="One distribution over all the variables, not one each.")
    ] = False,
    quantile: Annotated[
        list[float] | None,
        Option(
            metavar="P", help="Of a measurement. Repeat it for more.  [default: 0.025, 0.5, 0.975]"
        ),
    ] = None,
    most_probable: Annotated[
        bool,
        Option(
            "--most-probable",
            help="The likeliest combination of states: of the variables, or if none is named, of "
            "all that are not known.",
        ),
    ] = False,
    interval: Interval = None,
    equivalent: Equivalent = None,
    average: Average = None,
    strict: Strict = False,
    seed: Seed = 0,
    workers: Workers = None,
    address: Address = None,
    json: JsonFlag = False,
) -> None:
    """Show probabilities, or a mean and its spread, given what is observed and what is set."""
    from distbn.cli.answers import print_explanation, print_query, print_query_json
    from distbn.cli.evidence import parse_do, parse_given
    from distbn.model import answers
    from distbn.model.network import source_of
    from distbn.model.queries.estimates import Settings

    settings = Settings(interval, equivalent, average, strict, seed, workers, address)
    if most_probable and quantile:
        raise InputError("--most-probable takes no --quantile.")
    if most_probable and (interval or average or equivalent):
        raise InputError("--most-probable takes no --interval, --average or --equivalent.")
    source = source_of(loaded := distbn.load(network))
    observed = parse_given(given, source.model.variables)
    intervened = parse_do(do, source.model.variables)
    if most_probable:
        states = answers.most_probable(source, variables or None, observed, intervened, settings)
        print_explanation(states, json)
        return
    frame = answers.query(
        source, variables or [], observed, intervened, joint, settings, quantile or None
    )
    if json:
        print_query_json(frame)
    else:
        print_query(frame, joint, interval, loaded.measurements)


@commands.command()
def effect(
    network: NetworkArgument,
    treatment: Annotated[str, Argument(metavar="TREATMENT", help="The variable that is set.")],
    outcome: Annotated[str, Argument(metavar="OUTCOME", help="The variable that may respond.")],
    baseline: Annotated[
        str | None,
        Option(
            metavar="VALUE",
            help="The treatment that the others are compared with.  [default: a state such as "
            "no, false or 0, or else the first; a measurement's middle]",
        ),
    ] = None,
    to: Annotated[
        str | None,
        Option(
            metavar="VALUE",
            help="The treatment to compare with it.  [default: every other state; for a "
            "measurement, one unit more]",
        ),
    ] = None,
    given: Given = None,
    interval: Interval = None,
    equivalent: Equivalent = None,
    average: Average = None,
    strict: Strict = False,
    seed: Seed = 0,
    workers: Workers = None,
    address: Address = None,
    json: JsonFlag = False,
) -> None:
    """Show what setting one variable would do to another: its risks or means, compared."""
    from distbn.cli.answers import print_effect, print_effect_json
    from distbn.cli.evidence import parse_given
    from distbn.model.network import source_of
    from distbn.model.queries import effects
    from distbn.model.queries.estimates import Settings

    settings = Settings(interval, equivalent, average, strict, seed, workers, address)
    source = source_of(distbn.load(network))
    observed = parse_given(given, source.model.variables)
    frame = effects.effect(source, treatment, outcome, observed, baseline, settings, to)
    name = source.model.variable(outcome).name
    if json:
        print_effect_json(frame, name)
    else:
        print_effect(frame, name, interval)


@commands.command()
def table(
    network: NetworkArgument,
    variable: Annotated[str, Argument(metavar="VARIABLE", help="Whose table to show.")],
    json: JsonFlag = False,
) -> None:
    """Show a variable's probabilities or coefficients, with the rows behind each line."""
    from distbn.cli.answers import print_coefficients, print_table
    from distbn.model.network import model_of
    from distbn.model.queries.estimates import NO_ROWS

    loaded = distbn.load(network)
    model = model_of(loaded)
    name, has_rows = model.variable(variable).name, model.rows is not None
    if name in model.regressions:
        print_coefficients(
            loaded.coefficients(name), [model.variables[each] for each in model.family(name)], json
        )
    else:
        frame = loaded.probabilities(name, rows=has_rows)
        print_table(frame, loaded.parents(name), model.arity(name), json)
    if not has_rows:
        logging.getLogger("distbn").info(NO_ROWS)
