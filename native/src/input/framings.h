// Finds the records of a stream that have their lengths before them.
#pragma once

#include "base/value.h"

namespace prototab {

// Adds the plain records that lie whole at the start of `bytes`, and gives how many bytes they and
// their frames take. It stops before anything else, which `runtime/inputs/framings` then reads.
size_t cut_records(std::string_view framing, bool line_feeds, std::string_view bytes,
                   std::vector<std::string_view>& records);

}  // namespace prototab
