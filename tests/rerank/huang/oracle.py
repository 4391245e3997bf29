"""The features of Huang et al. for one pair, in plain loops that follow the paper."""

import math
from collections import Counter
from itertools import combinations
from statistics import mean, stdev


def tf_idf(bag, collection):
    def idf(term):
        return math.log((1 + len(collection)) / (1 + sum(term in d for d in collection))) + 1

    return {term: count * idf(term) for term, count in bag.items()}


def cosine(a, b):
    product = sum(a[term] * b[term] for term in a if term in b)
    return product and product / (math.hypot(*a.values()) * math.hypot(*b.values()))


def statistics_of(values):
    """Maximum, minimum, average and standard deviation."""
    if not values:
        return 0, 0, 0, 0
    return max(values), min(values), mean(values), stdev(values) if len(values) > 1 else 0


class Oracle:
    """Texts are lower-case words, of which "c7" is concept 7."""

    def __init__(self, table, collection, weighted, full):
        self.table, self.weighted, self.full = table.tolist(), weighted, full
        self.word_bags = [self.words(text) for text in collection]
        self.concept_bags = [self.concepts(text) for text in collection]

    def words(self, text):
        return Counter(text.split())

    def concepts(self, text):
        return Counter(int(word[1:]) for word in text.split() if word[1:].isdigit())

    def rel(self, c, other):
        return self.table[c][other]

    def w(self, c, d):
        return d[c] if self.weighted else 1

    def size(self, group, d):
        return sum(self.w(c, d) for c in group)

    def cc(self, c, d):
        return sum(self.rel(c, cj) * self.w(cj, d) for cj in d) / self.size(d, d)

    def enriched(self, d, other):
        weights = tf_idf(d, self.concept_bags)
        added = {}
        for e in other.keys() - d.keys():
            related, weight = max((self.rel(e, c), weights[c]) for c in d)
            added[e] = weight * related * self.cc(e, d)
        return weights | added

    def groups(self, d):
        cliques = [
            set(subset)
            for size in range(1 if self.full else 2, len(d) + 1)
            for subset in combinations(d, size)
            if all(self.rel(c, other) > 0.5 for c, other in combinations(subset, 2))
        ]
        return [clique for clique in cliques if not any(clique < other for other in cliques)]

    def group_rel(self, g, a, h, b):
        total = sum(self.w(ci, a) * self.w(cj, b) * self.rel(ci, cj) for ci in g for cj in h)
        return total / (self.size(g, a) * self.size(h, b))

    def features(self, text_a, text_b):
        """By name. Without concepts, only the first."""
        vectors = [tf_idf(self.words(text), self.word_bags) for text in (text_a, text_b)]
        found = {"CosineWords": [cosine(*vectors)]}
        a, b = self.concepts(text_a), self.concepts(text_b)
        if not a or not b:
            return found
        found["EnrichedConcepts"] = [cosine(self.enriched(a, b), self.enriched(b, a))]

        for kind, contexts in {"Local": [(a, a), (b, b)], "Relative": [(a, b), (b, a)]}.items():
            both = [statistics_of([self.cc(c, context) for c in d]) for d, context in contexts]
            for name, *values in zip(["Max", "Min", "Avg", "SD"], *both, strict=True):
                found[name + kind] = sorted(values)
        found["AvgRelative"] = [sum(self.cc(c, b) * self.w(c, a) for c in a) / self.size(a, a)]

        found["MaxRel"] = [max(self.rel(ci, cj) for ci in a for cj in b)]
        apart = [self.rel(ci, cj) for ci in a for cj in b if ci not in b and cj not in a]
        found["MaxNORel"] = [max(apart, default=0)]

        groups_a, groups_b = self.groups(a), self.groups(b)
        found["AvgGroupSize"] = sorted(mean(map(len, g)) if g else 0 for g in (groups_a, groups_b))
        related = [self.group_rel(g, a, h, b) for g in groups_a for h in groups_b]
        sizes = [self.size(g, a) * self.size(h, b) for g in groups_a for h in groups_b]
        greatest, least, _, deviation = statistics_of(related)
        total = sum(rel * size for rel, size in zip(related, sizes, strict=True))
        return found | {
            "MaxGroupRel": [greatest],
            "MinGroupRel": [least],
            "AvgGroupRel": [total / sum(sizes) if sizes else -1],
            "SDGroupRel": [deviation],
        }
