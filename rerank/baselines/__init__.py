"""The measures that the two papers compare: word models, LSA and ESA."""
