#pragma once

#include "syntax.h"

namespace prototab {

// A plan with null for the other cells, and without the values and fields that only they need.
Form pruned(const Form& plan, const std::vector<size_t>& wanted);

}  // namespace prototab
