// ProtoJSON to the wire format. It is the quick twin of `runtime/inputs/json_messages.py`, and
// declines whatever that refuses, warns of, or might read otherwise. It writes the fields in the
// order of the text.
#pragma once

#include "input/json_literals.h"
#include "output/json.h"

namespace prototab {

// The first three are lists of the names of bytes fields, which must outlive the reader.
struct JsonDialect {
  Value hex, usually_hex, base64;
  std::vector<TypeId> declined;  // Messages that only Python can read.
  // Whether the text is a table's cell, which `api/encoding` reads more strictly and writes in the
  // order of the fields' numbers.
  bool is_cell = false;
};

// What Python has to know of a record, beyond its fields.
struct JsonRemarks {
  struct Unknown {
    TypeId message;
    std::string key;
    size_t size;  // Of its value, as `json.dumps` writes that.
  };
  struct MaybeHex {
    const Field* field;
    int64_t digits;  // Or kNoHex.
  };
  static constexpr int64_t kNoHex = -1;

  std::vector<Unknown> unknown;
  std::vector<MaybeHex> maybe_hex;  // Values that were read as base64, if they tell anything new.
  Buffer keys;                      // The record's own, each on a line.
};

// Keep one for many texts, and one for each thread.
class JsonReader {
 public:
  JsonReader(const Schema& schema, JsonDialect dialect);

  // Adds the fields of the message that the text starts with, and gives how many bytes that takes.
  size_t read_first(std::string_view text, TypeId type, Buffer& out);
  // On the last message that was read.
  const JsonRemarks& remarks() const { return remarks_; }
  // What earlier remarks on bytes have told is told again.
  void forget_remarks();

 private:
  enum class BytesAs { Hex, UsuallyHex, Base64, Undeclared };

  // A field, and how to read it.
  struct Member {
    const Field* field;
    std::string_view key;  // As it was last spelt.
    BytesAs bytes_as;
    int64_t hex_digits = kUnseen;  // The most that have been remarked on, or kNoHex.
    Member* next = nullptr;        // The one that last came after it.
  };
  struct Message {
    WellKnown kind;
    bool is_declined;
    std::vector<Member> members;
    std::unordered_map<std::string_view, Member*> by_name;
    std::unordered_map<std::string, Member*> by_folded_name;  // Null where two are alike.
    Member* first = nullptr;
  };
  class Level;
  static constexpr int64_t kUnseen = -2;

  Message& message_of(TypeId type);
  Member* member_named(Message& message, std::string_view key);

  void add_message(TypeId type, Member* named);
  void add_object(TypeId type, Message& message);
  void add_map(Member& member);
  void add_list(Member& member);
  void add_single(const Field& field, Member& named);
  bool add_field(const Field& field, Member& named);
  void add_dynamic(Message& value);
  void add_time(Message& message, SecondsAndNanos time);
  void add_bytes(Member& named);
  void add_number(const Field& field, uint64_t bits);
  bool takes_null(const Field& field);

  uint64_t bits_of(const Field& field);
  uint64_t key_bits(const Field& field, std::string_view key);
  Wide integer();
  double real();
  int64_t enum_number(const Enum& type);
  size_t skip_value();

  const Schema& schema_;
  JsonDialect dialect_;
  std::vector<std::unique_ptr<Message>> messages_;  // By type; each is made when it is first met.
  std::unordered_map<const Enum*, std::unordered_map<std::string_view, int64_t>> enums_;

  JsonTokens tokens_;
  Buffer* out_ = nullptr;
  int depth_ = 0;
  std::vector<uint64_t> seen_;  // A stack: marks of the keys of each object that is open.
  JsonRemarks remarks_;
  std::vector<Member*> remarked_;
};

}  // namespace prototab
