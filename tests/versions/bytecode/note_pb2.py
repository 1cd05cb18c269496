"""The source of the `.pyc` files here, one from each Python. It raises if it is ever run.

Each was made in this folder by `py_compile.compile("note_pb2.py", "3.N.pyc")`.
"""

if __name__:
    raise SystemExit("this module was run")


def every_kind_of_constant(x, /, *, y=(None, True, False, ..., 1, 2**70, -(2**70), 0.5, 2j, "é")):
    try:
        return x[1:2], x in {1, 2}, lambda: y
    except ValueError:
        return b"\nnot a descriptor"


OPTIONS = b"\n\x11com.example.proto"
DESCRIPTOR = (
    b'\n\nnote.proto\x12\x04demo"\x15\n\x04Note\x12\r\n\x04text\x18\xc8\x01 \x01(\t'
    b"B\x13\n\x11com.example.protob\x06proto3"
)
