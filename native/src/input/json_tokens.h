// Reads JSON a token at a time. It takes only what Python's `json` takes, and reads alike.
#pragma once

#include "base/buffer.h"
#include "base/value.h"

namespace prototab {

struct JsonNumber {
  std::string_view text;  // Empty if there is none.
  bool is_integer;        // Whether it has neither a point nor an exponent.
};

// The one that the text starts with.
JsonNumber json_number(std::string_view text);

class JsonTokens {
 public:
  // The reason to decline text that is sound as far as it goes.
  static constexpr char kCutShort[] = "the JSON is cut short";

  void start(std::string_view text) { at_ = text.data(), end_ = at_ + text.size(); }
  const char* place() const { return at_; }

  // Passes over white space.
  bool done() {
    while (at_ != end_ && uint8_t(*at_) <= ' ' &&
           (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) {
      ++at_;
    }
    return at_ == end_;
  }
  char peek() {
    require(!done(), kCutShort);
    return *at_;
  }
  bool take(char mark) { return peek() == mark && (++at_, true); }
  bool take(std::string_view word) {
    if (peek() != word[0] || rest().substr(0, word.size()) != word) return false;
    at_ += word.size();
    return true;
  }
  void expect(char mark) { require(take(mark), kUnexpected); }

  // Without its escapes. It lasts until the next one is read.
  std::string_view string();
  JsonNumber number();

  // `read_value` is given each key, which lasts like a string.
  template <class Function>
  void each_member(Function read_value) {
    each('{', '}', [&] {
      std::string_view key = string();
      expect(':');
      read_value(key);
    });
  }
  template <class Function>
  void each_item(Function read_item) {
    each('[', ']', read_item);
  }

 private:
  static constexpr const char* kUnexpected = "the JSON is invalid, or has another type of value";

  template <class Function>
  void each(char opening, char closing, Function read) {
    expect(opening);
    if (take(closing)) return;
    do read();
    while (take(','));
    expect(closing);
  }

  std::string_view rest() const { return {at_, size_t(end_ - at_)}; }
  char next_byte();
  std::string_view plain_run();
  void add_escaped();
  uint32_t code_unit();

  const char *at_ = nullptr, *end_ = nullptr;
  Buffer unescaped_;
};

}  // namespace prototab
