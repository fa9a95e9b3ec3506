"""Builds the compiled modules. They are optional: without a C compiler Piglet is only slower."""

import os
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

ENGINE = Path("piglet/gameboy/engine")
TYPED = sorted(path for path in Path("piglet").rglob("*.pxd") if path.with_suffix(".py").exists())


def module(source: str, *c_files: Path) -> Extension:
    return Extension(
        source.partition(".")[0].replace("/", "."),
        [source, *(path.as_posix() for path in c_files)],
        depends=[path.as_posix() for path in ENGINE.glob("*.h")],
        include_dirs=[numpy.get_include(), str(ENGINE)],
        extra_compile_args=[] if os.name == "nt" else ["-O3", "-g0", "-fvisibility=hidden"],
    )


extensions = cythonize(
    [
        module("piglet/gameboy/engine/_core.pyx", *sorted(ENGINE.glob("*.c"))),
        # A `.pxd` file beside a Python module gives it C types.
        *(module(path.as_posix().removesuffix("xd") + "y") for path in TYPED),
    ],
    compiler_directives={"annotation_typing": False},
    build_dir="build/cython",
    force=True,  # Cython can miss that a module uses the types of another that has changed.
)
for extension in extensions:
    extension.optional = True  # Set here because cythonize drops it.

setup(ext_modules=extensions, options={"build_ext": {"parallel": os.cpu_count()}})
