"""`prototab list`."""

import argparse

HELP = "show the tools that need no schema: known formats, and installed packages"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`prototab convert FILE` chooses among them, and --tool names one."


def run(arguments: argparse.Namespace) -> int:
    from prototab.api.offers import installed_packages, known_formats
    from prototab.app.console import report
    from prototab.app.listing import print_blocks, wrapped
    from prototab.app.main import status_of

    packages, warnings = installed_packages()
    for warning in warnings:
        report("warning", warning)
    formats = [offer for source in known_formats() for offer in source.offers]
    groups = [("Known formats", formats), *((f"Package {p.name}", p.offers) for p in packages)]
    blocks = []
    for title, offers in groups:
        lines = [f"{title}:"]
        for offer in offers:
            lines += [offer.name, *wrapped(offer.doc.partition("\n\n")[0])]
            for label, names in ("tables", offer.tables), ("files", offer.files):
                lines += wrapped(f"{label}: {', '.join(names)}") if names else []
        blocks.append("\n".join(lines))
    return status_of(lambda: print_blocks(blocks))
