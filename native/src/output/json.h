// Values as compact JSON text, to the letter as Python writes them. A message is as in ProtoJSON
// (`runtime/values/protojson.py`), or a struct with every field (`runtime/tables/structs.py`).
#pragma once

#include "machine/machine.h"
#include "output/spelling.h"

namespace prototab {

// The messages that ProtoJSON does not spell as an object of their fields.
enum class WellKnown { No, Any, Duration, FieldMask, ListValue, Struct, Timestamp, Value, Wrapper };

WellKnown well_known(const MessageType& type);

inline bool is_null_value(const Enum& type) {
  return type.full_name == "google.protobuf.NullValue";
}

// Whether a list of texts has the field's name or full name.
bool is_among(const Field& field, Value names);

// For each message that becomes a struct, by its type: the name of each field. Others have none.
using StructNames = std::vector<std::vector<std::string>>;

// Keep one for many values, as it reuses its memory. It must not be used again once it has thrown.
class JsonWriter {
 public:
  // `hex_fields` is a list of the names of fields whose bytes are hex, and must outlive the writer.
  JsonWriter(Host& host, Value hex_fields);

  void set_hex_fields(Value hex_fields) { hex_fields_ = hex_fields; }

  // A message must know its type. `in_hex` is for bytes outside messages, which are else base64.
  void add(Buffer& out, Value value, bool in_hex = false);
  void add_message(Buffer& out, Value message, bool in_hex = false);
  // As `add`, with messages as structs. `lossless` is as in `Style` of structs.py.
  void add_with_structs(Buffer& out, Value value, bool in_hex, const StructNames& names,
                        bool lossless);

 private:
  // One value of a field, as it was found in a message.
  struct Found {
    const Field* field;
    Value value;
  };

  void add_container(Buffer& out, Value container, bool in_hex);
  void add_key(Buffer& out, Value key);

  bool add_lone_scalar(Buffer& out, const MessageType& type, std::string_view message);
  void add_object(Buffer& out, size_t first);
  void add_well_known(Buffer& out, const MessageType& type, size_t first, bool in_hex);
  void add_repeated(Buffer& out, const Field& field, size_t first, size_t end);
  void add_map(Buffer& out, const Field& field, size_t first, size_t end);
  void add_single(Buffer& out, const Field& field, Value value, const Field& named);
  void add_scalar(Buffer& out, const Field& field, Value value, const Field& named);

  void add_as_struct(Buffer& out, Value message, const Field* named);
  void add_struct(Buffer& out, const MessageType& type, TypeId id, size_t first);
  void add_in_struct(Buffer& out, const Field& field, Value value, const Field& named);
  void add_span(Buffer& out, Wide nanoseconds) const;

  size_t gather(Value message);
  void put_in_order(size_t first);
  Value value_of(const MessageType& type, size_t place, size_t first) const;

  static constexpr int kMostDepth = 200;
  static constexpr const char* kTooDeep = "a value is nested too deeply";

  Host& host_;
  Value hex_fields_;
  Notation notation_;
  const StructNames* structs_ = nullptr;  // Null while messages are as in ProtoJSON.
  bool lossless_ = false;
  int depth_ = 0;
  std::vector<Found> found_;  // A stack: the fields of each message that is being written.
};

}  // namespace prototab
