"""One wheel serves Python 3.10 and later, through the stable ABI."""

import os
from concurrent.futures import ThreadPoolExecutor
from glob import glob
from typing import Any

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class ParallelBuild(build_ext):
    """Setuptools builds extensions side by side, but the files of one in turn."""

    def build_extensions(self) -> None:
        compile_in_turn = self.compiler.compile

        def compile_(sources: list[str], **options: Any) -> list[str]:
            with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
                return [*pool.map(lambda source: compile_in_turn([source], **options)[0], sources)]

        self.compiler.compile = compile_
        super().build_extensions()


setup(
    packages=[],
    cmdclass={"build_ext": ParallelBuild},
    ext_modules=[
        Extension(
            "prototab_native",
            sorted(glob("src/*/*.cc")),
            depends=sorted(glob("src/*/*.h")),
            include_dirs=["src"],
            language="c++",
            define_macros=[("Py_LIMITED_API", "0x030A0000")],
            py_limited_api=True,
            # A fused multiply and add would round otherwise than Python does.
            extra_compile_args="-std=c++17 -O3 -g0 -fvisibility=hidden -ffp-contract=off".split(),
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
