import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """The folder that holds `profiles/`, `proto-trees/` and `bench/`. Tests only read it."""
    name = os.environ.get("PROTOTAB_CONFORMANCE_DATA")
    if not name:
        pytest.skip("PROTOTAB_CONFORMANCE_DATA is not set")
    folder = Path(name).resolve()
    if not (folder / "profiles").is_dir():
        pytest.fail(f"PROTOTAB_CONFORMANCE_DATA is {name}, which has no folder `profiles`")
    return folder
