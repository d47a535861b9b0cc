"""The bodies of the page's requests."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

_MAX_LIST_ITEMS = 1000

type Index = Annotated[int, Field(ge=0, lt=2**63)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class TypedEntry(_Body):
    text: str


class SpanEntry(_Body):
    start: Index
    end: Index


class KeptEntry(_Body):
    """An item that the cell already has."""

    index: Index


class DecisionRequest(_Body):
    """`tag` is that of the cell as the user saw it. "set" with no `entries` means "not stated"."""

    row_id: Index
    name: str
    tag: str
    action: Literal["accept", "set", "reset"]
    entries: Annotated[list[TypedEntry | SpanEntry | KeptEntry], Field(max_length=_MAX_LIST_ITEMS)] = []
    requires_values: bool = True


class UndoRequest(_Body):
    """Without `decision_id`, the table's latest decision is undone."""

    decision_id: Index | None = None
