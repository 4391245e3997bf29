"""Builds the compiled core. Without a C compiler the install succeeds, and NumPy does the work."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = [
    path for package in ("index", "rerank", "searcher") for path in Path(package).rglob("*.pyx")
]
SHARED = "index.base._memoryviews"  # Cython's support code, which every module would repeat
# Without contraction, a sum is rounded in the same way on every processor. Damaged offsets must
# wrap round and fail a bounds check, even where CFLAGS replaces Python's own flags.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fwrapv"] * (os.name != "nt")

extensions = cythonize(
    [
        Extension(
            ".".join(path.with_suffix("").parts),
            [path.as_posix()],
            include_dirs=["index/base", path.parent.as_posix()],
            depends=["index/base/simd.h", *map(Path.as_posix, path.parent.glob("*.h"))],
            extra_compile_args=FLAGS,
        )
        for path in sorted(SOURCES)
    ]
    + [Extension(SHARED, [], extra_compile_args=FLAGS)],
    shared_utility_qualified_name=SHARED,
    build_dir="build",
    # Bounds checks stay on, since the arrays come from files that may be damaged.
    compiler_directives={
        "language_level": 3,
        "wraparound": False,
        "show_performance_hints": False,
        "initializedcheck": False,
    },
)
for extension in extensions:
    extension.optional = True  # `cythonize` drops this setting
setup(ext_modules=extensions, options={"build_ext": {"parallel": os.cpu_count()}})
