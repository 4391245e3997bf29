"""Table 1 of Huang et al.: 17 features, and the 25 attributes that express them."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    id: str
    name: str
    columns: tuple[int, ...]
    """The columns of its attributes. Where each document gives a value, the lesser comes first."""


FEATURES = (
    Feature("F1", "CosineWords", (0,)),
    Feature("F2", "EnrichedConcepts", (1,)),
    Feature("F3", "MaxLocal", (2, 3)),
    Feature("F4", "MinLocal", (4, 5)),
    Feature("F5", "AvgLocal", (6, 7)),
    Feature("F6", "SDLocal", (8, 9)),
    Feature("F7", "MaxRelative", (10, 11)),
    Feature("F8", "MinRelative", (12, 13)),
    Feature("F9", "AvgRelative", (14,)),
    Feature("F10", "SDRelative", (15, 16)),
    Feature("F11", "MaxRel", (17,)),
    Feature("F12", "MaxNORel", (18,)),
    Feature("F13", "AvgGroupSize", (19, 20)),
    Feature("F14", "MaxGroupRel", (21,)),
    Feature("F15", "MinGroupRel", (22,)),
    Feature("F16", "AvgGroupRel", (23,)),
    Feature("F17", "SDGroupRel", (24,)),
)
ATTRIBUTES = sum(len(feature.columns) for feature in FEATURES)


def numbered(*numbers: int) -> tuple[Feature, ...]:
    return tuple(FEATURES[number - 1] for number in numbers)


REDUCED = numbered(1, 2, 5, 7, 8, 9, 10, 11, 12, 14, 16, 17)

COMBINATIONS = {
    "LocalCentralityCombined": numbered(3, 4, 5, 6),
    "RelativeCentralityCombined": numbered(7, 8, 9, 10),
    "CentralityCombined": numbered(3, 4, 5, 6, 7, 8, 9, 10),
    "MaxRelatednessCombined": numbered(11, 12),
    "GroupRelatednessCombined": numbered(13, 14, 15, 16, 17),
}
"""The rows of Table 3 that join several features."""


def columns_of(features: Iterable[Feature]) -> list[int]:
    return [column for feature in features for column in feature.columns]
