"""The parser of both command lines."""

import argparse
from typing import NoReturn


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It may quote a URL that stands in the wrong place."""
        from ..runtime.places import without_credentials

        super().error(without_credentials(message))
