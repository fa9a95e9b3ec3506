"""Builds the compiled modules. They are optional: without a C compiler Piglet is only slower."""

import os

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

MODULES = ("piglet.gameboy._core", "piglet.agent._kernels")

extensions = cythonize(
    [
        Extension(
            name,
            [name.replace(".", "/") + ".pyx"],
            include_dirs=[numpy.get_include()],
            extra_compile_args=[] if os.name == "nt" else ["-O3", "-g0"],
        )
        for name in MODULES
    ],
    build_dir="build/cython",
)
for extension in extensions:
    extension.optional = True  # Set here because cythonize drops it.

setup(ext_modules=extensions)
