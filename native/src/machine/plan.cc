#include "machine/plan.h"

#include <algorithm>
#include <set>

#include "machine/machine.h"
#include "machine/pruning.h"

namespace prototab {
namespace {

constexpr const char* kMalformed = "the plan is malformed";
constexpr size_t kLongestPath = 2048;  // A table has fewer columns.

const Operation& operation(std::string_view name) {
  for (const auto* group :
       {&kLogic, &kNumbers, &kTexts, &kPieces, &kReadings, &kTimes, &kContainers, &kKeys,
        &kSummaries, &kWalks, &kShelf, &kJson, &kTraces}) {
    for (const Operation& known : *group) {
      if (known.name == name) return known;
    }
  }
  decline("the plan has an unknown operation");
}

// Whether an `each` is (each (for _ M LIST) (read M (A ...) (B ...)) (tuple A B)), as for a map.
bool only_reads(const Node& each, const Form& item) {
  if (each.clauses.size() != 2 || item.head() != "tuple") return false;
  const Clause &loop = each.clauses[0], &read = each.clauses[1];
  auto is_slot = [](const Node& node, size_t slot) { return !node.evaluate && node.slot == slot; };
  const std::vector<Node>& parts = each.operands[0].operands;
  bool fits = loop.kind == Clause::For && loop.inner_tags.empty() && read.kind == Clause::Read &&
              is_slot(read.value, loop.slot + 1) && parts.size() == read.width;
  for (size_t at = 0; fits && at < parts.size(); ++at) fits = is_slot(parts[at], read.slot + at);
  return fits;
}

// Whether a clause scans the last item that the one before it binds.
bool goes_deeper(const Clause& before, const Clause& clause) {
  const uint32_t item = before.slot + 2 * uint32_t(before.inner_tags.size()) + 1;
  return before.is_loop() && clause.kind == Clause::Scan && !clause.is_resumed &&
         !clause.value.evaluate && clause.value.slot == item && clause.slot == item + 1;
}

// A name is seen only by what follows it in its own form, so no slot is read after the memory that
// it points to was released.
class Parser {
 public:
  explicit Parser(Plan& plan) : plan_(plan) {
    plan.slots.resize(1);
    bind("input");
  }

  // Its clauses start at `first`, and the forms after them are the operands.
  Node block(const Form& form, size_t first) {
    Node node;
    size_t names_before = names_.size(), at = first;
    for (; at < form.items.size() && is_clause(form[at]); ++at) {
      Clause made = clause(form[at]);
      if (at > first && goes_deeper(node.clauses.back(), made)) {
        node.clauses.back().inner_tags.push_back(made.tag);
        continue;
      }
      node.clauses.push_back(std::move(made));
      node.clauses.back().outer = node.innermost;
      if (node.clauses.back().is_loop()) node.innermost = int(node.clauses.size() - 1);
    }
    for (; at < form.items.size(); ++at) node.operands.push_back(expression(form[at]));
    names_.resize(names_before);
    return node;
  }

 private:
  uint32_t new_slot(Value value = {}) {
    plan_.slots.push_back(value);
    return uint32_t(plan_.slots.size() - 1);
  }

  uint32_t bind(const std::string& name) { return names_.emplace_back(name, new_slot()).second; }

  Clause clause(const Form& form) {
    Clause made;
    if (form.head() == "where") {
      made.kind = Clause::Where;
      made.value = expression(form[1]);
    } else if (form.head() == "let" || form.head() == "lazy") {
      made.kind = form.head() == "let" ? Clause::Let : Clause::Lazy;
      made.value = expression(form[2]);
      made.slot = bind(form[1].word());
      if (made.kind == Clause::Lazy) lazy_slots_.insert(made.slot);
    } else if (form.head() == "memory") {
      made.kind = Clause::Memory;
      made.slot = bind(form[1].word());
    } else if (form.head() == "for" || form.head() == "scan") {
      made.kind = form.head() == "for" ? Clause::For : Clause::Scan;
      if (made.kind == Clause::Scan) made.tag = uint32_t(form[4].integer()) << 3 | kLength;
      require(made.kind == Clause::For || made.tag >> 3, kMalformed);
      made.is_resumed = form.items.size() > 4u + (made.kind == Clause::Scan);
      made.value = expression(form[3]);
      made.slot = bind(form[1].word());
      bind(form[2].word());
    } else {
      made.kind = Clause::Read;
      made.value = expression(form[1]);
      made.slot = uint32_t(plan_.slots.size());
      for (size_t at = 2; at < form.items.size(); ++at) field(form[at], made);
      require(made.width, kMalformed);
    }
    return made;
  }

