// Reads the fields that a `read` clause names, in one pass over a message.
#pragma once

#include "plan.h"
#include "schema.h"

namespace prototab {

// A shorter message has been fetched by the loop that it came from.
constexpr uint32_t kCachedBytes = 1024;

// It learns the types of the inner messages as it goes, so each machine has its own.
class Reader {
 public:
  Reader(const Clause& clause, const Schema& schema) : clause_(clause), schema_(schema) {}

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
    bool is_plain = false;  // Whether it needs only to be decoded and stored.
    uint32_t place = 0;
    uint32_t oneof = 0;  // The place of its oneof, plus 1.
    Value empty;         // If it is delimited or a group, a value of its type.
  };

  void prepare(TypeId type);
  int64_t pass(Value message, Value* values, Arena& arena);
  static void take(const Step& step, uint32_t tag, Wire& wire, Value* values, Arena& arena);

  const Clause& clause_;
  const Schema& schema_;
  int type_ = -1;  // Of the messages that it is prepared for.
  ByNumber<Step> steps_;
  std::vector<Value> unset_;
};

}  // namespace prototab
