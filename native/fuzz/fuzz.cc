// Mutates schemas, plans and inputs, and runs the engine on them. Build it with sanitizers, and the
// engine also with -fsanitize-coverage=trace-pc, as tests/conformance/test_native_fuzz.py does.
//
// Usage: fuzz SEEDS COUNT SEED. SEEDS holds a schema, a plan and an input, again and again, each
// after its length as a line.
#include <array>
#include <fstream>
#include <iostream>
#include <random>

#include "../src/arrow.h"
#include "../src/lines.h"
#include "../src/schema.h"
#include "../src/syntax.h"

namespace {

using namespace prototab;

enum Part { kSchema, kPlan, kInput };
using Case = std::array<std::string, 3>;

std::mt19937_64 chance;
std::vector<Case> corpus;
bool edges[1 << 18], found_edge;
size_t checked, planned, rows_made, touched;

size_t below(size_t count) { return count ? chance() % count : 0; }

template <class List>
auto& pick(List& list) {
  return list[below(std::size(list))];
}

void mutate_bytes(std::string& bytes, const std::string& other) {
  static const std::string kOdd[] = {{"\0", 1},
                                     "\x7f",
                                     "\x80",
                                     "\xff\xff\xff\xff\x0f",
                                     "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
                                     "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01",
                                     "\xf0\x7f",
                                     "\xed\xa0\x80",
                                     "\xc3\xa9",
                                     "\"",
                                     "(",
                                     ")",
                                     "%"};
  size_t at = below(bytes.size() + 1), size = 1 + below(below(4) ? 4 : 64);
  const std::string& odd = pick(kOdd);
  switch (below(8)) {
    case 0: bytes.erase(at, size); break;
    case 1: bytes.insert(at, other.substr(below(other.size()), size)); break;
    case 2: bytes.insert(at, odd); break;
    case 3: bytes.resize(at); break;
    case 4: bytes.replace(at, odd.size(), odd); break;
    // These keep the lengths right, and so get past the check more often.
    default:
      if (at < bytes.size()) bytes[at] = char(below(2) ? chance() : bytes[at] ^ 1 << below(8));
  }
}

void gather(Form& form, std::vector<Form*>& all) {
  for (Form& item : form.items) all.push_back(&item), gather(item, all);
}

std::string spelt(const Form& form) {
  if (form.kind == Form::Word) return form.text;
  std::string text;
  for (char byte : form.text) text += byte == '"' || byte == '%' ? '?' : byte;
  for (const Form& item : form.items) text += spelt(item) + " ";
  return form.kind == Form::String ? '"' + text + '"' : "(" + text + ")";
}

// Changes one form and leaves the brackets whole.
void mutate_forms(std::string& text) {
  static const char* kOdd[] = {"0",
                               "-1",
                               "1",
                               "64",
                               "127",
                               "9223372036854775807",
                               "-9223372036854775808",
                               "18446744073709551615",
                               "1e308",
                               "5e-324",
                               "-0.0",
                               "nan",
                               "inf",
                               "null",
                               "empty",
                               "true",
                               "input"};
  static const std::vector<Operation>* kGroups[] = {&kLogic, &kNumbers, &kTexts, &kTimes,
                                                    &kContainers};
  Form forms = parse_forms(text);
  std::vector<Form*> all;
  gather(forms, all);
  if (all.empty()) return;
  auto other = [&] { return below(3) ? *pick(all) : Form{Form::Word, pick(kOdd), {}}; };
  Form &changed = *pick(all), made = other();
  if (below(2)) {
    const Operation& operation = pick(*pick(kGroups));
    made = {Form::List, "", {{Form::Word, std::string(operation.name), {}}}};
    while (made.items.size() <= operation.least) made.items.push_back(other());
    if (operation.least) made.items[1 + below(operation.least)] = changed;
  }
  changed = made;
  text = spelt(forms);
  text = text.substr(1, text.size() - 2);
}

struct Bounded : Host {
  Bounded() { memory_limit = 1 << 22, steps_between_pauses = 2000; }
  void pause() override { decline("it takes too long"); }
  Value call(size_t, Value argument, Arena& arena) override { return arena.copy(argument); }
};

// The type of an Arrow column that mostly suits a value.
struct Layout {
  explicit Layout(Value value, bool is_table = false) {
    static const char* kFormats[] = {"l",   "b", "l", "L", "g",  "f",  "tsu:UTC",
                                     "tdD", "u", "z", "z", "+l", "+s", "+m"};
    schema.format = is_table || below(64) ? kFormats[size_t(value.type)] : pick(kFormats);
    if (value.type == Type::Tuple) {
      for (Value item : value) children.push_back(std::make_unique<Layout>(item));
    } else if (value.is_container()) {
      children.push_back(std::make_unique<Layout>(value.size ? value[0] : Value()));
    }
    for (auto& child : children) pointers.push_back(&child->schema);
    schema.n_children = int64_t(pointers.size());
    schema.children = pointers.data();
  }

