"""Passes over the checked model, which make a tool's cost follow its data."""

from dataclasses import replace

from prototab.model.tools import Tool
from prototab.plan.streaming import batched_fields


def plan_tool(tool: Tool) -> Tool:
    if tool.input is None:
        return tool
    return replace(tool, input=replace(tool.input, batched=batched_fields(tool, tool.input)))
