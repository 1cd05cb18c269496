// The events of a trace as Chrome's JSON, to the letter as `outputs/trace.py` writes them.
#pragma once

#include <map>
#include <optional>

#include "machine/machine.h"
#include "output/spelling.h"

namespace prototab {

// Walks a section and those inside it. docs/native.md gives the form of its plan.
class TraceWriter {
 public:
  struct Place {
    Value pid, tid;  // A process or a counter has a null `tid`.
  };
  // A place that may have to be renumbered, which only the host can tell.
  struct Question {
    Place place;
    std::string_view named;  // What its first event names, as "thread_name"; or nothing.
  };

  TraceWriter(Machine& machine, const Node& section);

  // Adds events, each after a comma, until `out` has `size` bytes, a question is open or there are
  // no more. Gives their number. It must not be called again once it has thrown.
  size_t add(Buffer& out, size_t size);

  const std::optional<Question>& question() const { return question_; }
  void answer(Place given);

 private:
  enum Field { kKind, kPid, kTid, kName, kSortIndex, kStart, kDuration, kCategory, kArgs, kFields };
  enum class Kind { Process, Thread, Event, Counter };
  struct Open {
    const Node* section;
    size_t next = 0;  // Which operand of its tuple is the next section. 0 before its first item.
  };
  struct Argument {
    std::string_view name;
    Value value;
  };

  bool next_item();
  void sort_arguments();
  bool is_left_out() const;
  bool find_place();
  size_t add_item(Buffer& out);
  void add_metadata(Buffer& out, std::string_view key, Value value);
  void add_arguments(Buffer& out);
  void add_place(Buffer& out, bool is_instant = false);
  void add_value(Buffer& out, Value value);

  Machine& machine_;
  Notation notation_;
  std::vector<Open> open_;

  Kind kind_ = Kind::Event;
  Value fields_[kFields];
  std::vector<Argument> arguments_;
  bool is_waiting_ = false;  // Whether the item has been computed, and not yet written.

  std::optional<Question> question_;
  std::map<std::pair<Wide, std::optional<Wide>>, Place> answers_;
};

}  // namespace prototab
