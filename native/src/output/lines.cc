#include "output/lines.h"

#include <cmath>

#include "base/words.h"

namespace prototab {
namespace {

bool is_infinite_or_nan(Value value) { return value.is_real() && !std::isfinite(value.real); }

// Whether the text is digits, perhaps with a point and an exponent.
bool is_unsigned_number(std::string_view text) {
  auto skip = [&](const char* letters, size_t most = std::string_view::npos) {
    size_t count = std::min({text.find_first_not_of(letters), text.size(), most});
    text.remove_prefix(count);
    return count;
  };
  const char* digits = "0123456789";
  size_t count = skip(digits);
  if (skip(".", 1)) count += skip(digits);
  if (skip("eE", 1)) {
    skip("+-", 1);
    if (!skip(digits)) return false;
  }
  return count && text.empty();
}

bool looks_like_formula(std::string_view text) {
  char first = text[0];
  if (first == '+' || first == '-') return !is_unsigned_number(text.substr(1));
  return first == '=' || first == '@' || first == '\t' || first == '\r';
}

bool has_null(const Rows& cells) {
  for (size_t at = 0; at < cells.width(); ++at) {
    if (cells[at].is_null()) return true;
  }
  return false;
}

class Writer {
 public:
  Writer(const TextStyle& style, Rows& rows, Buffer& out)
      : style_(style), width_(rows.width()), json_(rows.host(), style.hex_fields), out_(out) {}

  void add_gviz_row(const Rows& cells) {
    out_.add(",{\"c\":[");
    for (size_t at = 0; at < width_; ++at) {
      if (at) out_.put(',');
      Value cell = cells[at];
      // Python writes NaN as {"v":null}, and shortens all such cells of a row that has a null.
      if (cell.is_null() || (is_infinite_or_nan(cell) && has_null(cells))) {
        out_.add("null");
        continue;
      }
      out_.add("{\"v\":");
      if (cell.is_time()) add_gviz_time(cell);
      else if (cell.type >= Type::Message) add_json_string(out_, as_text(cell, at));
      else if (is_infinite_or_nan(cell)) out_.add("null");
      else add_json(out_, cell, at);
      out_.put('}');
    }
    out_.add("]}");
  }

  void add_json_line(const Rows& cells) {
    for (size_t at = 0; at < width_; ++at) {
      const TextStyle::Column& column = style_.columns[at];
      out_.put(at ? ',' : '{');
      add_json_string(out_, column.key);
      out_.put(':');
      json_.add_with_structs(out_, cells[at], column.hex, style_.structs, column.lossless);
    }
    out_.add("}\n");
  }

  void add_csv_line(const Rows& cells) {
    size_t start = out_.size();
    for (size_t at = 0; at < width_; ++at) {
      if (at) out_.put(style_.separator);
      Value cell = cells[at];
      if (cell.is_time()) add_time(out_, cell, ' ');
      else if (cell.type == Type::Duration) add_seconds(out_, cell.nanoseconds()), out_.put('s');
      else if (cell.type >= Type::Text) add_csv_text(as_text(cell, at), at);
      else if (is_infinite_or_nan(cell)) out_.add(name_of_not_finite(cell.real));
      else if (!cell.is_null()) add_json(out_, cell, at);
    }
    out_.add(out_.size() == start ? "\"\"\r\n" : "\r\n");  // Readers skip a blank line.
  }

  size_t guarded = 0;

 private:
  void add_json(Buffer& out, Value value, size_t column) {
    json_.add(out, value, style_.columns[column].hex);
  }

  std::string_view as_text(Value value, size_t column) {
    if (value.type == Type::Text) return value.string();
    scratch_.truncate(0);
    if (value.type != Type::Bytes) add_json(scratch_, value, column);
    else (style_.columns[column].hex ? add_hex : add_base64)(scratch_, value.string());
    return scratch_.view();
  }

  void add_gviz_time(Value value) {
    Civil time = civil(value);
    const int parts[] = {time.year,   time.month - 1,         time.day, time.hour, time.minute,
                         time.second, time.microsecond / 1000};
    for (int at = 0; at < (value.type == Type::Date ? 3 : time.microsecond ? 7 : 6); ++at) {
      out_.add(at ? "," : "\"Date(");
      add_integer(out_, of_int(parts[at]));
    }
    out_.add(")\"");
  }

  void add_csv_text(std::string_view text, size_t column) {
    if (text.empty()) return;
    const char special[] = {style_.separator, '"', '\n', '\r'};
    bool quoted =
        needs_care(text, style_.separator) && text.find_first_of(special, 0, 4) != text.npos;
    if (quoted) out_.put('"');
    if (looks_like_formula(text) && style_.columns[column].guarded) out_.put('\''), ++guarded;
    if (!quoted) return out_.add(text);
    char* at = out_.room(2 * text.size());
    for (char byte : text) at[0] = at[1] = byte, at += 1 + (byte == '"');
    out_.keep(at);
    out_.put('"');
  }

  const TextStyle& style_;
  size_t width_;
  JsonWriter json_;
  Buffer &out_, scratch_;
};

}  // namespace

Written add_lines(Rows& rows, const TextStyle& style, size_t size, Buffer& out) {
  require(style.columns.size() == rows.width(), "the style does not fit the plan");
  Writer writer(style, rows, out);
  size_t count = 0;
  for (; out.size() < size && rows.next(); ++count) {
    if (style.format == TextStyle::Gviz) writer.add_gviz_row(rows);
    else if (style.format == TextStyle::JsonLines) writer.add_json_line(rows);
    else writer.add_csv_line(rows);
  }
  return {count, writer.guarded};
}

}  // namespace prototab
