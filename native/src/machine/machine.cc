#include "machine/machine.h"

#include <utility>

namespace prototab {
namespace {

// A read takes as long as its message, where Python's takes no time. Reading a long one again for
// each row would be quadratic, so the fields that are passed over are rationed.
constexpr int64_t kFieldsForEachByte = 32;
// Lazy values that need one another nest on the stack.
constexpr uint32_t kMostForcing = 32;

}  // namespace

Machine::Machine(const Plan& plan, Host& host, Value input, int64_t before)
    : host(host),
      arena(host.memory_limit),
      passing{&plan.table},
      slots_(plan.slots),
      pending_(slots_.size()),
      loops_(slots_.size()),
      readers_(slots_.size()),
      before_(before) {
  slots_[Plan::kInputSlot] = input;
  for (auto& [slot, name] : plan.empty_messages) slots_[slot].message = host.schema.named(name);
  size_t input_size = input.size;
  if (input.is_container()) {
    for (Value record : input) input_size += record.size;
  }
  next_pause_ = host.steps_between_pauses;
  allowance_ = kFieldsForEachStep * 1024 + kFieldsForEachByte * int64_t(input_size);
}

void Machine::pause() {
  next_pause_ = steps_ + host.steps_between_pauses;
  host.pause();
}

[[gnu::always_inline]] inline Reader& Machine::reader(const Clause& clause) {
  std::unique_ptr<Reader>& reader = readers_[clause.slot];
  if (!usually(bool(reader)))
    reader = std::make_unique<Reader>(clause, host.schema, host.census.get());
  return *reader;
}

bool Machine::advance(const Node& block, bool first, bool release) {
  const Clause *const clauses = block.clauses.data(), *const end = clauses + block.clauses.size();
  Value* const slots = slots_.data();
  LoopState* const loops = loops_.data();
  // Takes the next item of that loop, or else of one around it. Gives the clause after the loop.
  auto resume = [&](int at) __attribute__((always_inline)) -> const Clause* {
    for (; at >= 0; at = clauses[at].outer) {
      const Clause& loop = clauses[at];
      if (go_on(loops[loop.slot], release)) return &loop + 1;
    }
    return nullptr;
  };
  const Clause* next = clauses;
  if (!first && !(next = resume(block.innermost))) return false;
  while (next != end) {
    const Clause& clause = *next++;
    Value* bound = slots + clause.slot;
    bool goes_on = true;
    if (clause.kind == Clause::Read) {
      count_fields(reader(clause).read((*this)(clause.value), bound, arena));
    } else if (clause.is_loop()) {
      const Value source = (*this)(clause.value);
      LoopState& state = loops[clause.slot];
      state.mark = arena.mark(), state.bound = bound, state.slot = clause.slot;
      state.loop.start(clause, source, clause.is_resumed ? before_ : 0, host.schema);
      goes_on = go_on(state, false);
    } else if (clause.kind == Clause::Let) {
      *bound = (*this)(clause.value);
    } else if (clause.kind == Clause::Where) {
      goes_on = is_true((*this)(clause.value));
    } else if (clause.kind == Clause::Lazy) {
      pending_[clause.slot] = &clause.value;
    } else {
      memories_[clause.slot] = {};
    }
    if (!goes_on && !(next = resume(clause.outer))) return false;
  }
  return true;
}

Value Machine::force(const Node& node, Machine& machine) {
  if (const Node* value = std::exchange(machine.pending_[node.slot], nullptr)) {
    require(++machine.forcing_ <= kMostForcing, "too many lazy values need one another");
    machine.slots_[node.slot] = machine(*value);
    --machine.forcing_;
    machine.keep_for(node.slot);
  }
  return machine.slots_[node.slot];
}

Value Machine::read_each(const Node& node, Machine& machine) {
  Value messages = machine(node.clauses[0].value);
  Value* tuples = machine.arena.values(messages.is_container() ? messages.size : 0);
  if (messages.is_null()) return of_items(tuples, 0);
  int64_t fields = machine.reader(node.clauses[1]).read_each(messages, tuples, machine.arena);
  machine.steps_ += messages.size, machine.count_fields(fields);
  return of_items(tuples, messages.size);
}

Value Machine::remember(const Node& node, Machine& machine) {
  auto found = machine.memories_.find(node.operands[0].slot);
  require(found != machine.memories_.end(), "expected a memory");
  auto& [numbering, values] = found->second;
  uint32_t number = numbering.add(machine(node.operands[1]));
  if (number < values.size()) return values[number];
  values.emplace_back();
  const int64_t steps = machine.steps_;
  const Value value = values[number] = machine(node.operands[2]);
  // In a join, many keys find no items. That is as quick to find again, and takes no memory.
  bool is_nothing =
      (value.is_null() || (value.is_container() && !value.size)) && machine.steps_ - steps == 1;
  if (is_nothing && number + 1 == values.size()) values.pop_back(), numbering.drop_last();
  else machine.keep_for(found->first);
  return value;
}

void Machine::keep_for(uint32_t slot) {
  for (const Node* block : passing) {
    for (const Clause& loop : block->clauses) {
      if (loop.is_loop() && loop.slot > slot) loops_[loop.slot].mark = arena.mark();
    }
  }
}

Value Machine::text_since(size_t start) {
  Value text = arena.string(scratch.view().substr(start));
  scratch.truncate(start);
  return text;
}

}  // namespace prototab
