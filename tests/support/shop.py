"""A small schema, a file of it, and its tables."""

from support.framings import varint

SHOP = """
syntax = "proto3";
package shop;
message Ledger { string currency = 1; repeated Order orders = 2; }
message Order { int64 id = 1; repeated Line lines = 3; }
message Line { string item = 1; double price = 2; }
"""
ORDER = b"\x08\x07" + b"\x1a\x05\x0a\x03tea" + b"\x1a\x05\x0a\x03jam"
LEDGER = b"\x0a\x03EUR\x12" + varint(len(ORDER)) + ORDER
TABLES = {
    "ledger": [{"currency": "EUR"}],
    "orders": [{"orders_index": 0, "id": 7}],
    "lines": [
        {"orders_index": 0, "lines_index": 0, "item": "tea", "price": 0.0},
        {"orders_index": 0, "lines_index": 1, "item": "jam", "price": 0.0},
    ],
}
SIZES = """
tool: sizes
input: shop.Ledger
tables:
  sizes:
    rows: for order in msg.orders
    columns:
      id: order.id
      lines: len(order.lines)
"""
