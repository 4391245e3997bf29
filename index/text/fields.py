"""The two fields that are indexed and searched."""

from typing import Literal

Field = Literal["words", "concepts"]
FIELDS: tuple[Field, ...] = ("words", "concepts")
