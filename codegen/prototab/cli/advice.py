"""The next steps that commands suggest."""

import shlex

from prototab.schemas.config import Config


def how_to_convert(config: Config, arguments: str) -> list[str]:
    """Commands that run the package. The user's Python may well lack what it needs."""
    output = shlex.quote(config.output)
    if not config.has_distribution:
        return [f"PYTHONPATH={output} python -m {config.package} convert {arguments}"]
    return [
        f"pip install -e {output}  # once, in your own environment",
        f"{config.distribution} convert {arguments}",
    ]
