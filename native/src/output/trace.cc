#include "output/trace.h"

#include <cmath>
#include <utility>

namespace prototab {
namespace {

// Below it an id is never taken as a spare one.
constexpr int64_t kLowestSpareId = 1 << 30;
constexpr size_t kFewArguments = 16;

bool is_finite(Value value) {
  return !value.is_null() && !(value.is_real() && !std::isfinite(value.real));
}

// Perfetto takes thread 0 for the thread that has its process's id.
bool keeps_its_ids(Value pid, Value tid) {
  auto is_low = [](Value id) {
    return id.type == Type::Int && uint64_t(id.integer) < kLowestSpareId;
  };
  return is_low(pid) &&
         (tid.is_null() || (is_low(tid) && tid.integer && tid.integer != pid.integer));
}

std::pair<Wide, std::optional<Wide>> key_of(TraceWriter::Place place) {
  require(place.pid.type != Type::Bool && place.tid.type != Type::Bool, "an id is true or false");
  return {place.pid.wide(), place.tid.is_null() ? std::nullopt : std::optional(place.tid.wide())};
}

}  // namespace

TraceWriter::TraceWriter(Machine& machine, const Node& section)
    : machine_(machine),
      notation_(machine.host.signs_exponents ? Notation::SignedJson : Notation::UnsignedJson),
      open_{{&section}} {}

size_t TraceWriter::add(Buffer& out, size_t size) {
  size_t count = 0;
  while (out.size() < size && (std::exchange(is_waiting_, false) || next_item())) {
    if (is_left_out()) continue;
    if ((is_waiting_ = !find_place())) break;
    count += add_item(out);
  }
  return count;
}

void TraceWriter::answer(Place given) {
  require(question_.has_value(), "nothing was asked");
  key_of(given);  // What is no number would point to memory that does not last.
  answers_[key_of(question_->place)] = given;
  question_.reset();
}

// An item comes before the items of the sections inside it.
bool TraceWriter::next_item() {
  while (!open_.empty()) {
    auto& [section, next] = open_.back();
    require(!section->operands.empty() && section->operands[0].operands.size() >= kFields,
            "the plan is no section of a trace");
    const std::vector<Node>& parts = section->operands[0].operands;
    if (next && next < parts.size()) {
      machine_.passing.push_back(&parts[next++]);
      open_.push_back({machine_.passing.back()});
    } else if (!machine_.advance(*section, !next, true)) {
      open_.pop_back();
      if (!open_.empty()) machine_.passing.pop_back();
    } else {
      next = kFields;
      for (size_t at = 0; at < kFields; ++at) fields_[at] = machine_(parts[at]);
      kind_ = Kind(fields_[kKind].wide() & 3);
      sort_arguments();
      return true;
    }
  }
  return false;
}

// Nulls are left out. Of the others with one name the last stands, if a counter can show it.
void TraceWriter::sort_arguments() {
  arguments_.clear();
  if (fields_[kArgs].is_null()) return;
  for (Value pair : fields_[kArgs]) {
    if (!pair[0].is_null() && !pair[1].is_null()) arguments_.push_back({pair[0].string(), pair[1]});
  }
  auto before = [](const Argument& left, const Argument& right) { return left.name < right.name; };
  auto first = arguments_.begin(), last = arguments_.end(), kept = first;
  if (arguments_.size() > kFewArguments) {
    std::stable_sort(first, last, before);
  } else {  // `stable_sort` allocates.
    for (auto at = first; at != last; ++at) {
      for (auto to = at; to != first && before(*to, to[-1]); --to) std::swap(*to, to[-1]);
    }
  }
  for (auto at = first; at != last; ++at) {
    bool shows = kind_ != Kind::Counter || is_finite(at->value);
    if (shows && (at + 1 == last || at->name != at[1].name)) *kept++ = *at;
  }
  arguments_.erase(kept, last);
}

bool TraceWriter::is_left_out() const {
  bool has_thread = kind_ == Kind::Thread || kind_ == Kind::Event;
  if (fields_[kPid].is_null() || (has_thread && fields_[kTid].is_null())) return true;
  if (kind_ < Kind::Event) return !is_true(fields_[kName]) && fields_[kSortIndex].is_null();
  return !is_finite(fields_[kStart]) || (kind_ == Kind::Counter && arguments_.empty());
}

bool TraceWriter::find_place() {
  Place wanted{fields_[kPid], fields_[kTid]};
  if (usually(keeps_its_ids(wanted.pid, wanted.tid))) return true;
  if (auto found = answers_.find(key_of(wanted)); found != answers_.end()) {
    fields_[kPid] = found->second.pid, fields_[kTid] = found->second.tid;
    return true;
  }
  bool names = kind_ < Kind::Event && is_true(fields_[kName]);
  question_ = {wanted, !names ? "" : kind_ == Kind::Process ? "process_name" : "thread_name"};
  return false;
}

size_t TraceWriter::add_item(Buffer& out) {
  if (kind_ < Kind::Event) {
    bool has_name = is_true(fields_[kName]), has_index = !fields_[kSortIndex].is_null();
    if (has_name) add_metadata(out, "name", fields_[kName]);
    if (has_index) add_metadata(out, "sort_index", fields_[kSortIndex]);
    return size_t(has_name + has_index);
  }
  bool lasts = is_finite(fields_[kDuration]);
  out.add(",{");
  add_arguments(out);
  if (is_true(fields_[kCategory])) {
    out.add("\"cat\":"), add_value(out, fields_[kCategory]), out.put(',');
  }
  if (lasts) out.add("\"dur\":"), add_value(out, fields_[kDuration]), out.put(',');
  out.add("\"name\":");
  add_value(out, fields_[kName].is_null() ? of_string("") : fields_[kName]);
  out.add(",\"ph\":\""), out.put(kind_ == Kind::Counter ? 'C' : lasts ? 'X' : 'i'), out.put('"');
  add_place(out, kind_ == Kind::Event && !lasts);
  out.add(",\"ts\":"), add_value(out, fields_[kStart]), out.put('}');
  return 1;
}

void TraceWriter::add_metadata(Buffer& out, std::string_view key, Value value) {
  out.add(",{\"args\":{\""), out.add(key), out.add("\":"), add_value(out, value);
  out.add("},\"name\":\""), out.add(kind_ == Kind::Process ? "process_" : "thread_"), out.add(key);
  out.add("\",\"ph\":\"M\"");
  add_place(out);
  out.put('}');
}

void TraceWriter::add_arguments(Buffer& out) {
  if (arguments_.empty()) return;
  out.add("\"args\":");
  for (const Argument& argument : arguments_) {
    out.put(&argument == arguments_.data() ? '{' : ',');
    add_json_string(out, argument.name), out.put(':'), add_value(out, argument.value);
  }
  out.add("},");
}

void TraceWriter::add_place(Buffer& out, bool is_instant) {
  out.add(",\"pid\":"), add_integer(out, fields_[kPid]);
  if (is_instant) out.add(",\"s\":\"t\"");
  if (!fields_[kTid].is_null()) out.add(",\"tid\":"), add_integer(out, fields_[kTid]);
}

void TraceWriter::add_value(Buffer& out, Value value) {
  if (value.type == Type::Text) add_json_string(out, value.string());
  else if (!is_finite(value)) out.add("null");
  else if (value.is_real()) add_real(out, shown(value), notation_);
  else if (value.type == Type::Bool) out.add(value.integer ? "true" : "false");
  else add_integer(out, of_wide(value.wide()));
}

}  // namespace prototab
