"""Quick tests again, with the lowest version of each library that a distribution declares."""

import pytest

from conformance.environments import LOWEST_FOR_PACKAGES, LOWEST_FOR_PROTOTAB
from conformance.native_engine import engine_folder
from support.projects import REPOSITORY
from support.zoo import zoo_project

_OF_PACKAGES = """
    runtime/test_cells.py runtime/test_dataframes.py runtime/test_json_text.py app/test_sql.py
""".split()
_WITH_THE_ENGINE = ["app/test_convert.py", "app/test_report.py"]
_OF_PROTOTAB = """
    api/test_encode.py api/test_from_column.py api/test_layers.py api/test_mcap.py
    cli/test_urls.py
    conformance/test_s3.py::test_every_page_of_a_listing_is_read[in]
    conformance/test_s3.py::test_a_long_upload_is_whole_or_leaves_nothing
    conformance/test_cluster.py::test_a_bad_file_adds_no_rows_and_a_rerun_doubles_none
""".split()
_THROUGH_POLARS = """
import polars, prototab
from support.round_trips import check_round_trip

check_round_trip(3, polars.DataFrame)
"""


def passes(environment, tests, **variables):
    said = environment.run(
        *("-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "not slow"),
        *(f"tests/{name}" for name in tests),
        cwd=REPOSITORY,
        env=environment.variables([engine_folder()]) | variables,
    )
    return " passed" in said


@pytest.mark.parametrize(("implementation", "native"), [("upb", "1"), ("python", "0")])
def test_a_generated_package(depot, tmp_path, implementation, native):
    assert passes(
        LOWEST_FOR_PACKAGES,
        _OF_PACKAGES + _WITH_THE_ENGINE * int(native),
        PROTOTAB_GENERATED_DEPOT=str(depot.root),
        PROTOTAB_GENERATED_ZOO=str(zoo_project(tmp_path).root),
        PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=implementation,
        PROTOTAB_NATIVE=native,
    )


def test_prototab():
    assert passes(LOWEST_FOR_PROTOTAB, _OF_PROTOTAB, PROTOTAB_NATIVE="1")


def test_polars(tmp_path):
    LOWEST_FOR_PROTOTAB.run("-c", _THROUGH_POLARS, path=[REPOSITORY / "tests"], cwd=tmp_path)
