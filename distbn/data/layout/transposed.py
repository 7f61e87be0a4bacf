"""A text file or a sheet with a variable in each row, such as a table of gene expression."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from shlex import quote

from distbn.data.column import Column, Source, column_of, default_name, quoted
from distbn.data.labels import tidy
from distbn.data.layout.cells import Row
from distbn.data.layout.header import Header
from distbn.data.options import ReadOptions

_ANNOTATION = re.compile(
    r"(.*[\W_])?(id|name|symbol|description|biotype|chr|chromosome|start|end|strand|length)",
    re.IGNORECASE,
)


def transposed(
    title: str, header: Header, body: Callable[[], Iterable[Row]], settings: ReadOptions
) -> Source:
    """The first cell of each row names a variable. `body` gives the rows below the header."""
    first = 0 if settings.no_header else 1

    def rows() -> Iterator[Row]:
        if not settings.no_header:
            yield header.names
        yield from (row for row in body() if any(map(tidy, row)))

    names = [tidy(row[0]) if first else default_name(at) for at, row in enumerate(rows())]
    listed = {tidy(name) for item in settings.drop for name in (item, *item.split(","))}
    dropped = sorted((listed - set(names)).intersection(header.names[first:]))
    kept = [at for at in range(first, len(header.names)) if header.names[at] not in dropped]

    def load(positions: Sequence[int]) -> list[Column]:
        wanted = set(positions)
        columns = {
            position: column_of(names[position], [row[at] for at in kept])
            for position, row in enumerate(rows())
            if position in wanted
        }
        return [columns[position] for position in positions]

    def locate(row: int) -> str:
        return f"column {kept[row] + 1:,} of {title}"

    header.notices.extend(_annotation_notices([header.names[at] for at in kept]))
    # The dropped columns of the file are listed too, so that --drop finds them. None is loaded.
    return Source(title, names + dropped, len(kept), load, locate, notices=header.notices)


def _annotation_notices(observations: Sequence[str]) -> list[str]:
    found = [name for name in observations if _ANNOTATION.fullmatch(name)]
    if not found or 2 * len(found) > len(observations) or len(set(found)) < len(found):
        return []
    return [
        f"Each column of the file became a row, even {quoted(found)}. To leave out what only "
        f"describes the variables, pass --drop {quote(','.join(found))}."
    ]
