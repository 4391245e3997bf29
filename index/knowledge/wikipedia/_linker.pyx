# cython: cdivision=True
"""The compiled twin of the kernel in `linker.py`. It works through one text at a time."""

cimport cython
from libc.math cimport INFINITY, log1pf, logf, sqrtf
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from index.base.loops cimport Entry, dot, sort_entries
from index.base.simd cimport add_scaled, prefetch, project_twice
from index.text.constants cimport CAPITALISED, LOWER, UNTELLING

from numpy import asarray, dtype, empty

cdef object UINT8 = dtype("uint8"), UINT16 = dtype("uint16"), INT32 = dtype("int32")
cdef object INT64 = dtype("int64"), FLOAT16 = dtype("float16"), FLOAT32 = dtype("float32")

cdef enum:
    QUALIFIED_NAME = 1
    PLAIN_NAME = 2
    SENSE_FEATURES = 12
    OWN_FEATURES = 8  # The pruner has these, and then those of the best sense.


def judge_matches(linker, tokens, matches):
    judge = Judge(linker, tokens, matches)
    cdef const int64_t[:] offsets = asarray(tokens.offsets, INT64)
    cdef const int64_t[:] word_offsets = tokens.words.offsets
    cdef Py_ssize_t text, first = 0, last = 0, count = judge.starts.shape[0]
    cdef Entry* entries = <Entry*>malloc((2 * count + 1) * sizeof(Entry))
    if entries == NULL:
        raise MemoryError
    try:
        with nogil:
            for text in range(offsets.shape[0] - 1):
                while last < count and judge.starts[last] < offsets[text + 1]:
                    entries[last - first].key = judge.key_of(last)
                    entries[last - first].value = last
                    last += 1
                sort_entries(entries, entries + count, last - first)
                judge.log_words = log1pf(word_offsets[text + 1] - word_offsets[text])
                judge.judge_text(text, entries, last - first)
                first = last
    finally:
        free(entries)
    return judge.results


