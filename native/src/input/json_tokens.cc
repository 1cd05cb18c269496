#include "input/json_tokens.h"

#include <charconv>

#include "base/utf8.h"
#include "base/words.h"

namespace prototab {
namespace {

constexpr const char* kLoneSurrogate = "a string has a lone surrogate";

void add_utf8(Buffer& out, uint32_t code) {
  static constexpr uint8_t kLeads[] = {0, 0xC0, 0xE0, 0xF0};
  int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  out.put(char(kLeads[more] | code >> 6 * more));
  while (more--) out.put(char(0x80 | (code >> 6 * more & 0x3F)));
}

}  // namespace

JsonNumber json_number(std::string_view text) {
  size_t at = 0;
  auto take = [&](char one, char other) {
    return at < text.size() && (text[at] == one || text[at] == other) && ++at;
  };
  auto take_digits = [&] {
    size_t start = at;
    while (at < text.size() && uint8_t(text[at] - '0') < 10) ++at;
    return at > start;
  };
  take('-', '-');
  if (!take('0', '0') && !take_digits()) return {};
  const size_t whole = at;
  if (take('.', '.') && !take_digits()) return {};
  if (take('e', 'E') && (take('+', '-'), !take_digits())) return {};
  return {text.substr(0, at), at == whole};
}

JsonNumber JsonTokens::number() {
  peek();
  JsonNumber number = json_number(rest());
  require(!number.text.empty(), kUnexpected);
  at_ += number.text.size();
  return number;
}

std::string_view JsonTokens::string() {
  expect('"');
  std::string_view run = plain_run();
  if (usually(*at_++ == '"')) return run;
  unescaped_.truncate(0);
  unescaped_.add(run);
  do {
    add_escaped();
    unescaped_.add(plain_run());
  } while (*at_++ != '"');
  return unescaped_.view();
}

// Stops at a quote or a backslash.
std::string_view JsonTokens::plain_run() {
  const char *start = at_, *at = at_;
  uint64_t seen = 0;
  for (uint64_t word; end_ - at >= 8; at += 8, seen |= word) {
    std::memcpy(&word, at, 8);
    if (uint64_t stops = any_below(word, ' ') | any_is(word, '"') | any_is(word, '\\')) {
      at += __builtin_ctzll(stops) / 8;
      seen |= word;  // With some bytes after the run, which at worst cost a needless check.
      break;
    }
  }
  for (; at != end_ && uint8_t(*at) >= ' ' && *at != '"' && *at != '\\'; ++at) seen |= uint8_t(*at);
  require(at != end_, kCutShort);
  std::string_view run(start, size_t(at - start));
  require(uint8_t(*at) >= ' ', "a string has a control character");
  require(!(seen & kOnes << 7) || utf8_size(run) == run.size(), "a string is not UTF-8");
  at_ = at;
  return run;
}

char JsonTokens::next_byte() {
  require(at_ != end_, kCutShort);
  return *at_++;
}

// What follows a backslash.
void JsonTokens::add_escaped() {
  static constexpr std::string_view kLetters = "\"\\/bfnrt", kMeanings = "\"\\/\b\f\n\r\t";
  if (char letter = next_byte(); letter != 'u') {
    size_t found = kLetters.find(letter);
    require(found != kLetters.npos, kUnexpected);
    return unescaped_.put(kMeanings[found]);
  }
  uint32_t code = code_unit();
  if (code >= 0xD800 && code < 0xE000) {
    require(code < 0xDC00 && next_byte() == '\\' && next_byte() == 'u', kLoneSurrogate);
    uint32_t low = code_unit() - 0xDC00;
    require(low < 0x400, kLoneSurrogate);
    code = 0x10000 + ((code - 0xD800) << 10 | low);
  }
  add_utf8(unescaped_, code);
}

uint32_t JsonTokens::code_unit() {
  uint32_t unit = 0;
  require(end_ - at_ >= 4 && std::from_chars(at_, at_ + 4, unit, 16).ptr == at_ + 4, kUnexpected);
  at_ += 4;
  return unit;
}

}  // namespace prototab
