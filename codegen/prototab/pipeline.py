"""From a project's sources to its output, in memory."""

from importlib import resources

from prototab.emit.distribution import emit_distribution
from prototab.emit.modules import emit_modules
from prototab.emit.project_templates import emit_project_templates
from prototab.emit.templates import NOTICE
from prototab.model.config import Config
from prototab.model.tools import Project
from prototab.schema.load import load_schema


def load_project(config: Config) -> Project:
    """Reads and checks all sources. Raises UserError with their faults."""
    schema = load_schema(config)
    return Project(config, schema)


def generate(project: Project) -> dict[str, bytes]:
    """The files of the distribution, by their paths in the output folder."""
    config = project.config
    package = emit_modules(config, project.schema) | _emit_tools(project)
    files = emit_distribution(project)
    files |= {f"{config.package}/{path}": text for path, text in package.items()}
    encoded = {path: text.encode() for path, text in files.items()}
    return dict(sorted((encoded | emit_project_templates(project, files)).items()))


def _emit_tools(project: Project) -> dict[str, str]:
    runtime = resources.files("prototab.runtime")
    copied = ("__init__.py", "messages.py")
    return {"__init__.py": f"# {NOTICE}\n"} | {
        f"_runtime/{name}": (runtime / name).read_text("utf-8") for name in copied
    }