@cython.final
cdef class Judge:
    """The tables and working space of one call. Floats of 16 bits are read as integers."""

    cdef const int64_t[:] starts, ends, phrases
    cdef const uint8_t[:] cases, shapes, naming
    cdef const uint16_t[:, :] link_probability, commonness
    cdef const uint16_t[:] log_links
    cdef const int32_t[:] sense_offsets, concepts
    cdef const int8_t[:, ::1] directions
    cdef const float[:] scales, idf
    cdef const float[:, ::1] topics
    cdef Network disambiguator, pruner
    cdef float[::1] context, worth, sense_odds
    cdef float[:, ::1] features
    cdef int64_t[::1] chosen
    cdef float square, log_words
    cdef tuple results

    def __init__(self, linker, tokens, matches):
        spotter, anchors = linker.spotter, linker.spotter.anchors
        self.starts, self.ends, self.phrases = matches.starts, matches.ends, matches.phrases
        self.cases, self.shapes = tokens.cases, asarray(tokens.shapes, UINT8)
        self.link_probability = asarray(anchors.link_probability, FLOAT16).view(UINT16)
        self.commonness = asarray(anchors.commonness, FLOAT16).view(UINT16)
        self.log_links = asarray(anchors.log_links, FLOAT16).view(UINT16)
        self.sense_offsets = asarray(anchors.sense_offsets, INT32)
        self.concepts = asarray(anchors.concepts, INT32)
        self.naming = asarray(anchors.naming, UINT8)
        self.directions, self.scales = spotter.concepts.directions, spotter.concepts.scales
        self.idf, self.topics = asarray(spotter.concept_idf, FLOAT32), spotter.topics(tokens)
        if self.topics.shape[1] != self.directions.shape[1]:
            raise ValueError("the vectors of words and of concepts differ in size")
        self.disambiguator = Network(linker.disambiguator, SENSE_FEATURES)
        self.pruner = Network(linker.pruner, OWN_FEATURES + SENSE_FEATURES)
        cdef Py_ssize_t at, most = 1, count = self.starts.shape[0]
        with nogil:
            for at in range(count):
                most = max(most, self.senses_of(self.phrases[at]))
        self.context = empty(self.directions.shape[1], FLOAT32)
        self.features = empty((most, OWN_FEATURES + SENSE_FEATURES), FLOAT32)
        self.results = empty(count, INT64), empty(count, FLOAT32), empty(count, FLOAT32)
        self.chosen, self.worth, self.sense_odds = self.results

    cdef Py_ssize_t senses_of(self, Py_ssize_t phrase) except -1 nogil:
        cdef Py_ssize_t first = self.sense_offsets[phrase], last = self.sense_offsets[phrase + 1]
        if not 0 <= first < last <= self.concepts.shape[0]:
            raise ValueError("an anchor has no senses")
        return last - first

    cdef int64_t key_of(self, Py_ssize_t match) except -1 nogil:
        """Return a match's phrase and letter case as one number, and start to fetch its senses."""
        cdef Py_ssize_t sense, byte, phrase = self.phrases[match]
        prefetch(&self.log_links[phrase])
        for sense in range(self.sense_offsets[phrase], self.sense_offsets[phrase + 1]):
            prefetch(&self.commonness[sense, 0])
            prefetch(&self.naming[sense])
            prefetch(&self.scales[self.concepts[sense]])
            prefetch(&self.idf[self.concepts[sense]])
            for byte in range(0, self.directions.shape[1], 64):
                prefetch(&self.directions[self.concepts[sense], byte])
        return phrase << 2 | self.cases[self.ends[match] - 1] & 3

    cdef float trust(self, Py_ssize_t phrase, int case, Py_ssize_t sense) except? -1 nogil:
        """Return a sense's weight in the context: how likely it is before any context is read."""
        cdef float probability = from_half(self.link_probability[phrase, case])
        cdef float commonness = from_half(self.commonness[sense, case])
        return commonness * commonness * round_to_half(sqrtf(probability))

    cdef int judge_text(self, Py_ssize_t text, Entry* matches, Py_ssize_t count) except -1 nogil:
        """Judge one text's matches, which are sorted by their keys."""
        cdef Py_ssize_t at, sense, phrase, concept, first = 0, width = self.context.shape[0]
        cdef float* context = &self.context[0]
        cdef float weight
        memset(context, 0, width * sizeof(float))
        for at in range(count):
            if at and matches[at].key == matches[at - 1].key:
                continue
            phrase = matches[at].key >> 2
            for sense in range(self.sense_offsets[phrase], self.sense_offsets[phrase + 1]):
                concept = self.concepts[sense]
                weight = self.trust(phrase, matches[at].key & 3, sense) * self.scales[concept]
                add_scaled(weight, &self.directions[concept, 0], width, context)
        self.square = dot(context, context, width)
        for at in range(1, count + 1):
            if at == count or matches[at].key != matches[first].key:
                self.judge_candidate(text, matches + first, at - first)
                first = at
        return 0

    cdef int judge_candidate(
        self, Py_ssize_t text, Entry* mentions, Py_ssize_t count
    ) except -1 nogil:
        """Pick the sense of a candidate, given its mentions, and find the odds of linking it."""
        cdef Py_ssize_t at, match, best = 0, in_name = 0, phrase = mentions[0].key >> 2
        cdef int case = mentions[0].key & 3
        cdef float odds, best_odds = -INFINITY
        self.describe_senses(text, phrase, case)
        for at in range(self.senses_of(phrase)):
            odds = self.disambiguator.log_odds(&self.features[at, OWN_FEATURES])
            if odds > best_odds:
                best, best_odds = at, odds
        for at in range(count):
            match = mentions[at].value
            in_name += self.shapes[self.ends[match] - 1] == CAPITALISED and (
                self.cases[self.ends[match]] == CAPITALISED
                or (self.starts[match] > 0 and self.cases[self.starts[match] - 1] == CAPITALISED)
            )
        cdef float* own = &self.features[best, 0]  # in the order of `PRUNING_FEATURES`
        own[0] = logf(from_half(self.link_probability[phrase, case]))
        own[1] = logf(from_half(self.link_probability[phrase, UNTELLING]) + <float>1e-4)
        own[2] = best_odds
        own[3] = self.ends[mentions[0].value] - self.starts[mentions[0].value] > 1
        own[4], own[5], own[6] = logf(count), case == LOWER, case == UNTELLING
        own[7] = <float>in_name / count
        odds = self.pruner.log_odds(own)
        for at in range(count):
            match = mentions[at].value
            self.chosen[match] = self.concepts[self.sense_offsets[phrase] + best]
            self.worth[match], self.sense_odds[match] = odds, best_odds
        return 0

    cdef int describe_senses(self, Py_ssize_t text, Py_ssize_t phrase, int case) except -1 nogil:
        """Fill in the `SENSE_FEATURES` of each of a candidate's senses."""
        cdef Py_ssize_t at, sense, concept, count = self.senses_of(phrase)
        cdef float trust, quality, to_words = -INFINITY, to_concepts = -INFINITY
        cdef float products[2]
        cdef float* row
        for at in range(count):
            sense, row = self.sense_offsets[phrase] + at, &self.features[at, OWN_FEATURES]
            concept, trust = self.concepts[sense], self.trust(phrase, case, sense)
            project_twice(
                &self.directions[concept, 0], &self.topics[text, 0], &self.context[0],
                self.context.shape[0], products,
            )
            products[1] *= self.scales[concept]
            quality = sqrtf(max(self.square - 2 * trust * products[1] + trust * trust, <float>1e-2))
            row[0] = logf(from_half(self.commonness[sense, case]) + <float>1e-3)
            row[1] = from_half(self.commonness[sense, UNTELLING])
            row[2], row[3] = self.naming[sense] == PLAIN_NAME, self.naming[sense] == QUALIFIED_NAME
            row[4], row[5] = from_half(self.log_links[phrase]), self.idf[concept]
            row[6], row[7] = products[0] * self.scales[concept], (products[1] - trust) / quality
            row[10], row[11] = logf(quality), self.log_words
            to_words, to_concepts = max(to_words, row[6]), max(to_concepts, row[7])
        for at in range(count):
            row = &self.features[at, OWN_FEATURES]
            row[8], row[9] = row[6] - to_words, row[7] - to_concepts
        return 0


