"""Which dependency a missing import belongs to, and the command that gets it."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

_GOOGLEAPIS = "buf.build/googleapis/googleapis"
# Libraries of options and types that any schema may import. Others come from the buf files.
_MODULES = {
    "google/(api|longrunning|rpc|type)/": _GOOGLEAPIS,
    "buf/validate/": "buf.build/bufbuild/protovalidate",
    r"validate/validate\.proto": "buf.build/envoyproxy/protoc-gen-validate",
    "protoc-gen-openapiv2/": "buf.build/grpc-ecosystem/grpc-gateway",
    "gogoproto/": "buf.build/gogo/protobuf",
}
_DISTRIBUTIONS = {_GOOGLEAPIS: "googleapis-common-protos"}


class Dependency(NamedTuple):
    module: str
    """As buf names it."""

    @property
    def command(self) -> str:
        if self.module in _DISTRIBUTIONS:
            return f"pip install {_DISTRIBUTIONS[self.module]}"
        return f"buf export {shlex.quote(self.module)} -o third_party"

    @property
    def proviso(self) -> str:
        """What must go with the command."""
        if self.module in _DISTRIBUTIONS:
            return "where prototab is installed"
        return 'and add "third_party" to `include`'


def dependency_of(name: str, declared: Sequence[str]) -> Dependency | None:
    """`declared` has the modules that the project's buf files depend on."""
    for pattern, module in _MODULES.items():
        if re.match(pattern, name):
            return Dependency(module)
    others = [module for module in declared if module not in _MODULES.values()]
    folders = set(name.split("/")[:-1])

    def likeness(module: str) -> int:
        return len(folders.intersection(re.split(r"[/-]", module)[1:]))

    best = [module for module in others if likeness(module) == max(map(likeness, others))]
    return Dependency(best[0]) if len(best) == 1 else None
