"""Tables and traces in each format."""

from typing import IO


class FileRequest(bytes):
    """An empty chunk of output, by which a writer asks for the file with all the chunks so far."""

    file: IO[bytes] | None = None
    """Set by the one who stores them, if they go as they are to a file that nobody sees yet."""
