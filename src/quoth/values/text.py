"""Free text, which has no parsed value."""

import re
from functools import partial

from quoth.values.base import ValueType, find_matches, parse_nothing

# A line, or a part of it between column gaps, cell borders and a label's colon.
_CELL = re.compile(r"[^\s|](?:[^\s|:]|:(?=\S)| {1,2}(?=[^\s|]))*")

TEXT = ValueType(partial(find_matches, _CELL), parse_nothing, lambda _, start, end: [(start, end)])
