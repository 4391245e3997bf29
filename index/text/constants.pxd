"""The constants of this package that kernels need. Tests against the NumPy twins keep them true."""

cdef enum:
    # These are values of `words.Shape`.
    LOWER = 0
    CAPITALISED = 1
    UPPER = 2
    NUMBER = 3
    SENTENCE_END = 6

cdef enum:
    MAX_TOKEN_LENGTH = 80
    UNTELLING = 3
    FAR = 254
    BOILERPLATE = 255
    PAIR_BITS = 27
