// A table's plan, parsed. docs/native.md gives its grammar.
#pragma once

#include <optional>
#include <string>

#include "input/wire.h"

namespace prototab {

constexpr int kPlanVersion = 7;

class Machine;
struct Node;
struct Clause;
using Evaluate = Value (*)(const Node&, Machine&);

// An expression. Without `evaluate`, it is the value in a slot.
struct Node {
  Evaluate evaluate = nullptr;
  uint32_t slot = 0;
  int innermost = -1;  // The last loop among the clauses.
  std::vector<Node> operands{};
  std::vector<Clause> clauses{};
};

// What a `read` takes from one field. Of a member of a oneof, that is its number.
struct FieldRead {
  enum Mode : uint8_t { Plain, Optional, Repeated, Member } mode;
  uint32_t number;
  uint32_t place;  // Among the clause's names.
  const ScalarType* type;
};

struct Clause {
  enum Kind : uint8_t { Let, Lazy, Memory, Where, Read, For, Scan } kind = Let;
  int outer = -1;  // The nearest loop before it.
  Node value;
  // What it binds starts here. For a loop: the position and the item.
  uint32_t slot = 0;
  uint32_t tag = 0;         // Of the field that a `scan` loops over.
  bool is_resumed = false;  // Whether a loop's positions go on from earlier parts of a stream.
  // Of the scans that follow a loop, each over the item of the one before, and are run with it.
  std::vector<uint32_t> inner_tags;

  bool is_loop() const { return kind >= For; }

  std::vector<FieldRead> fields;
  uint32_t width = 0;  // How many names a `read` binds.
};

struct Operation {
  std::string_view name;
  Evaluate evaluate;
  uint32_t least, most;  // How many operands it takes.
};

// Each group of operations is in the file of its name.
extern const std::vector<Operation> kLogic, kNumbers, kTexts, kPieces, kReadings, kTimes,
    kContainers, kKeys, kSummaries, kWalks, kShelf, kJson, kTraces;

// Where a cell lies in a row's message. Each number but the last is of a message that may be unset.
struct FieldPath {
  enum Mode : uint8_t { Plain, Optional, Json, Oneof } mode;
  std::vector<uint32_t> numbers;
};

// The cells that go straight from a row's message into Arrow's columns, and are not computed.
struct Direct {
  uint32_t message, hex_fields;       // Slots.
  std::map<size_t, FieldPath> paths;  // By cell.
};

class Plan {
 public:
  static constexpr uint32_t kInputSlot = 1;

  // With `wanted`, the other cells are null, and what only they need is not computed.
  // One that is `for_arrow` serves nothing else.
  Plan(std::string_view text, const std::vector<size_t>* wanted, bool for_arrow);

  // Clauses, with the cells of a row as operands, and then a null for columns that are dropped.
  Node table;
  std::optional<Direct> direct;
  // What the slots hold at the start. Each literal has one of its own.
  std::vector<Value> slots;
  std::vector<std::pair<uint32_t, std::string>> empty_messages;  // Slots, and the types' names.
  Arena literals;
};

}  // namespace prototab
