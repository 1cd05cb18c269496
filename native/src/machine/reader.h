// Reads the fields that a `read` clause names, in one pass over a message.
#pragma once

#include "input/census.h"
#include "machine/plan.h"

namespace prototab {

// It learns the types of the inner messages as it goes, so each machine has its own.
class Reader {
 public:
  // The census may be null.
  Reader(const Clause& clause, const Schema& schema, const Census* census)
      : clause_(clause), schema_(schema), census_(census) {}

  // Each of these gives the number of fields that it passed over.
  // Writes a value for each of the clause's names.
  int64_t read(Value message, Value* values, Arena& arena);
  // Writes a tuple of those values for each message of a list.
  int64_t read_each(Value messages, Value* tuples, Arena& arena);

 private:
  struct Step {
    uint32_t tag = 0;  // Of a single value that is wanted. No field has the tag 0.
    Scalar scalar = Scalar::None;
    bool is_repeated = false;
    uint32_t place = 0;
    uint32_t oneof = 0;  // The place of its oneof, plus 1.
    Value empty;         // If it is delimited or a group, a value of its type.
  };

  // What to do after a tag of one byte, which nearly all are. `take` does the rest.
  enum class Action : uint8_t { Other, Store, Append, Skip, SmallInt, Double, Unsigned };
  struct Shortcut {
    Action action = Action::Other;
    uint16_t place = 0;
    Type type = Type::Null;
    TypeId message = 0;
  };

  static Action action_of(const Step& step);
  void prepare(TypeId type);
  const char* take_quickly(const char* at, const char* end, Value* values, Arena& arena) const;
  int64_t pass(Value message, Value* values, Arena& arena);
  static void take(const Step& step, uint32_t tag, Wire& wire, Value* values, Arena& arena);

  const Clause& clause_;
  const Schema& schema_;
  const Census* census_;
  bool is_idle_ = false;  // Whether the input has none of the fields.
  int type_ = -1;         // Of the messages that it is prepared for.
  ByNumber<Step> steps_;
  std::array<Shortcut, 128> shortcuts_;
  std::vector<Value> unset_;
};

}  // namespace prototab
