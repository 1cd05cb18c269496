// Rows as gviz JSON, JSON Lines and CSV.
#pragma once

#include "machine/rows.h"
#include "output/json.h"

namespace prototab {

struct TextStyle {
  enum Format { Gviz, JsonLines, Csv } format = Gviz;
  char separator = ',';
  Value hex_fields;  // A list of the names of those fields of messages whose bytes are hex.
  struct Column {
    std::string key;        // For JSON Lines.
    bool hex;               // Whether its bytes are hex and not base64.
    bool guarded;           // Whether CSV puts a quote before text that looks like a formula.
    bool lossless = false;  // How JSON Lines has its messages as structs.
  };
  std::vector<Column> columns;
  StructNames structs = {};  // For JSON Lines.
};

struct Written {
  size_t rows = 0, guarded = 0;
};

// Adds further rows until `out` has `size` bytes. A gviz row follows a comma.
Written add_lines(Rows& rows, const TextStyle& style, size_t size, Buffer& out);

}  // namespace prototab
