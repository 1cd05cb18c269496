"""What a column type tells the outputs. The libraries are passed in, as each is optional."""

from collections.abc import Callable, Sequence
from typing import Any

Convert = Callable[[Any], Any]
"""Takes a cell that is not null."""


class ColumnType:
    gviz = "string"
    """Its type in Google Charts."""
    as_text: Convert | None = None
    """Spells a cell for CSV and for people, if that is neither text nor a number yet."""
    in_gviz: Convert | None = None

    def __init__(self, arrow_name: str) -> None:
        self.arrow_name = arrow_name

    def arrow(self, arrow: Any) -> Any:
        return arrow.type_for_alias(self.arrow_name)

    def is_arrow(self, arrow: Any, type_: Any) -> bool:
        """Whether the values of an Arrow type, as a query gives them, are of this kind."""
        return bool(self.arrow_name) and type_ == self.arrow(arrow)

    def of_arrow(self) -> Convert | None:
        """What makes a cell of such a value."""
        return None

    def series(self, pandas: Any, numpy: Any, cells: Sequence[Any], nullable: bool) -> Any:
        """A column of a DataFrame."""
        return pandas.Series(numpy.fromiter(cells, object, len(cells)), dtype=object)

    def series_of_arrow(self, pandas: Any, cells: Any, nullable: bool) -> Any:
        """The same, from an Arrow array."""
        return pandas.Series(cells.to_pylist(), dtype=object)
