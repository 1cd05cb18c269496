#include "machine.h"

#include <utility>

namespace prototab {
namespace {

// A read takes as long as its message, where Python's takes no time. Reading a long one again for
// each row would be quadratic, so the fields that are passed over are rationed.
constexpr int64_t kFieldsForEachByte = 32, kFieldsForEachStep = 256;
// Lazy values that need one another nest on the stack.
constexpr uint32_t kMostForcing = 32;

// Moves the first message with the tag from `rest` to `item`; false if there is none.
bool take_message(const Schema& schema, Value& rest, uint32_t tag, Value& item) {
  if (rest.is_null()) return false;
  for (Wire wire(rest.string()); !wire.done();) {
    if (uint32_t found = wire.tag(); found != tag) {
      wire.skip(found);
      continue;
    }
    wire.prefetch();
    item = of_message(wire.delimited(), schema.inner(rest.message, tag >> 3));
    rest = of_message(wire.rest(), rest.message);
    return true;
  }
  return false;
}

}  // namespace

Machine::Machine(const Plan& plan, Host& host, Value input, int64_t before)
    : host(host),
      arena(host.memory_limit),
      passing{&plan.table},
      slots_(plan.slots),
      pending_(slots_.size()),
      marks_(slots_.size()),
      gathered_(slots_.size()) {
  slots_[Plan::kInputSlot] = input;
  slots_[Plan::kBeforeSlot] = of_int(before);
  for (auto& [slot, name] : plan.empty_messages) slots_[slot].message = host.schema.named(name);
  size_t input_size = input.size;
  if (input.is_container()) {
    for (Value record : input) input_size += record.size;
  }
  allowance_ = kFieldsForEachStep * 1024 + kFieldsForEachByte * int64_t(input_size);
}

bool Machine::advance(const Node& block, bool first, bool release) {
  const Clause* clauses = block.clauses.data();
  int count = int(block.clauses.size()), at = 0;
  if (!first) {
    if (!count) return false;
    at = clauses[count - 1].is_loop() ? count - 1 : clauses[count - 1].outer;
  }
  for (bool forward = first; at >= 0 && at < count;) {
    const Clause& clause = clauses[at];
    Value* bound = slots_.data() + clause.slot;
    switch (clause.kind) {
      case Clause::Let: *bound = (*this)(clause.value); break;
      case Clause::Lazy: pending_[clause.slot] = &clause.value; break;
      case Clause::Memory: memories_[clause.slot] = {}; break;
      case Clause::Read: read(clause, (*this)(clause.value)); break;
      case Clause::Where: forward = is_true((*this)(clause.value)); break;
      case Clause::For:
      case Clause::Scan: {
        Value &position = bound[0], &item = bound[1], &source = bound[2];
        if (forward) {
          source = (*this)(clause.value);
          position = of_int(-1);
          marks_[clause.slot] = arena.mark();
        }
        if (release) arena.release(marks_[clause.slot]);
        if (++steps_ >= host.steps_between_pauses) steps_ = 0, host.pause();
        allowance_ += kFieldsForEachStep;
        ++position.integer;
        if (clause.kind == Clause::Scan)
          forward = take_message(host.schema, source, clause.tag, item);
        else if ((forward = position.integer < source.size))
          item = source[size_t(position.integer)];
      }
    }
    at = forward ? at + 1 : clause.outer;
  }
  return at == count;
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

Value Machine::remember(const Node& node, Machine& machine) {
  auto found = machine.memories_.find(node.operands[0].slot);
  require(found != machine.memories_.end(), "expected a memory");
  auto& [numbering, values] = found->second;
  uint32_t number = numbering.add(machine(node.operands[1]));
  if (number == values.size()) {
    values.emplace_back();
    values[number] = machine(node.operands[2]);
    machine.keep_for(found->first);
  }
  return values[number];
}

void Machine::keep_for(uint32_t slot) {
  for (const Node* block : passing) {
    for (const Clause& loop : block->clauses) {
      if (loop.is_loop() && loop.slot > slot) marks_[loop.slot] = arena.mark();
    }
  }
}

Value Machine::text_since(size_t start) {
  Value text = arena.string(scratch.view().substr(start));
  scratch.truncate(start);
  return text;
}

Value Machine::list_since(size_t start) {
  size_t count = stack.size() - start;
  Value* items = arena.values(count);
  std::copy_n(stack.data() + start, count, items);
  stack.resize(start);
  return of_items(items, count);
}

void Machine::read(const Clause& clause, Value message) {
  Value* slots = slots_.data();
  if (message.is_null()) {
    std::fill_n(slots + clause.slot, clause.unset.size(), message);
    return;
  }
  std::copy(clause.unset.begin(), clause.unset.end(), slots + clause.slot);
  int64_t count = 0;
  for (Wire wire(message.string()); !wire.done(); ++count) {
    uint32_t tag = wire.tag();
    const FieldRead& field = clause.fields[tag >> 3];
    if (usually(field.plain)) {
      require(field.wire_type == (tag & 7), "a field holds another type");
      slots[field.slot] = decode(field.type, tag, wire);
    } else if (field.slot | field.oneof_slot) {
      read_with_care(field, tag, wire);
    } else {
      wire.skip(tag);
    }
  }
  require((allowance_ -= count) >= 0, "a long message is read again and again");
  for (auto [slot, number] : clause.message_slots) {
    TypeId type = host.schema.inner(message.message, number);
    for (Value& item : gathered_[slot]) item.message = type;
    if (!slots[slot].is_null()) slots[slot] = of_message(slots[slot].string(), type);
  }
  for (uint32_t slot : clause.repeated_slots) {
    slots[slot] = arena.list(gathered_[slot]);
    gathered_[slot].clear();
  }
}

[[gnu::always_inline]] inline void Machine::read_with_care(const FieldRead& field, uint32_t tag,
                                                           Wire& wire) {
  if (field.oneof_slot) {
    require(slots_[field.oneof_slot].is_null(), "a oneof is set twice");
    slots_[field.oneof_slot] = of_int(tag >> 3);
    if (!field.slot) return wire.skip(tag);
  }
  if (field.wire_type != (tag & 7)) {
    require(field.repeated && (tag & 7) == kLength, "a field holds another type");
    for (Wire packed(wire.delimited()); !packed.done();) {
      gathered_[field.slot].push_back(decode(field.type, tag, packed));
    }
  } else if (field.repeated) {
    gathered_[field.slot].push_back(decode(field.type, tag, wire));
  } else {
    Value& slot = slots_[field.slot];
    require(slot.type != Type::Message || !slot.size, "a message is in several parts");
    slot = decode(field.type, tag, wire);
  }
}

}  // namespace prototab
