// Numbers, times and bytes from their usual spellings in ProtoJSON. Any other is declined.
#pragma once

#include "input/json_tokens.h"

namespace prototab {

// Digits, perhaps after a minus sign.
Wide integer_from(std::string_view text);
double real_from(std::string_view text);

// The two fields of a Timestamp or a Duration.
struct SecondsAndNanos {
  int64_t seconds, nanos;
};

SecondsAndNanos timestamp_from(std::string_view text);
SecondsAndNanos duration_from(std::string_view text);

bool is_hex(std::string_view text);
void add_from_hex(Buffer& out, std::string_view text);
// In either alphabet, padded or not.
void add_from_base64(Buffer& out, std::string_view text);

}  // namespace prototab