  // (NAME oneof NUMBER...) or (NAME plain|optional|repeated TYPE NUMBER)
  void field(const Form& form, Clause& read) {
    static const std::map<std::string_view, FieldRead::Mode> kModes = {
        {"plain", FieldRead::Plain},
        {"optional", FieldRead::Optional},
        {"repeated", FieldRead::Repeated},
        {"oneof", FieldRead::Member},
    };
    bind(form[0].word());
    auto mode = kModes.find(form[1].word());
    require(mode != kModes.end(), kMalformed);
    auto add = [&](const Form& number, const ScalarType* type) {
      require(number.integer() > 0 && number.integer() < 1 << 29, kMalformed);
      read.fields.push_back({mode->second, uint32_t(number.integer()), read.width, type});
    };
    if (mode->second != FieldRead::Member) add(form[3], &scalar_type(form[2].word()));
    else std::for_each(form.items.begin() + 2, form.items.end(), [&](auto& n) { add(n, nullptr); });
    ++read.width;
  }

  Node expression(const Form& form) {
    if (form.kind != Form::List) {
      uint32_t slot = slot_of(form);
      return {lazy_slots_.count(slot) ? Machine::force : nullptr, slot};
    }
    if (form.head() == "bytes") {
      return {nullptr, new_slot(plan_.literals.string(form[1].text, Type::Bytes))};
    }
    if (form.head() == "empty") {
      uint32_t slot = new_slot(of_string("", Type::Message));
      plan_.empty_messages.emplace_back(slot, form[1].word());
      return {nullptr, slot};
    }
    const Operation& called = operation(form.head());
    Node node = block(form, 1);
    node.evaluate = called.evaluate;
    require(node.operands.size() >= called.least && node.operands.size() <= called.most,
            kMalformed);
    require(node.clauses.empty() || called.name == "each" || called.name == "with", kMalformed);
    if (called.name == "each" && only_reads(node, form.items.back())) {
      node.evaluate = Machine::read_each;
    }
    return node;
  }

  uint32_t slot_of(const Form& form) {
    if (form.kind == Form::String) return new_slot(plan_.literals.string(form.text));
    for (auto name = names_.rbegin(); name != names_.rend(); ++name) {
      if (name->first == form.text) return name->second;
    }
    return new_slot(literal(form.text));
  }

  Plan& plan_;
  std::vector<std::pair<std::string, uint32_t>> names_;
  std::set<uint32_t> lazy_slots_;
};

// (direct MESSAGE HEX-FIELDS (CELL MODE NUMBER...)...)
std::map<size_t, FieldPath> paths_in(const Form& direct) {
  static const std::map<std::string_view, FieldPath::Mode> kModes = {
      {"plain", FieldPath::Plain},
      {"optional", FieldPath::Optional},
      {"json", FieldPath::Json},
      {"oneof", FieldPath::Oneof},
  };
  std::map<size_t, FieldPath> paths;
  for (size_t at = 3; at < direct.items.size(); ++at) {
    const Form& form = direct[at];
    auto mode = kModes.find(form[1].word());
    require(mode != kModes.end() && form.items.size() > 2 && form.items.size() < kLongestPath,
            kMalformed);
    FieldPath& path = paths[size_t(form[0].integer())] = {mode->second, {}};
    for (size_t step = 2; step < form.items.size(); ++step) {
      path.numbers.push_back(uint32_t(form[step].integer()));
    }
  }
  return paths;
}

size_t count_of(const std::string& word, const Form& form) {
  size_t count = form.kind == Form::Word && form.text == word;
  for (const Form& item : form.items) count += count_of(word, item);
  return count;
}

// The plan with null for the direct cells, and then the message and the hex fields as two more.
// There is none if it would still read that message, as two passes take longer than they save.
std::optional<Form> without_direct_cells(Form plan, const Form& direct) {
  const std::map<size_t, FieldPath> paths = paths_in(direct);
  plan.items.insert(plan.items.end(), {direct[1], direct[2]});
  std::vector<size_t> computed;
  for (size_t cell = 0; cell < plan.items.size(); ++cell) {
    if (!paths.count(cell)) computed.push_back(cell);
  }
  plan = pruned(plan, computed);
  const std::string& name = direct[1].word();
  const size_t bindings = name != "input";
  if (count_of(name, plan) > bindings + 1) return std::nullopt;
  return plan;
}

}  // namespace

Plan::Plan(std::string_view text, const std::vector<size_t>* wanted, bool for_arrow) {
  Form forms = parse_forms(text);
  require(forms[0].head() == "plan" && forms.items.size() == 1, kMalformed);
  Form& form = forms.items[0];
  require(form[1].integer() == kPlanVersion, "the plan is of another version");
  if (form.items.back().head() == "direct") {
    Form listed = std::move(form.items.back());
    form.items.pop_back();
    if (auto rest = for_arrow && !wanted ? without_direct_cells(form, listed) : std::nullopt) {
      form = std::move(*rest), direct = Direct{{}, {}, paths_in(listed)};
    }
  }
  table = Parser(*this).block(wanted ? pruned(form, *wanted) : form, 2);
  if (direct) {
    require(table.operands.size() >= 2, kMalformed);
    for (uint32_t* slot : {&direct->hex_fields, &direct->message}) {
      require(!table.operands.back().evaluate, kMalformed);
      *slot = table.operands.back().slot;
      table.operands.pop_back();
    }
  }
  table.operands.emplace_back();
}

}  // namespace prototab
