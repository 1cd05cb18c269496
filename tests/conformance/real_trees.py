"""Large proto trees from wheels on PyPI."""

from importlib import metadata
from pathlib import Path

from conformance.environments import TENSORFLOW


def tensorflow():
    """TensorFlow's protos by import path, without `tensorflow/tsl/`, which repeats `tsl/`."""
    code = "import sysconfig; print(sysconfig.get_path('purelib'))"
    include = Path(TENSORFLOW.run("-c", code).strip(), "tensorflow", "include")
    files = {path.relative_to(include).as_posix(): path for path in include.rglob("*.proto")}
    return {
        name: path.read_bytes()
        for name, path in files.items()
        if not name.startswith("tensorflow/tsl/")
    }


def googleapis():
    return {
        file.as_posix(): file.read_binary()
        for file in metadata.files("googleapis-common-protos")
        if file.suffix == ".proto"
    }
