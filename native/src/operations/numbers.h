#pragma once

#include "base/value.h"

namespace prototab {

// The nearest float, which dividing two floats would miss beyond 2^53. The divisor is not zero,
// and has at most 64 bits.
double quotient(Wide top, Wide bottom);

}  // namespace prototab
