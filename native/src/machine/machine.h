// Runs the clauses and expressions of a plan, a row at a time.
#pragma once

#include "base/buffer.h"
#include "machine/keys.h"
#include "machine/loop.h"
#include "machine/reader.h"
#include "machine/shelf.h"

namespace prototab {

class JsonWriter;

// What the engine asks of the program around it.
class Host {
 public:
  explicit Host(const Schema& schema) : schema(schema) {}
  virtual ~Host() = default;
  // Called now and then during long work. It throws to end that work.
  virtual void pause() = 0;
  // An Any as JSON. Only the host can find the type of its payload.
  virtual std::string any_text(Value /*packed*/, Value /*hex_fields*/) { decline("an Any is met"); }

  const Schema& schema;
  bool signs_exponents = true;  // Whether JSON has 1e+16, and not 1e16.
  std::shared_ptr<Shelf> shelf = std::make_shared<Shelf>();
  std::unique_ptr<Census> census;  // Of the input, if one was taken.
  // Only the fuzzer lowers these.
  static inline size_t memory_limit = SIZE_MAX;
  static inline uint32_t steps_between_pauses = 1 << 22;
};

class Machine {
 public:
  struct LoopState {
    Loop loop;
    Arena::Mark mark;
    Value* bound;
    uint32_t slot;
  };

  Machine(const Plan& plan, Host& host, Value input, int64_t before);

  [[gnu::always_inline]] Value operator()(const Node& node) {
    return usually(!node.evaluate) ? slots_[node.slot] : node.evaluate(node, *this);
  }

  // The value in a lazy slot, which its first use computes.
  static Value force(const Node& node, Machine& machine);
  // An `each` that only reads the messages of a list, and gives all that it reads as a tuple.
  static Value read_each(const Node& node, Machine& machine);
  // (remember MEMORY KEY VALUE) computes the value only if the memory has none for the key.
  static Value remember(const Node& node, Machine& machine);

  const Value* slot(uint32_t at) const { return &slots_[at]; }

  // Binds the names of the block's clauses for its first or next pass; false if there is none.
  // With `release`, what was computed for an item is given up on leaving it.
  bool advance(const Node& block, bool first, bool release);

  // Of a block whose last clause is a loop, and else null. Once `advance` has found a pass, `go_on`
  // finds the others of that loop sooner.
  LoopState* last_loop(const Node& block) {
    bool has_one = !block.clauses.empty() && block.clauses.back().is_loop();
    return has_one ? &loops_[block.clauses.back().slot] : nullptr;
  }
  // Binds the loop's next position and item; false if there is none.
  [[gnu::always_inline]] bool go_on(LoopState& state, bool release) {
    if (release) arena.release(state.mark), first_renewed = std::min(first_renewed, state.slot);
    if (!usually(steps_ < next_pause_)) pause();
    return state.loop.next(state.bound, steps_);
  }

  // For what passes over a message without a `read`. It declines if too many have been passed.
  void count_fields(int64_t fields) {
    require((allowance_ -= fields) + kFieldsForEachStep * steps_ >= 0,
            "a long message is read again and again");
  }

  // Text is built by adding to `scratch`. This takes what was added since it had the size `start`.
  Value text_since(size_t start);
  // The same for a list, which is built on `stack`.
  Value list_since(size_t start) { return arena.popped(stack, start); }

  Host& host;
  // `advance` lowers it to the slot of each loop that goes on. What is bound before stays as it is.
  uint32_t first_renewed = 0;
  Arena arena;
  Buffer scratch;
  std::vector<Value> stack;
  std::shared_ptr<JsonWriter> json;  // Once the operation of that name has needed one.
  std::vector<const Node*> passing;  // The blocks that are being advanced with `release`.

 private:
  static constexpr int64_t kFieldsForEachStep = 256;

  void pause();
  // Makes all that has been computed outlast the current items of the loops that follow the slot.
  void keep_for(uint32_t slot);
  void count_steps(uint32_t steps);
  Reader& reader(const Clause& clause);

  std::vector<Value> slots_;
  std::vector<const Node*> pending_;  // By the slot of each `lazy`, until it is computed.
  std::vector<LoopState> loops_;      // By the slot of each loop.
  std::vector<std::unique_ptr<Reader>> readers_;  // By the first slot of each `read`.
  std::map<uint32_t, std::pair<Numbering, std::vector<Value>>> memories_;  // By their slots.
  const int64_t before_;  // How many items the outermost loop has had in earlier parts.
  uint32_t forcing_ = 0;
  int64_t steps_ = 0, next_pause_, allowance_;
};

// An operation of one or two operands that gives null if one of them is.
template <Value (*function)(Value, Machine&)>
Value unary(const Node& node, Machine& machine) {
  Value value = machine(node.operands[0]);
  return value.is_null() ? value : function(value, machine);
}

template <Value (*function)(Value, Value, Machine&)>
Value binary(const Node& node, Machine& machine) {
  Value left = machine(node.operands[0]), right = machine(node.operands[1]);
  return left.is_null() || right.is_null() ? Value() : function(left, right, machine);
}

constexpr uint32_t kMany = UINT32_MAX;

}  // namespace prototab
