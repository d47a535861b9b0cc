"""The suffixes that mark the name of a company."""

import re

from quoth.values.base import SPACE

# In lower case, "corporation" and "limited" are ordinary words.
_LEGAL_FORM = (
    r"(?:(?i:inc|corp|ltd|l\.?l\.?[cp]|l\.?p|p\.?l\.?c|gmbh|pty|pte|pvt|sdn|bhd|berhad|s\.?a\.?r\.?l|s\.?r\.?l"
    r"|s\.p\.a|[bn]\.?v|n\.a|s\.a|k\.k|oyj?|a/s|s/b)|(?=[A-Z])(?i:incorporated|corporation|limited)"
    r"|(?:AG|AB|SA|SE|KG)(?![ ,]*\d)|Co|CO(?=\.))(?![\w-])"
)
SUFFIX = rf"(?:,?{SPACE}|,|(?<=\.))(?:\([A-Z]\w*\) ?)?{_LEGAL_FORM}(?:(?<![a-z]{{4}})\.)?"
HAS_LEGAL_FORM = re.compile(rf"[\s,.]{_LEGAL_FORM}")
