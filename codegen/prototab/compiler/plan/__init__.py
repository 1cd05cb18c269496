"""Passes over the checked model, which make a tool's cost follow its data.

Each gives the same model with the same meaning, and knows no back end.
"""

from prototab.compiler.model.tools import Tool
from prototab.compiler.plan.hoisting import Hoisting
from prototab.compiler.plan.needs import Needs
from prototab.compiler.plan.reads import with_single_reads
from prototab.compiler.plan.streaming import with_streaming
from prototab.compiler.plan.traces import with_loops_outermost


def plan_tool(tool: Tool) -> Tool:
    if tool.input is None:
        return tool
    tool = with_loops_outermost(tool)
    return with_streaming(with_single_reads(Needs().tool(Hoisting().tool(tool))))
