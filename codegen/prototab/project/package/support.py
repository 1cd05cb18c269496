"""The package's copy of the support code."""

from prototab.compiler.resources import NOTICE, PACKAGE
from prototab.schemas.config import SUPPORT_COPY, Config
from prototab.schemas.files import walk

_FOR_MESSAGES = ("runtime/__init__.py", "runtime/modules/")
_COMMENTS = {"js": "// {}\n", "css": "/* {} */\n"}


def emit_support(config: Config, converts_tables: bool) -> dict[str, str]:
    """By their paths in the package."""
    files = {}
    if config.templates and converts_tables:
        # The one module that a project's templates may rely on, wherever the support code is.
        support = "." if config.runtime == "copy" else "prototab."
        files["extension.py"] = f"from {support}app.extension import Finished as Finished\n"
    if config.runtime == "copy":
        paths = [f"{room}/{path}" for room in ("app", "runtime") for path in walk(PACKAGE / room)]
        for path in paths:
            if converts_tables or path.startswith(_FOR_MESSAGES):
                files[path] = (PACKAGE / path).read_text("utf-8")
    if files:
        files["__init__.py"] = '"""Support code. Only `extension` is for others to import."""\n'
        files[".gitattributes"] = "* linguist-generated\n"
    return {f"{SUPPORT_COPY}/{path}": _with_notice(path, text) for path, text in files.items()}


def _with_notice(path: str, text: str) -> str:
    suffix = path.rpartition(".")[2]
    if suffix == "html":  # Its doctype must come first.
        return text.replace("\n", f"\n<!-- {NOTICE} -->\n", 1)
    return _COMMENTS.get(suffix, "# {}\n").format(NOTICE) + text
