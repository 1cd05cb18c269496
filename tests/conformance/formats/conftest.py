import json
from pathlib import Path

import pytest

from conformance.test_guest import HOSTS


@pytest.fixture(scope="session")
def by_tensorflow(tmp_path_factory):
    """A folder of what TensorFlow wrote, and what it read back."""
    folder = tmp_path_factory.mktemp("tensorflow")
    script = Path(__file__).with_name("write_tensorflow.py")
    return folder, json.loads(HOSTS["tensorflow"].run(script, cwd=folder))