  ArrowSchema schema{};
  std::vector<std::unique_ptr<Layout>> children;
  std::vector<ArrowSchema*> pointers;
};

// Reads the last byte that Arrow would of each buffer, for the sanitizer to see.
void touch(const ArrowArray& array, const ArrowSchema& schema) {
  static const std::map<char, size_t> kBits = {{'b', 1},  {'f', 32}, {'l', 64},
                                               {'L', 64}, {'g', 64}, {'t', 32}};
  auto last = [&](int buffer, size_t bits) {
    if (bits) touched += static_cast<const uint8_t*>(array.buffers[buffer])[(bits - 1) / 8];
  };
  size_t length = size_t(array.length);
  if (array.null_count) last(0, length);
  if (kBits.count(schema.format[0])) {
    last(1, length * kBits.at(schema.format[0]));
  } else if (array.n_buffers > 1) {
    int32_t end = static_cast<const int32_t*>(array.buffers[1])[length];
    if (array.n_buffers > 2) last(2, 8 * size_t(end));
    else if (end != array.children[0]->length) std::abort();
  }
  for (int64_t at = 0; at < array.n_children; ++at)
    touch(*array.children[at], *schema.children[at]);
}

void check(const Case& tried, std::string_view input) {
  Schema(tried[kSchema]).check(input);
  ++checked;
}

void convert(const Case& tried, std::string_view input) {
  Plan plan(tried[kPlan]);
  ++planned;
  Selection selection;
  size_t width = plan.table.operands.size();
  for (size_t at = 0; at < width; ++at) selection.columns.push_back(at);
  while (!below(4)) selection.order.push_back({below(width), bool(below(2))});
  if (!below(4)) selection.limit = below(4);
  if (!below(8)) selection.conversions.emplace_back(below(width), 0);
  Value message = of_string(input, Type::Message), records[] = {message, message};
  bool is_stream = tried[kPlan].find("record input") != std::string::npos;
  Bounded host;
  Rows rows(plan, host, is_stream ? of_items(records, 2) : message, 0, selection);
  if (size_t format = below(4); format < 3) {
    TextStyle style{TextStyle::Format(format), ',', bool(below(2)),
                    std::vector<TextStyle::Column>(width, {"id", bool(below(2)), true})};
    for (Buffer out; size_t count = add_lines(rows, style, 1 + below(4096), out).rows;
         out.truncate(0)) {
      rows_made += count;
    }
  } else if (const Value* cells = rows.next()) {
    Layout layout(of_items(cells, width, Type::Tuple), true);
    ArrowArray batch;
    arrow_batch(rows, layout.schema, 1 << 16, below(2), batch);
    rows_made += size_t(batch.length);
    touch(batch, layout.schema);
    batch.release(&batch);
  }
}

template <class Work>
void attempt(Work work) {
  try {
    work();
  } catch (const Declined&) {
  }
}

void run(const Case& tried) {
  // Of just its size, so that reading one byte too many is caught.
  std::vector<char> bytes(tried[kInput].begin(), tried[kInput].end());
  std::string_view input(bytes.data(), bytes.size());
  attempt([&] { check(tried, input); });
  // Also where the check has declined: the rest must not rely on it for safety.
  attempt([&] { convert(tried, input); });
}

}  // namespace

extern "C" __attribute__((no_sanitize("address", "undefined"))) void __sanitizer_cov_trace_pc() {
  static uintptr_t previous;
  uintptr_t here = uintptr_t(__builtin_return_address(0)) - uintptr_t(&parse_forms);
  bool& edge = edges[(here ^ previous) % sizeof edges];
  found_edge |= !edge;
  edge = true;
  previous = here >> 1;
}

int main(int count, char** arguments) {
  if (count != 4) return std::cerr << "usage: fuzz SEEDS COUNT SEED\n", 2;
  std::ifstream seeds(arguments[1], std::ios::binary);
  while (seeds.peek() != EOF) {
    for (std::string& part : corpus.emplace_back()) {
      size_t size = 0;
      (seeds >> size).ignore();
      part.resize(size);
      seeds.read(part.data(), std::streamsize(size));
    }
    run(corpus.back());
  }
  if (corpus.empty()) return std::cerr << "no seeds\n", 2;
  chance.seed(std::stoul(arguments[3]));
  size_t seed_count = corpus.size();
  for (size_t left = std::stoul(arguments[2]); left--;) {
    Case tried = corpus[below(below(2) ? seed_count : corpus.size())];
    do {
      size_t kind = below(16);
      Part part = kind < 8 ? kInput : kind < 15 ? kPlan : kSchema;
      if (part == kInput || !below(8)) mutate_bytes(tried[part], pick(corpus)[part]);
      else attempt([&] { mutate_forms(tried[part]); });
    } while (!below(3));
    found_edge = false;
    run(tried);
    if (found_edge && tried[kPlan].size() < 1 << 14) corpus.push_back(tried);
  }
  std::cout << "checked " << checked << "\nplanned " << planned << "\nrows " << rows_made
            << "\nkept " << corpus.size() - seed_count << "\n";
}
