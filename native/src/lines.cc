#include "lines.h"

#include <cmath>

#include "spelling.h"
#include "words.h"

namespace prototab {
namespace {

// Tests of eight bytes at once. Each leaves a high bit set if some byte passes.
constexpr uint64_t kOnes = 0x0101010101010101;
uint64_t any_below(uint64_t word, uint8_t byte) {
  return (word - kOnes * byte) & ~word & kOnes << 7;
}
uint64_t any_is(uint64_t word, char byte) { return any_below(word ^ kOnes * uint8_t(byte), 1); }

// Whether the text has a control character, a quote or `other`.
bool needs_care(std::string_view text, char other) {
  return any_word(text, [other](uint64_t word) {
    return any_below(word, ' ') | any_is(word, '"') | any_is(word, other);
  });
}

void add_json_string(Buffer& out, std::string_view text) {
  out.put('"');
  if (!needs_care(text, '\\')) {
    out.add(text);
  } else {
    constexpr std::string_view kShort = "\"\\\b\t\n\f\r";
    for (char byte : text) {
      if (uint8_t(byte) >= ' ' && byte != '"' && byte != '\\') out.put(byte);
      else if (size_t at = kShort.find(byte); at != kShort.npos)
        out.put('\\'), out.put("\"\\btnfr"[at]);
      else out.add("\\u00"), add_hex(out, {&byte, 1});
    }
  }
  out.put('"');
}

bool is_infinite_or_nan(Value value) { return value.is_real() && !std::isfinite(value.real); }

std::string_view name_of_infinite_or_nan(Value value) {
  return std::isnan(value.real) ? "NaN" : value.real > 0 ? "Infinity" : "-Infinity";
}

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

class Writer {
 public:
  Writer(const TextStyle& style, size_t width, Buffer& out)
      : style_(style),
        width_(width),
        notation_(style.signs_exponents ? Notation::SignedJson : Notation::UnsignedJson),
        out_(out) {}

  void add_gviz_row(const Value* cells) {
    out_.add(",{\"c\":[");
    for (size_t at = 0; at < width_; ++at) {
      if (at) out_.put(',');
      Value cell = cells[at];
      // Python writes NaN as {"v":null}, and shortens all such cells of a row that has a null.
      if (cell.is_null() ||
          (is_infinite_or_nan(cell) &&
           std::any_of(cells, cells + width_, [](Value v) { return v.is_null(); }))) {
        out_.add("null");
        continue;
      }
      out_.add("{\"v\":");
      if (cell.is_time()) add_gviz_time(cell);
      else if (cell.is_container()) add_json_string(out_, as_text(cell, at));
      else if (is_infinite_or_nan(cell)) out_.add("null");
      else add_json(out_, cell, at);
      out_.put('}');
    }
    out_.add("]}");
  }

  void add_json_line(const Value* cells) {
    for (size_t at = 0; at < width_; ++at) {
      out_.put(at ? ',' : '{');
      add_json_string(out_, style_.columns[at].key);
      out_.put(':');
      add_json(out_, cells[at], at);
    }
    out_.add("}\n");
  }

  void add_csv_line(const Value* cells) {
    size_t start = out_.size();
    for (size_t at = 0; at < width_; ++at) {
      if (at) out_.put(style_.separator);
      Value cell = cells[at];
      if (cell.is_time()) add_time(out_, cell, ' ');
      else if (cell.type >= Type::Text) add_csv_text(as_text(cell, at), at);
      else if (is_infinite_or_nan(cell)) out_.add(name_of_infinite_or_nan(cell));
      else if (!cell.is_null()) add_json(out_, cell, at);
    }
    out_.add(out_.size() == start ? "\"\"\r\n" : "\r\n");  // Readers skip a blank line.
  }

  size_t guarded = 0;

 private:
  void add_json(Buffer& out, Value value, size_t column) {
    switch (value.type) {
      case Type::Null: return out.add("null");
      case Type::Bool: return value.integer ? out.add("true") : out.add("false");
      case Type::Int:
      case Type::Big: return add_integer(out, value);
      case Type::Float:
      case Type::Single:
        if (is_infinite_or_nan(value)) return add_json_string(out, name_of_infinite_or_nan(value));
        return add_real(out, shown(value), notation_);
      case Type::Text: return add_json_string(out, value.string());
      case Type::Time: return out.put('"'), add_time(out, value, 'T'), out.add("Z\"");
      case Type::Date: return out.put('"'), add_time(out, value, 'T'), out.put('"');
      case Type::Bytes: return out.put('"'), add_bytes(out, value, column), out.put('"');
      default: return add_nested(out, value, column);
    }
  }

  void add_nested(Buffer& out, Value value, size_t column) {
    bool is_map = value.type == Type::Map;
    out.put(is_map ? '{' : '[');
    for (const Value& item : value) {
      if (&item != value.items) out.put(',');
      if (is_map) {
        require(item[0].type == Type::Text || item[0].is_integer(), "a key is no text or integer");
        std::string_view quote = item[0].is_integer() ? "\"" : "";
        out.add(quote), add_json(out, item[0], column), out.add(quote), out.put(':');
      }
      add_json(out, is_map ? item[1] : item, column);
    }
    out.put(is_map ? '}' : ']');
  }

  void add_bytes(Buffer& out, Value bytes, size_t column) {
    (style_.columns[column].hex ? add_hex : add_base64)(out, bytes.string());
  }

  std::string_view as_text(Value value, size_t column) {
    if (value.type == Type::Text) return value.string();
    scratch_.truncate(0);
    if (value.type == Type::Bytes) add_bytes(scratch_, value, column);
    else add_nested(scratch_, value, column);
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
    for (char byte : text) {
      if (byte == '"') out_.put(byte);
      out_.put(byte);
    }
    out_.put('"');
  }

  const TextStyle& style_;
  size_t width_;
  Notation notation_;
  Buffer &out_, scratch_;
};

}  // namespace

Written add_lines(Rows& rows, const TextStyle& style, size_t size, Buffer& out) {
  require(style.columns.size() == rows.width(), "the style does not fit the plan");
  Writer writer(style, rows.width(), out);
  size_t count = 0;
  for (const Value* cells; out.size() < size && (cells = rows.next()); ++count) {
    if (style.format == TextStyle::Gviz) writer.add_gviz_row(cells);
    else if (style.format == TextStyle::JsonLines) writer.add_json_line(cells);
    else writer.add_csv_line(cells);
  }
  return {count, writer.guarded};
}

}  // namespace prototab