@cython.final
cdef class Network:
    """A `LinkerModel`."""

    cdef const float[:, ::1] hidden
    cdef const float[::1] output
    cdef float[::1] units

    def __init__(self, model, Py_ssize_t inputs):
        self.hidden = asarray(model.hidden, FLOAT32, "C")
        self.output = asarray(model.output, FLOAT32, "C")
        if self.hidden.shape[0] != inputs + 1 or self.hidden.shape[1] + 1 != self.output.shape[0]:
            raise ValueError("the linker's model has the wrong shape")
        self.units = empty(self.hidden.shape[1], FLOAT32)

    cdef float log_odds(self, const float* features) except? -1 nogil:
        cdef Py_ssize_t at, unit, inputs = self.hidden.shape[0] - 1, width = self.units.shape[0]
        cdef const float* weights = &self.hidden[0, 0]
        cdef float* units = &self.units[0]
        cdef float feature
        memcpy(units, weights + inputs * width, width * sizeof(float))
        for at in range(inputs):
            feature = features[at]
            for unit in range(width):
                units[unit] += feature * weights[unit]
            weights += width
        for unit in range(width):
            units[unit] = max(units[unit], 0)
        return dot(units, &self.output[0], width) + self.output[width]


cdef union Number:
    float value
    uint32_t bits


cdef inline float from_half(uint16_t half) noexcept nogil:
    """Widen a finite float of 16 bits. The product corrects the exponent's bias."""
    cdef Number number
    number.bits = <uint32_t>(half & 0x8000) << 16 | <uint32_t>(half & 0x7FFF) << 13
    return number.value * <float>2.0**112


cdef inline float round_to_half(float value) noexcept nogil:
    """Round as NumPy rounds the root of a 16-bit float, with which the models were trained."""
    cdef Number number
    number.value = value
    number.bits = (number.bits + 0xFFF + (number.bits >> 13 & 1)) >> 13 << 13
    return number.value
