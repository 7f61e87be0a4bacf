import re

from tests.campaign.support import measure, plan
from tests.support import ROOT

PAGE = (ROOT / "docs" / "campaigns.md").read_text(encoding="utf-8")
SPECS = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)


def spec_with(words):
    (spec,) = [each for each in SPECS if words in each]
    return spec


def test_the_grid_has_the_size_that_the_page_says(tmp_path):
    assert len(plan(tmp_path, spec_with("mixed")).grid.variants) == 6 + 1 + 2


def test_the_callable_runs(tmp_path):
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1])
    assert [cell["arc_count"] for cell in measure(tmp_path, spec_with("mine.py"))[1:]] == [2, 4]
