"""Build the extension, and ship the C sources that efp.get_include() points to."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

# These follow the user's CFLAGS, so that -Ofast can neither reorder the arithmetic nor link the
# start-up code that switches on flush-to-zero.
IEEE_FLAGS = ["-O3", "-fno-fast-math", "-fno-unsafe-math-optimizations", "-ffp-contract=off"]
FOLDERS = ("kernels", "engine", "core", "python")


class BuildInParallel(build_ext):
    def build_extension(self, ext):
        # Python's own flags, which CFLAGS replaces, have a -g that makes the file ten times as big.
        if "CFLAGS" not in os.environ and not self.debug:
            ext.extra_compile_args.append("-g0")
        compile_files = self.compiler.compile

        def compile_each(sources, **options):
            with ThreadPoolExecutor() as pool:
                return list(pool.map(lambda source: compile_files([source], **options)[0], sources))

        self.compiler.compile = compile_each
        super().build_extension(ext)


class BuildWithSources(build_py):
    def run(self):
        super().run()
        include = Path(self.build_lib, "efp", "include")
        shutil.copytree(
            "csrc", include, ignore=shutil.ignore_patterns("python"), dirs_exist_ok=True
        )


setup(
    cmdclass={"build_ext": BuildInParallel, "build_py": BuildWithSources},
    ext_modules=[
        Extension(
            "efp._core",
            sources=[
                str(path) for name in FOLDERS for path in sorted(Path("csrc", name).glob("*.c"))
            ],
            depends=[str(path) for path in Path("csrc").rglob("*.h")],
            include_dirs=[numpy.get_include()],
            extra_compile_args=["-std=c11", "-fvisibility=hidden", *IEEE_FLAGS, "-fno-math-errno"],
            extra_link_args=["-pthread", *IEEE_FLAGS],
        )
    ],
)
