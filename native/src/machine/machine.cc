#include "machine/machine.h"

#include <utility>

namespace prototab {
namespace {

// A read takes as long as its message, where Python's takes no time. Reading a long one again for
// each row would be quadratic, so the fields that are passed over are rationed.
constexpr int64_t kFieldsForEachByte = 32, kFieldsForEachStep = 256;
// Lazy values that need one another nest on the stack.
constexpr uint32_t kMostForcing = 32;
// A shorter message has been fetched by the loop that it came from.
constexpr uint32_t kCachedBytes = 1024;

// Moves the first message with the tag from `rest` to `item`, of that type; false if none is.
[[gnu::always_inline]] inline bool take_message(Value& rest, uint32_t tag, TypeId type,
                                                Value& item) {
  for (Wire wire({rest.data, rest.size}); !wire.done();) {
    if (uint32_t found = wire.tag(); found != tag) {
      wire.skip(found);
      continue;
    }
    if (rest.size > kCachedBytes) wire.prefetch();
    std::string_view taken = wire.delimited(), left = wire.rest();
    item = make_value(Type::Message, taken.size(), taken.data(), type);
    rest = make_value(Type::Message, left.size(), left.data());
    return true;
  }
  return false;
}

// The processor cannot tell where a list's later messages and tuples lie.
[[gnu::always_inline]] inline void prefetch_after(Value list, int64_t position) {
  constexpr int64_t kAhead = 8;
  if (position + kAhead >= list.size) return;
  Value later = list.items[position + kAhead];
  if (later.type < Type::Message) return;
  for (uintptr_t at = 0, end = later.is_container() ? 128 : 256; at < end; at += 64) {
    __builtin_prefetch(reinterpret_cast<const void*>(uintptr_t(later.data) + at));
  }
}

}  // namespace

Machine::Machine(const Plan& plan, Host& host, Value input, int64_t before)
    : host(host),
      arena(host.memory_limit),
      passing{&plan.table},
      slots_(plan.slots),
      pending_(slots_.size()),
      loops_(slots_.size()),
      readers_(slots_.size()) {
  slots_[Plan::kInputSlot] = input;
  slots_[Plan::kBeforeSlot] = of_int(before);
  for (auto& [slot, name] : plan.empty_messages) slots_[slot].message = host.schema.named(name);
  size_t input_size = input.size;
  if (input.is_container()) {
    for (Value record : input) input_size += record.size;
  }
  allowance_ = kFieldsForEachStep * 1024 + kFieldsForEachByte * int64_t(input_size);
}

[[gnu::always_inline]] inline void Machine::count_steps(uint32_t steps) {
  allowance_ += kFieldsForEachStep * steps;
  if (!usually((steps_ += steps) < host.steps_between_pauses)) steps_ = 0, host.pause();
}

[[gnu::always_inline]] inline Reader& Machine::reader(const Clause& clause) {
  std::unique_ptr<Reader>& reader = readers_[clause.slot];
  if (!usually(bool(reader)))
    reader = std::make_unique<Reader>(clause, host.schema, host.census.get());
  return *reader;
}

[[gnu::always_inline]] inline void Machine::start(const Clause& loop) {
  const Value source = slots_[loop.slot + 2] = (*this)(loop.value);
  LoopState& state = loops_[loop.slot];
  state.mark = arena.mark();
  if (loop.kind == Clause::For) {
    require(source.is_container() || source.is_null(), "expected a list");
  } else if (!usually(source.type == Type::Message)) {
    require(source.is_null(), "expected a message");
  } else if (!usually(source.message == state.outer)) {
    state.outer = source.message, state.inner = host.schema.inner(source.message, loop.tag >> 3);
  }
}

[[gnu::always_inline]] inline bool Machine::take(const Clause& loop, int64_t position) {
  Value* bound = slots_.data() + loop.slot;
  Value &item = bound[1], &source = bound[2];
  count_steps(1);
  bound[0] = of_int(position);
  if (loop.kind == Clause::Scan)
    return take_message(source, loop.tag, loops_[loop.slot].inner, item);
  if (position >= source.size) return false;
  item = source.items[position];
  prefetch_after(source, position);
  return true;
}

bool Machine::advance(const Node& block, bool first, bool release) {
  const Clause *const clauses = block.clauses.data(), *const end = clauses + block.clauses.size();
  // Takes the next item of that loop, or else of one around it. Gives the clause after the loop.
  auto resume = [&](int at) __attribute__((always_inline)) -> const Clause* {
    for (; at >= 0; at = clauses[at].outer) {
      const Clause& loop = clauses[at];
      if (release)
        arena.release(loops_[loop.slot].mark), first_renewed = std::min(first_renewed, loop.slot);
      if (take(loop, slots_[loop.slot].integer + 1)) return &loop + 1;
    }
    return nullptr;
  };
  const Clause* next = clauses;
  if (!first && !(next = resume(block.innermost))) return false;
  while (next != end) {
    const Clause& clause = *next++;
    Value* bound = slots_.data() + clause.slot;
    bool goes_on = true;
    if (clause.kind == Clause::Read) {
      count_fields(reader(clause).read((*this)(clause.value), bound, arena));
    } else if (clause.is_loop()) {
      start(clause);
      goes_on = take(clause, 0);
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
  machine.count_steps(messages.size), machine.count_fields(fields);
  return of_items(tuples, messages.size);
}

Value Machine::remember(const Node& node, Machine& machine) {
  auto found = machine.memories_.find(node.operands[0].slot);
  require(found != machine.memories_.end(), "expected a memory");
  auto& [numbering, values] = found->second;
  uint32_t number = numbering.add(machine(node.operands[1]));
  if (number < values.size()) return values[number];
  values.emplace_back();
  const uint32_t steps = machine.steps_;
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
