#include "machine/spread.h"

#include "base/utf8.h"
#include "machine/rows.h"

namespace prototab {
namespace {

constexpr const char* kUnforeseen = "a spread column has a key or a value that was not foreseen";
constexpr size_t kMostKeys = 1 << 16;

std::string_view key_of(const Value& pair) {
  require(pair[0].type == Type::Text, "expected text");
  return {pair.items[0].data, pair.items[0].size};
}

bool is_exact_as_float(Value value) {
  return value.type == Type::Int && value.integer >= -(1LL << 53) && value.integer <= 1LL << 53;
}

}  // namespace

void Seen::add(Value value) {
  if (value.type == Type::List) {
    if (!items) items = std::make_unique<Seen>();
    longest = std::max(longest, value.size);
    for (Value item : value) items->add(item);
    return;
  }
  require(value.type != Type::Duration, "a duration is spread");
  types |= 1 << int(value.type);
  if (value.type == Type::Int && value.integer < 0) least = std::min(least, value.integer);
  else if (value.type == Type::Int || value.type == Type::Big)
    most = std::max(most, uint64_t(value.integer));
  else if (value.type == Type::Bytes) is_binary = is_binary || !is_utf8(value.string());
  else if (value.type == Type::Message) messages.insert(value.message);
}

static bool holds_something(Value cell) {
  bool may_be_empty = cell.type >= Type::Text && cell.type != Type::Message;
  return may_be_empty ? cell.size != 0 : !cell.is_null();
}

size_t survey(Rows& rows, size_t most, std::vector<ByKey<Tally>>& columns, std::string& filled) {
  require(columns.size() <= rows.width(), "the plan lacks a column");
  Unwrapper unwrapper(rows.host());
  size_t count = 0;
  filled.assign(rows.width(), false);
  for (; count < most && rows.next(); ++count) {
    for (size_t at = 0; at < filled.size(); ++at)
      if (!filled[at]) filled[at] = holds_something(rows[at]);
    unwrapper.arena.release({});
    for (size_t at = 0; at < columns.size(); ++at) {
      ByKey<Tally>& keys = columns[at];
      Value pairs = rows[at];
      if (pairs.is_null()) continue;
      keys.start_row();
      for (const Value& pair : pairs) {
        auto& text = keys.next(key_of(pair));
        Tally& tally = text.keys[text.times];
        if (!tally.rows++)
          require(keys.texts.size() < kMostKeys, "a spread column has too many keys");
        tally.seen.add(unwrapper.unwrapped(pair[1]));
      }
    }
  }
  return count;
}

void Conversion::add_step(std::string_view name, const Schema& schema) {
  constexpr auto kept = [](auto... types) { return (1u | ... | (1u << int(types))); };
  static const std::map<std::string_view, Step> kSteps = {
      {"only item", {OnlyItem, 0}},
      {"each", {Each, kept()}},
      {"bool", {None, kept(Type::Bool)}},
      {"int64", {None, kept(Type::Int)}},
      {"uint64", {Uint64, kept(Type::Big)}},
      {"float", {Float, kept(Type::Float)}},
      {"float32", {None, kept(Type::Float, Type::Single)}},
      {"str", {Text, kept(Type::Text)}},
      {"bytes", {None, kept(Type::Bytes)}},
      {"datetime", {None, kept(Type::Time)}},
      {"date", {None, kept(Type::Date)}},
      {"json of text", {JsonOfText, kept()}},
      {"json", {Json, kept()}},
  };
  auto found = kSteps.find(name);
  if (name.substr(0, 1) == ".") message = schema.named(std::string(name.substr(1)));
  steps.push_back(found == kSteps.end() ? Step{Message, kept()} : found->second);
}

Spreader::Spreader(Spread spread, Host& host)
    : spread_(std::move(spread)), unwrapper_(host), json_(host, spread_.hex_fields) {
  require(width() - spread_.keys.size() <= 1, "a key lacks its conversion");
  for (const Conversion& conversion : spread_.conversions) {
    require(!conversion.steps.empty() && conversion.steps.back().kind > Conversion::Each,
            "a key lacks its conversion");
  }
  uint32_t place = 0;
  for (auto& [text, times] : spread_.keys) {
    require(times < kMostKeys, "a spread column has too many keys");
    std::vector<uint32_t>& places = places_.of(text).keys;
    places.resize(std::max(places.size(), times + 1));
    places[times] = ++place;
  }
}

[[gnu::always_inline]] inline Value Spreader::converted(Value value, const Conversion& conversion,
                                                        size_t step) {
  for (; conversion.steps[step].kind == Conversion::OnlyItem; ++step) {
    if (value.type != Type::List) continue;
    require(value.size <= 1, kUnforeseen);
    value = value.size ? value.items[0] : Value();
  }
  bool is_kept = conversion.steps[step].kept >> int(value.type) & 1;
  return usually(is_kept) ? value : changed(value, conversion, step);
}

void Spreader::spread(Value pairs, Value* cells) {
  std::memset(static_cast<void*>(cells), 0, width() * sizeof *cells);
  if (pairs.is_null() || !pairs.size) return;
  Arena& arena = unwrapper_.arena;
  arena.release({});
  places_.start_row();
  for (const Value& pair : pairs) {
    auto& text = places_.next(key_of(pair));
    Value value = unwrapper_.unwrapped(pair[1]);
    if (uint32_t place = text.keys[text.times]; usually(place)) {
      cells[place - 1] = converted(value, spread_.conversions[place - 1], 0);
      continue;
    }
    require(width() > spread_.keys.size(), kUnforeseen);
    require(!text.times && places_.texts.size() < kMostKeys, "a spread column has too many keys");
    others_.push_back(
        arena.list({pair[0], converted(value, spread_.conversions.back(), 0)}, Type::Tuple));
  }
  if (others_.empty()) return;
  std::sort(others_.begin(), others_.end(),
            [](Value left, Value right) { return key_of(left) < key_of(right); });
  cells[width() - 1] = arena.list(others_, Type::Map);
  others_.clear();
}

Value Spreader::changed(Value value, const Conversion& conversion, size_t step) {
  auto as_it_is = [&](bool fits) { return require(fits, kUnforeseen), value; };
  switch (conversion.steps[step].kind) {
    case Conversion::Each: {
      require(value.type == Type::List, kUnforeseen);
      uint32_t types = 0;
      for (Value item : value) types |= 1 << int(item.type);
      if (!(types & ~conversion.steps[step + 1].kept)) return value;
      Value* items = unwrapper_.arena.values(value.size);
      for (size_t at = 0; at < value.size; ++at) {
        items[at] = converted(value.items[at], conversion, step + 1);
      }
      return of_items(items, value.size);
    }
    case Conversion::Uint64: return as_it_is(value.type == Type::Int && value.integer >= 0);
    case Conversion::Float:
      require(value.is_real() || is_exact_as_float(value), kUnforeseen);
      return of_real(value.is_real() ? shown(value) : value.number());
    case Conversion::Text: return decoded(as_it_is(value.type == Type::Bytes));
    case Conversion::JsonOfText: value = decoded(value); [[fallthrough]];
    case Conversion::Json:
      text_.truncate(0);
      json_.add(text_, value);
      return unwrapper_.arena.string(text_.view());
    case Conversion::Message:
      return as_it_is(value.type == Type::Message && value.message == conversion.message);
    default: decline(kUnforeseen);
  }
}

// With bytes as text, also in lists.
Value Spreader::decoded(Value value) {
  if (value.type == Type::Bytes) {
    require(is_utf8(value.string()), kUnforeseen);
    return of_string(value.string());
  }
  if (value.type != Type::List) return value;
  Value* items = unwrapper_.arena.values(value.size);
  for (size_t at = 0; at < value.size; ++at) items[at] = decoded(value.items[at]);
  return of_items(items, value.size);
}

}  // namespace prototab
