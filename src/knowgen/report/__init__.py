"""Runs compared, as tables, figures and a page. Other packages use only the names below."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knowgen.report.comparison import Comparison as Comparison
    from knowgen.report.figures.run import draw as draw
    from knowgen.report.page.benchmark import write_benchmark as write_benchmark
    from knowgen.report.page.sections import check_sections as check_sections
    from knowgen.report.page.writing import write_report as write_report
    from knowgen.report.tables.rendering import render as render

# Each name is imported on first use, since pandas and matplotlib are slow to load.
_HOMES = {
    "Comparison": "comparison",
    "check_sections": "page.sections",
    "draw": "figures.run",
    "render": "tables.rendering",
    "write_benchmark": "page.benchmark",
    "write_report": "page.writing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
