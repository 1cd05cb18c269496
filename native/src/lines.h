// Rows as gviz JSON, JSON Lines and CSV.
#pragma once

#include "rows.h"

namespace prototab {

struct TextStyle {
  enum Format { Gviz, JsonLines, Csv } format = Gviz;
  char separator = ',';
  bool guards_formulas = true;
  bool signs_exponents = true;    // 1e+16, and not 1e16.
  std::vector<std::string> keys;  // For JSON Lines, each column's id.
  std::vector<bool> hex;          // For each column, whether its bytes are hex and not base64.
};

// Adds further rows until `out` has `size` bytes, and says how many. A gviz row follows a comma.
size_t add_lines(Rows& rows, const TextStyle& style, size_t size, Buffer& out);

}  // namespace prototab
