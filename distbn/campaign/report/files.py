"""The folders tables and plots. What is saved there comes back as a part of the page."""

import base64
import io
from pathlib import Path

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from distbn.campaign.folder import PLOTS, TABLES
from distbn.campaign.report.curves import AXES
from distbn.campaign.report.metrics import METRICS
from distbn.campaign.report.panels import Panels
from distbn.campaign.report.runs import Runs
from distbn.campaign.report.summaries import GRIDS
from distbn.campaign.report.tables import SUFFIXES, ReportTable
from distbn.files import atomic

_TABLES = (
    *("verdict", "verdict-by-table", "overview", "failures", "over-budget", "time-to-target"),
    *("friedman", "signed-rank", "signed-rank-by-table", "mann-whitney"),
)
_PLOTS = (
    *(f"{kind}-{axis}" for kind in ("convergence", "time-to-target") for axis in AXES),
    *("time-quality", "critical-difference"),
)
_FORMATS = (".svg", ".pdf")


class Files:
    def __init__(self, folder: Path, runs: Runs) -> None:
        self._tables, self._plots = folder / TABLES, folder / PLOTS
        metrics = [*METRICS, *(each.name for each in runs.grid.metrics)]
        tables = [*_TABLES, *metrics, *(f"{name}-{kind}" for name in metrics for kind in GRIDS)]
        self._stale = {self._tables / f"{name}{end}" for name in tables for end in SUFFIXES}
        self._stale |= {self._plots / f"{name}{end}" for name in _PLOTS for end in _FORMATS}

    def save(self, name: str, content: ReportTable) -> None:
        if content.rows:
            content.save(stem := self._tables / name)
            self._stale -= {stem.with_suffix(suffix) for suffix in SUFFIXES}

    def table(self, name: str, content: ReportTable) -> Markup:
        """Empty if it has no rows."""
        self.save(name, content)
        return content.html() if content.rows else Markup()

    def figure(self, name: str, figure: Figure, description: str) -> Markup:
        self._save_figure(name, figure, box := figure.get_tightbbox().padded(0.1))
        return _image(figure, box, description)

    def panels(self, name: str, panels: Panels, description: str) -> Markup:
        self._save_figure(name, panels.figure, panels.box)
        parts = panels.one_by_one()
        images = [_image(panels.figure, box, f"{description}: {title}") for title, box in parts]
        return Markup('<figure class="panels">{}</figure>').format(Markup().join(images))

    def delete_stale(self) -> None:
        """An earlier report's files that this one did not write again."""
        for path in self._stale:
            path.unlink(missing_ok=True)

    def _save_figure(self, name: str, figure: Figure, box: Bbox) -> None:
        for path in (self._plots / f"{name}{suffix}" for suffix in _FORMATS):
            with atomic(path) as draft:
                figure.savefig(draft, bbox_inches=box)
            self._stale.discard(path)


def _image(figure: Figure, box: Bbox, description: str) -> Markup:
    with rc_context({"svg.fonttype": "none"}):  # smaller, and a browser has fonts for any script
        figure.savefig(svg := io.BytesIO(), format="svg", bbox_inches=box)
    image = Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">')
    return image.format(description, base64.b64encode(svg.getvalue()).decode())
