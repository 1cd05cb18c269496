// What passes over all the items of a list, and skips null.
#include <cmath>

#include "machine/machine.h"

namespace prototab {
namespace {

Value sum_of_integers(Value items, Machine&) {
  Wide total = 0;
  for (Value item : items) total += item.is_null() ? 0 : item.wide();
  return of_wide(total);
}

// Rounded only once, as by `math.fsum`: Shewchuk's sum of parts that do not overlap.
double exact_sum(Value items) {
  std::vector<double> parts;
  for (Value item : items) {
    if (item.is_null()) continue;
    double carried = item.number();
    size_t kept = 0;
    for (double part : parts) {
      if (std::fabs(carried) < std::fabs(part)) std::swap(carried, part);
      double sum = carried + part, lost = part - (sum - carried);
      if (lost != 0) parts[kept++] = lost;
      carried = sum;
    }
    require(std::isfinite(carried), "a sum is not finite");
    parts.resize(kept);
    if (carried != 0) parts.push_back(carried);
  }
  double total = 0, lost = 0;
  for (; !parts.empty() && lost == 0; parts.pop_back()) {
    double sum = total + parts.back();
    lost = parts.back() - (sum - total);
    total = sum;
  }
  // What was lost may be exactly half a step, and the parts below it then decide.
  if (!parts.empty() && (lost < 0) == (parts.back() < 0) &&
      (total + 2 * lost) - total == 2 * lost) {
    total += 2 * lost;
  }
  return total;
}

Value sum_of_reals(Value items, Machine&) { return of_real(exact_sum(items)); }

// As `math.hypot`, which rounds rightly unless the root is all but halfway between two floats.
Value hypotenuse(Value sides, Machine&) {
  std::vector<Value> squares;
  auto add_product = [&](double left, double right) {
    squares.push_back(of_real(left * right));
    squares.push_back(of_real(std::fma(left, right, -(left * right))));
  };
  auto sum = [&] { return exact_sum(of_items(squares.data(), squares.size())); };
  bool are_zero = true;
  for (Value side : sides) add_product(side.number(), side.number()), are_zero &= !is_true(side);
  if (are_zero) return of_real(0);
  double root = std::sqrt(sum());
  add_product(root, -root);
  double lacking = sum() / (2 * root);
  require(root > 1e-100 && root + lacking * 0.999999 == root + lacking * 1.000001,
          "Python might round a root otherwise");
  return of_real(root + lacking);
}

// (running-sum LIST ZERO), where the type of the zero is that of the sums.
Value running_sum(Value items, Value total, Machine& machine) {
  Value* totals = machine.arena.values(size_t(items.end() - items.begin()));
  for (uint32_t at = 0; at < items.size; ++at) {
    if (Value item = items[at]; !item.is_null()) {
      total = total.is_real() ? of_real(total.real + item.number())
                              : of_wide(total.wide() + item.wide());
    }
    totals[at] = total;
  }
  return of_items(totals, items.size);
}

template <Order better>
Value running_extreme(Value items, Machine& machine) {
  Value best, *bests = machine.arena.values(size_t(items.end() - items.begin()));
  for (uint32_t at = 0; at < items.size; ++at) {
    Value item = items[at];
    if (best.is_null() || (!item.is_null() && compare(item, best) == better)) best = item;
    bests[at] = best;
  }
  return of_items(bests, items.size);
}

template <Order better>
Value extreme(Value items, Machine&) {
  Value best;
  for (Value item : items) {
    if (item.is_null()) continue;
    require(!is_missing(item), "NaN has no order");
    if (best.is_null() || compare(item, best) == better) best = item;
  }
  return best;
}

Value any(Value items, Machine&) {
  return of_bool(std::any_of(items.begin(), items.end(), is_true));
}
Value all(Value items, Machine&) {
  return of_bool(std::all_of(items.begin(), items.end(), is_true));
}

}  // namespace

const std::vector<Operation> kSummaries = {
    {"sum", unary<sum_of_integers>, 1, 1},
    {"fsum", unary<sum_of_reals>, 1, 1},
    {"min", unary<extreme<Order::Less>>, 1, 1},
    {"max", unary<extreme<Order::Greater>>, 1, 1},
    {"any", unary<any>, 1, 1},
    {"all", unary<all>, 1, 1},
    {"hypot", unary<hypotenuse>, 1, 1},
    {"running-sum", binary<running_sum>, 2, 2},
    {"running-min", unary<running_extreme<Order::Less>>, 1, 1},
    {"running-max", unary<running_extreme<Order::Greater>>, 1, 1},
};

}  // namespace prototab
