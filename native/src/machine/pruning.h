// Leaves out of a plan what only unwanted cells need.
#pragma once

#include "base/syntax.h"

namespace prototab {

// A plan with null for the other cells, and without the values and fields that only they need.
Form pruned(const Form& plan, const std::vector<size_t>& wanted);

}  // namespace prototab
