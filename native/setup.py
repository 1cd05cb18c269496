"""One wheel serves Python 3.10 and later, through the stable ABI."""

from glob import glob

from setuptools import Extension, setup

setup(
    packages=[],
    ext_modules=[
        Extension(
            "prototab_native",
            sorted(glob("src/*.cc")),
            depends=sorted(glob("src/*.h")),
            language="c++",
            define_macros=[("Py_LIMITED_API", "0x030A0000")],
            py_limited_api=True,
            # A fused multiply and add would round otherwise than Python does.
            extra_compile_args="-std=c++17 -O3 -g0 -fvisibility=hidden -ffp-contract=off".split(),
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
