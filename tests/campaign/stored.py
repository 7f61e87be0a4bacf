"""Campaign folders written without running a cell."""

from distbn.campaign.folder import writing
from distbn.campaign.grid import Dataset, Grid, Variant


def store(folder, scores, spec="# <i>", tables=("net",), metrics=(), kind="function"):
    """`scores` has a list for each algorithm, of scores, None for a failure, or whole records."""
    seeds, places = list(range(max(map(len, scores.values())))), list(range(len(tables)))
    variants = [
        Variant(name=name, key=name, settings={kind: name}, datasets=places, seeds=seeds)
        for name in scores
    ]
    datasets = [Dataset(network=name, rows=10, key=name, fresh=True) for name in tables]
    parts = {"datasets": datasets, "variants": variants, "metrics": list(metrics)}
    grid = Grid(title="<b>", score="bic", spec=spec, **parts)
    with writing(folder, grid) as journal:
        for cell in grid.cells():
            for given in scores[variants[cell.variant].name][cell.seed :][:1]:
                line = given if isinstance(given, dict) else record(given)
                journal.append(grid.key(cell), {"release": "1"} | line)
                for metric in metrics:
                    key = grid.metric_key(cell, line.get("arcs"), metric)
                    journal.append(key, {"value": len(line.get("arcs", ())) / 1e7})


def record(score, **figures):
    if score is None:
        return {"status": "error", "reason": "<u>bad</u>"} | figures
    points = [{"evaluations": 10**n, "seconds": n / 10, "score": score - 2 + n} for n in (1, 2)]
    common = {"status": "ok", "seconds": 0.3, "evaluations": 200, "arcs": [], "trace": points}
    return common | {"score": score} | figures
