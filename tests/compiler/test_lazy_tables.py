import pickle

import pytest

FILES = {
    "protos/jar.proto": 'syntax = "proto3"; message Jar { repeated int32 beans = 1; }',
    "specs/helpers.py": """
        def weigh(bean: int) -> int:
            if bean < 0:
                raise ValueError("a bean weighs less than nothing")
            return bean
        """,
    "specs/jar.yaml": """
        tool: jar
        input: Jar
        tables:
          count:
            columns: {n: len(msg.beans)}
          weights:
            rows: for bean in msg.beans
            columns: {grams: weigh(bean)}
            order_by: grams desc
        """,
}


@pytest.fixture
def made(project):
    return project(FILES, config='pool = "private"\nhelpers = "specs/helpers.py"').generate()


def test_rows_wait_until_they_are_used(made):
    tables = made.load("tools.jar").tables(made.load("protos.jar_pb2").Jar(beans=[-1]))
    assert tables["count"].rows == [(1,)]
    assert tables["weights"].description == [("grams", "number", "grams")]
    for _ in range(2):
        with pytest.raises(made.load().ConversionError, match="jar: a bean weighs less"):
            tables["weights"].to_csv()


def test_they_are_those_of_the_message_as_it_was_and_pickle(made):
    jar = made.load("protos.jar_pb2").Jar(beans=[1, 3])
    tables = made.load("tools.jar").tables(jar)
    jar.beans.append(9)
    copy = pickle.loads(pickle.dumps(tables))
    assert [row.grams for row in copy["weights"].rows] == [3, 1]
    assert tables["weights"].rows == copy["weights"].rows
