from datetime import date

import pytest

from modeling_heat import HeatError, analyze
from modeling_heat.tables.dates import DateReader

from ..support import write_csv


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("The soup was lovely but our waiter forgot the bread.", False),
        ("Die Suppe war lecker, aber der Kellner hat unser Brot vergessen.", True),
        ("味道很好，但是服务太慢了。", True),
    ],
)
def test_another_language_gets_a_warning(text, warned, tmp_path):
    source, report = write_csv(tmp_path / "in.csv", [["text"], [text]]), tmp_path / "report.html"
    warnings = analyze(source, tmp_path / "out.csv", report=report, model="starter").warnings
    assert any("do not look like" in warning for warning in warnings) == warned
    assert ("do not look like" in report.read_text(encoding="utf-8")) == warned


def test_the_order_of_day_and_month_is_never_guessed():
    assert DateReader(["03/04/2025", "25/04/2025"], "", None)("03/04/2025") == date(2025, 4, 3)
    assert DateReader(["03/04/2025", "04/25/2025"], "", None)("03/04/2025") == date(2025, 3, 4)
    with pytest.raises(HeatError, match="--date_format"):
        DateReader(["03/04/2025"], "", None)
