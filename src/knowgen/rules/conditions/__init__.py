"""Lists of rule conditions: ternary strings, boxes, and sets of values."""

from knowgen.rules.conditions.base import Block, Conditions, Floats, Mask, Parts, Positions
from knowgen.rules.conditions.boxes import Boxes
from knowgen.rules.conditions.ternary import Ternary
from knowgen.rules.conditions.value_sets import ValueSets

__all__ = [
    "Block",
    "Boxes",
    "Conditions",
    "Floats",
    "Mask",
    "Parts",
    "Positions",
    "Ternary",
    "ValueSets",
]
