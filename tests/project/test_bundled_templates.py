"""Adding a spec adds its tool to the bundled dispatcher, with no other edit."""

import json
import shutil

from support.projects import REPOSITORY

FILES = {
    "protos/power.proto": 'syntax = "proto3"; message Power { repeated int32 watts = 1; }',
    "specs/power.yaml": """
        tool: power
        formerly: [energy]
        input: Power
        meta: {owner: someone, hosts: all, options: {chip: 0}}
        tables:
          samples:
            rows: for watts in msg.watts
            columns: {watts: watts}
        """,
    "specs/plane_names.yaml": """
        tool: plane_names
        input: tensorflow.profiler.XSpace
        tables:
          planes:
            rows: for plane in msg.planes
            columns: {name: plane.name}
        """,
    "specs/heat_map.yaml": "tool: heat_map\nmeta: {content_type: image/png}\n",
}
CSV = {"tqx": "out:csv;"}


def test_new_specs_are_served(project):
    config = f'pool = "private"\ntemplates = {json.dumps(str(REPOSITORY / "templates/profiler"))}'
    made = project(FILES, config=config)
    shutil.copy(REPOSITORY / "protos/profiler/xplane.proto", made.root / "protos")
    convert = made.generate().load("raw_to_tool_data")
    power = made.load("protos.power_pb2").Power(watts=[40]).SerializeToString()

    def backend(paths, tool, options=None):
        known = {"energy": options == {"chip": 0} and power, "heat_map": b"PNG"}
        return known.get(tool, b""), tool in known

    assert convert.tool_proto_to_tool_data(power, "power", CSV) == "watts\r\n40\r\n"
    assert convert.xspace_to_tool_data(["a"], "power^", CSV, backend) == (
        "watts\r\n40\r\n",
        "text/csv",
    )
    assert convert.xspace_to_tool_data(["a"], "heat_map^", {}, backend) == (b"PNG", "image/png")
    assert convert.tool_hosts("power^", ["a", "b"]) == ["ALL_HOSTS", "a", "b"]

    space = made.load("protos.xplane_pb2").XSpace
    hosts = [space(planes=[{"name": name}]).SerializeToString() for name in "ab"]
    answer = convert.xspace_to_tools_data_from_byte_string(hosts, ["a", "b"], "plane_names^", CSV)
    assert answer == ("name\r\na\r\nb\r\n", "text/csv")
