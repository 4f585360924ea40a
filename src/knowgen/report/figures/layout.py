"""Grids of panels, and which groups share a panel or a colour."""

import io
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from knowgen.report.analysis import grouping
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.figures.style import COLOURS, Styles, add_legend, palette, without_modules, wrap

T = TypeVar("T")
#: The ids of the runs that each line is made of, for lines that no one setting defines.
NamedLines = Mapping[str, set[str]]

#: Inches: the text of an A4 page with narrow margins.
PAGE_WIDTH = 7.4
_MAX_LINES = 7
_MORE_COLOURS = ("#882255", "#999933", "#332288", "#44aa99", "#000000", "#8c510a")
_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (4, 1.2, 1, 1.2)))
_MARKERS = "osD^v<>PX*hp"
# Each of these has one style in every figure of every report.
_FAMILIES = (("ris", "srs", "sis", "rrs"), ("xcs", "ucs", "tree", "knn", "perceptron"))


@dataclass(frozen=True)
class Chart:
    figure: Figure
    caption: str
    notes: Sequence[str] = ()

    def png_and_pdf(self) -> tuple[bytes, bytes]:
        png, pdf = io.BytesIO(), io.BytesIO()
        self.figure.savefig(png, format="png", dpi=200)
        # Laying out is half the cost of drawing, and has just been done.
        self.figure.set_layout_engine(None)
        self.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        return png.getvalue(), pdf.getvalue()


@dataclass(frozen=True)
class Panel:
    title: str
    #: The groups that each named line runs through.
    lines: dict[str, list[Group]]

    def each_group(self) -> list[tuple[str, Group]]:
        return [(name, group) for name, groups in self.lines.items() for group in groups]


def arrange(
    comparison: GroupedRuns,
    groups: Collection[Group],
    panel_keys: Sequence[str] | None,
    named_lines: NamedLines,
    along: str = "",
) -> list[Panel]:
    """A panel for each value of `panel_keys`, and in it a line for each value of the other keys.

    Unless told, concepts get panels of their own, and so does whatever would crowd a panel.
    Learners always share one, since they are what a reader compares.
    """
    keys = [key for key in comparison.keys if key != along]
    if panel_keys is None:
        apart = grouping.concept_keys(keys)
        for key in reversed([key for key in keys if key not in apart and key != "learner"]):
            blocks = grouping.split(groups, apart)
            if all(len(grouping.split(block, keys)) <= _MAX_LINES for block in blocks):
                break
            # A key that only some learners have would leave the others in a panel apart.
            if all(key in group.settings for group in groups):
                apart.append(key)
        panel_keys = apart
    owners = tuple(f"{key}." for key in panel_keys if key == "domain")
    outer = [key for key in keys if key in panel_keys or key.startswith(owners)]
    inner = [key for key in keys if key not in outer]
    panels = []
    blocks = grouping.split(grouping.in_order(groups, outer), outer)
    title_keys = grouping.naming_keys(blocks, outer)
    for block in blocks:
        members = grouping.split(block, inner)
        line_keys = grouping.naming_keys(members, inner)
        lines = {
            name: [group for group in block if group.runs[0].run_id in run_ids]
            for name, run_ids in named_lines.items()
        } or {line[0].label(line_keys): line for line in members}
        panels.append(Panel(block[0].label(title_keys), lines))
    return panels


def line_styles(lines: Iterable[str], **fixed: str) -> Styles:
    """Colour, dashes and marker for each line, so that all stay apart in print and grey."""
    names = list(dict.fromkeys(lines))
    order = next((list(family) for family in _FAMILIES if set(names) <= set(family)), names)
    # Yellow is fine as a fill, and too faint as a line.
    colours: list[Any] = [colour for colour in COLOURS if colour != "#f0e442"]
    colours += _MORE_COLOURS
    if len(order) > len(colours):
        colours = [tuple(colour) for colour in palette(len(order))]
    return {
        name: {
            "color": colours[index],
            "linestyle": _DASHES[index % len(_DASHES)],
            "marker": _MARKERS[index % len(_MARKERS)],
            "markersize": 3.5,
            **fixed,
        }
        for index, name in enumerate(order)
        if name in names
    }


def pages(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """The items in as few runs of at most `size` as possible, all about as long."""
    n_pages = math.ceil(len(items) / size)
    for page in range(n_pages):
        yield items[page * len(items) // n_pages : (page + 1) * len(items) // n_pages]


def grid(
    n_cells: int, n_columns: int, *, row_height: float = 0, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    n_rows = math.ceil(n_cells / n_columns)
    width = PAGE_WIDTH if n_columns > 1 else 0.65 * PAGE_WIDTH
    row_height = row_height or max(1.6, min(2.5, 0.85 * width / n_columns, 5.7 / n_rows))
    figure = Figure(figsize=(width, n_rows * row_height + 0.65), layout="constrained")
    cells = list(figure.subplots(n_rows, n_columns, squeeze=False, **sharing).flat)
    for spare in cells[n_cells:]:
        spare.remove()
    for axes in cells[:n_cells]:
        axes.grid()
    return figure, cells[:n_cells]


def panel_title(title: str, n_columns: int) -> str:
    width, title = 100 // n_columns, without_modules([title])[0]
    if len(title) <= width:
        return title
    return "\n".join(wrap(part, width) for part in title.split(", "))


def bottom_row(all_axes: Sequence[Axes]) -> list[Axes]:
    return [axes for axes in all_axes if (spec := axes.get_subplotspec()) and spec.is_last_row()]


def legend_below(figure: Figure, styles: Styles) -> None:
    names = without_modules(list(styles))
    if named := {name: style for name, style in zip(names, styles.values(), strict=True) if name}:
        n_rows = add_legend(figure, named, "outside lower center")
        figure.set_figheight(figure.get_figheight() + 0.18 * n_rows)
