#include "input/json_literals.h"

#include <array>
#include <charconv>

namespace prototab {
namespace {

constexpr const char* kOddTime = "a time has an unusual spelling";
constexpr uint8_t kNoDigit = 255;

using Digits = std::array<uint8_t, 256>;

// The value of each byte that is a digit in one of the two alphabets.
constexpr Digits digits_of(std::string_view alphabet, std::string_view other) {
  Digits values{};
  for (uint8_t& value : values) value = kNoDigit;
  for (uint8_t at = 0; at < alphabet.size(); ++at) {
    values[uint8_t(alphabet[at])] = values[uint8_t(other[at])] = at;
  }
  return values;
}

constexpr Digits kHex = digits_of("0123456789abcdef", "0123456789ABCDEF");
constexpr Digits kBase64 =
    digits_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
              "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");

template <class Number>
Number number_from(std::string_view text) {
  Number number = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  require(error == std::errc() && end == text.data() + text.size(),
          "a number is out of range, or has an unusual spelling");
  return number;
}

// Takes the parts of a time off the start of its text.
class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) {}

  bool take(char mark) {
    return !rest_.empty() && rest_[0] == mark && (rest_.remove_prefix(1), true);
  }
  void expect(char mark) { require(take(mark), kOddTime); }
  void finish() const { require(rest_.empty(), kOddTime); }

  int64_t number(size_t fewest_digits, size_t most_digits) {
    int64_t number = 0;
    size_t count = 0;
    for (; count < std::min(most_digits, rest_.size()) && kHex[uint8_t(rest_[count])] < 10;
         ++count) {
      number = 10 * number + (rest_[count] - '0');
    }
    require(count >= fewest_digits, kOddTime);
    rest_.remove_prefix(count);
    return number;
  }

  int64_t two_digits(int64_t least, int64_t most) {
    int64_t found = number(2, 2);
    require(found >= least && found <= most, kOddTime);
    return found;
  }

  // HH:MM, in seconds.
  int64_t clock() {
    int64_t hour = two_digits(0, 23);
    expect(':');
    return 3600 * hour + 60 * two_digits(0, 59);
  }

  int64_t nanos() {
    if (!take('.')) return 0;
    const size_t before = rest_.size();
    int64_t nanos = number(1, 9);
    for (size_t count = before - rest_.size(); count < 9; ++count) nanos *= 10;
    return nanos;
  }

  // YYYY-MM-DD, in days since 1970.
  int64_t date() {
    static constexpr int kDaysBefore[] = {0,   31,  59,  90,  120, 151, 181,
                                          212, 243, 273, 304, 334, 365};
    const int64_t year = number(4, 4), past = year - 1;
    require(year, kOddTime);
    const bool is_leap = year % 4 == 0 && (year % 100 || year % 400 == 0);
    auto days_before = [&](int64_t month) {
      return kDaysBefore[month - 1] + (is_leap && month > 2);
    };
    expect('-');
    int64_t month = two_digits(1, 12);
    expect('-');
    int64_t day = two_digits(1, days_before(month + 1) - days_before(month));
    return 365 * past + past / 4 - past / 100 + past / 400 + days_before(month) + day - 719163;
  }

 private:
  std::string_view rest_;
};

}  // namespace

Wide integer_from(std::string_view text) {
  if (text.substr(0, 1) == "-") return number_from<int64_t>(text);
  return number_from<uint64_t>(text);
}

double real_from(std::string_view text) { return number_from<double>(text); }

SecondsAndNanos timestamp_from(std::string_view text) {
  TimeText time(text);
  int64_t seconds = 86400 * time.date();
  time.expect('T');
  seconds += time.clock();
  time.expect(':');
  seconds += time.two_digits(0, 59);
  int64_t nanos = time.nanos();
  if (time.take('+')) seconds -= time.clock();
  else if (time.take('-')) seconds += time.clock();
  else time.expect('Z');
  time.finish();
  return {time_at(seconds * kBillion).integer, nanos};
}

SecondsAndNanos duration_from(std::string_view text) {
  TimeText time(text);
  int sign = time.take('-') ? -1 : 1;
  int64_t seconds = time.number(1, 12), nanos = time.nanos();
  time.expect('s');
  time.finish();
  require(seconds <= 315'576'000'000, "a time is out of range");
  return {sign * seconds, sign * nanos};
}

bool is_hex(std::string_view text) {
  auto is_digit = [](char byte) { return kHex[uint8_t(byte)] != kNoDigit; };
  return text.size() % 2 == 0 && std::all_of(text.begin(), text.end(), is_digit);
}

void add_from_hex(Buffer& out, std::string_view text) {
  require(is_hex(text), "bytes are not hex");
  char* to = out.room(text.size() / 2);
  for (size_t at = 0; at < text.size(); at += 2) {
    *to++ = char(kHex[uint8_t(text[at])] << 4 | kHex[uint8_t(text[at + 1])]);
  }
  out.keep(to);
}

void add_from_base64(Buffer& out, std::string_view text) {
  static constexpr const char* kNotBase64 = "bytes are not base64";
  std::string_view bare = text.substr(0, text.find_last_not_of('=') + 1);
  require(bare.size() % 4 != 1 && bare.empty() == text.empty(), kNotBase64);
  char* to = out.room(bare.size());
  uint32_t bits = 0, count = 0;
  for (char byte : bare) {
    require(kBase64[uint8_t(byte)] != kNoDigit, kNotBase64);
    bits = bits << 6 | kBase64[uint8_t(byte)];
    if ((count += 6) >= 8) *to++ = char(bits >> (count -= 8));
  }
  out.keep(to);
}

}  // namespace prototab
