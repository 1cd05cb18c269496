#include "input/json_reader.h"

#include <cfloat>
#include <cmath>
#include <utility>

#include "input/wire_writing.h"

namespace prototab {
namespace {

constexpr int kMostDepth = 60;  // Below the checker's.
constexpr const char* kOddType = "a well-known type has other fields";
constexpr const char* kOutOfRange = "a number is out of range";

uint64_t mark_of(std::string_view key) { return std::hash<std::string_view>()(key); }

// As in `field_names.py`.
std::string folded(std::string_view name) {
  std::string made;
  for (char byte : name) {
    if (byte != '_') made += uint8_t(byte - 'A') < 26 ? char(byte - 'A' + 'a') : byte;
  }
  return made;
}

template <class Bits, class Real>
Bits bits_in(Real real) {
  Bits bits;
  std::memcpy(&bits, &real, sizeof bits);
  return bits;
}

template <class Integer>
uint64_t fitted(Wide integer) {
  require(Integer(integer) == integer, kOutOfRange);
  return uint64_t(integer);
}

uint64_t zigzag(uint64_t bits) { return bits << 1 ^ -(bits >> 63); }

uint64_t integer_bits(Scalar type, Wide integer) {
  switch (type) {
    case Scalar::Int32:
    case Scalar::Sfixed32: return fitted<int32_t>(integer);
    case Scalar::Int64:
    case Scalar::Sfixed64: return fitted<int64_t>(integer);
    case Scalar::Uint32:
    case Scalar::Fixed32: return fitted<uint32_t>(integer);
    case Scalar::Uint64:
    case Scalar::Fixed64: return fitted<uint64_t>(integer);
    case Scalar::Sint32: return zigzag(fitted<int32_t>(integer));
    case Scalar::Sint64: return zigzag(fitted<int64_t>(integer));
    default: decline("expected a field of integers");
  }
}

// Python reads `-0` as the integer, which has no sign.
double real_of(JsonNumber number) { return number.text == "-0" ? 0 : real_from(number.text); }

// In quotes, with all but printable ASCII escaped.
size_t dumped_size(std::string_view text) {
  size_t size = 2;
  for (char byte : text) {
    if (std::string_view("\"\\\b\f\n\r\t").find(byte) != text.npos) size += 2;
    else if (byte >= ' ' && byte <= '~') size += 1;
    else if (uint8_t(byte) >= 0xF0) size += 12;
    else if ((byte & 0xC0) != 0x80) size += 6;
  }
  return size;
}

size_t dumped_size(JsonNumber number) {
  require(number.text.size() < 100, kOutOfRange);  // Python has a limit on digits.
  if (number.is_integer) return number.text.size() - (number.text == "-0");
  Buffer spelt;
  add_real(spelt, real_from(number.text), Notation::Python);
  return spelt.size();
}

}  // namespace

// One message, map or unknown value, in which no key may come twice.
class JsonReader::Level {
 public:
  explicit Level(JsonReader& reader) : reader_(reader), first_(reader.seen_.size()) {
    require(++reader.depth_ < kMostDepth, "the input is nested too deeply");
  }

  // Two keys that share a mark by chance are declined too.
  void see(uint64_t mark) { reader_.seen_.push_back(mark); }

  void close() {
    std::vector<uint64_t>& seen = reader_.seen_;
    auto first = seen.begin() + ptrdiff_t(first_);
    std::sort(first, seen.end());
    require(std::adjacent_find(first, seen.end()) == seen.end(), "a key or a oneof comes twice");
    seen.resize(first_);
    --reader_.depth_;
  }

 private:
  JsonReader& reader_;
  size_t first_;
};

JsonReader::JsonReader(const Schema& schema, JsonDialect dialect)
    : schema_(schema), dialect_(std::move(dialect)), messages_(schema.size() + 1) {}

size_t JsonReader::read_first(std::string_view text, TypeId type, Buffer& out) {
  remarks_.unknown.clear(), remarks_.maybe_hex.clear();
  out_ = &out, depth_ = 0, seen_.clear();
  tokens_.start(text);
  add_message(type, nullptr);
  return size_t(tokens_.place() - text.data());
}

void JsonReader::forget_remarks() {
  for (Member* member : remarked_) member->hex_digits = kUnseen;
  remarked_.clear();
}

JsonReader::Message& JsonReader::message_of(TypeId id) {
  const MessageType& type = schema_[id];
  if (usually(bool(messages_[id]))) return *messages_[id];
  Message& message = *(messages_[id] = std::make_unique<Message>());
  message.kind = well_known(type);
  message.is_declined = std::count(dialect_.declined.begin(), dialect_.declined.end(), id);
  for (const Field& field : type.fields) {
    if (field.is_extension) continue;
    BytesAs bytes_as = is_among(field, dialect_.hex)           ? BytesAs::Hex
                       : is_among(field, dialect_.base64)      ? BytesAs::Base64
                       : is_among(field, dialect_.usually_hex) ? BytesAs::UsuallyHex
                                                               : BytesAs::Undeclared;
    message.members.push_back({&field, field.json_name, bytes_as});
  }
  for (Member& member : message.members) {
    for (const std::string* name : {&member.field->json_name, &member.field->name}) {
      message.is_declined |= message.by_name.emplace(*name, &member).first->second != &member;
      Member*& alike = message.by_folded_name.emplace(folded(*name), &member).first->second;
      if (alike != &member) alike = nullptr;
    }
  }
  return message;
}

// Null if there is none.
JsonReader::Member* JsonReader::member_named(Message& message, std::string_view key) {
  if (auto found = message.by_name.find(key); found != message.by_name.end()) {
    found->second->key = found->first;
    return found->second;
  }
  // A bracket starts the name of an extension, and other letters have their own rules of case.
  auto is_usual = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '['; };
  require(std::all_of(key.begin(), key.end(), is_usual), "a key is unusual");
  auto found = message.by_folded_name.find(folded(key));
  return found == message.by_folded_name.end() ? nullptr : found->second;
}

// `named` is the field that holds it, if any.
void JsonReader::add_message(TypeId type, Member* named) {
  Message& message = message_of(type);
  require(!message.is_declined, "a message has unusual names");
  if (usually(message.kind == WellKnown::No)) return add_object(type, message);
  require(!message.members.empty(), kOddType);
  Member& first = message.members[0];
  Level level(*this);
  switch (message.kind) {
    case WellKnown::Wrapper: add_single(*first.field, named ? *named : first); break;
    case WellKnown::Timestamp: add_time(message, timestamp_from(tokens_.string())); break;
    case WellKnown::Duration: add_time(message, duration_from(tokens_.string())); break;
    case WellKnown::Struct: add_map(first); break;
    case WellKnown::ListValue: add_list(first); break;
    case WellKnown::Value: add_dynamic(message); break;
    default: decline("the JSON has an Any or a FieldMask");
  }
  level.close();
}

void JsonReader::add_object(TypeId type, Message& message) {
  const bool is_record = !depth_;
  Level level(*this);
  Member** expected = &message.first;
  uint32_t last_number = 0;
  if (is_record) remarks_.keys.truncate(0);
  tokens_.each_member([&](std::string_view key) {
    Member* member = *expected && (*expected)->key == key ? *expected : member_named(message, key);
    if (dialect_.is_cell) {
      require(member && std::exchange(last_number, member->field->number) < member->field->number,
              "a field is unknown or out of order");
    } else if (is_record) {
      remarks_.keys.add(key), remarks_.keys.put('\n');
    }
    if (!member) {
      level.see(mark_of(key));
      remarks_.unknown.push_back({type, std::string(key), 0});
      remarks_.unknown.back().size = skip_value();
      return;
    }
    expected = &(*expected = member)->next;
    const Field& field = *member->field;
    level.see(field.number);
    if (tokens_.peek() == 'n' && !takes_null(field) && tokens_.take("null")) return;
    if (field.oneof) level.see(~uint64_t(field.oneof));
    if (!field.is_repeated) add_single(field, *member);
    else if (field.message && schema_[field.message].is_entry) add_map(*member);
    else add_list(*member);
  });
  level.close();
}

// Elsewhere, null leaves a field unset.
bool JsonReader::takes_null(const Field& field) {
  if (field.enum_type) return is_null_value(*field.enum_type);
  return field.message && message_of(field.message).kind == WellKnown::Value;
}

void JsonReader::add_map(Member& member) {
  const MessageType& entry = schema_[member.field->message];
  require(entry.is_entry, kOddType);
  const Field &key_field = entry.fields[0], &value_field = entry.fields[1];
  Level level(*this);
  tokens_.each_member([&](std::string_view key) {
    add_tag(*out_, member.field->number, kLength);
    add_delimited(*out_, [&] {
      add_tag(*out_, key_field.number, key_field.wire_type);
      if (key_field.type == Scalar::String) {
        level.see(mark_of(key));
        add_varint(*out_, key.size()), out_->add(key);
      } else {
        uint64_t bits = key_bits(key_field, key);
        level.see(bits);
        add_number(key_field, bits);
      }
      add_field(value_field, member);
    });
  });
  level.close();
}

void JsonReader::add_list(Member& member) {
  const Field& field = *member.field;
  if (!field.is_packed) return tokens_.each_item([&] { add_field(field, member); });
  const size_t start = out_->size();
  add_tag(*out_, field.number, kLength);
  const size_t after_tag = out_->size();
  add_delimited(*out_, [&] { tokens_.each_item([&] { add_number(field, bits_of(field)); }); });
  if (out_->size() == after_tag + 1) out_->truncate(start);
}

// A zero is left out as protobuf does, or else it would replace a value when records are merged.
void JsonReader::add_single(const Field& field, Member& named) {
  const size_t start = out_->size();
  if (!add_field(field, named) && !field.has_presence) out_->truncate(start);
}

// One value with its tag. Gives whether it is other than zero or empty.
bool JsonReader::add_field(const Field& field, Member& named) {
  add_tag(*out_, field.number, field.wire_type);
  const size_t after_tag = out_->size();
  switch (field.type) {
    case Scalar::Group:
      add_message(field.message, &named);
      add_tag(*out_, field.number, kGroup + 1);
      return true;
    case Scalar::Message:
      add_delimited(*out_, [&] { add_message(field.message, &named); });
      return true;
    case Scalar::Bytes:
      add_delimited(*out_, [&] { add_bytes(named); });
      return out_->size() > after_tag + 1;
    case Scalar::String: {
      std::string_view text = tokens_.string();
      add_varint(*out_, text.size()), out_->add(text);
      return !text.empty();
    }
    default: {
      uint64_t bits = bits_of(field);
      add_number(field, bits);
      return bits;
    }
  }
}

// A google.protobuf.Value, which has a field for each type that JSON has.
void JsonReader::add_dynamic(Message& value) {
  enum { kNull, kNumber, kString, kBool, kStruct, kList, kCount };
  require(value.members.size() == kCount, kOddType);
  const char first = tokens_.peek();
  Member& member = value.members[first == 'n'                   ? kNull
                                 : first == '"'                 ? kString
                                 : first == 't' || first == 'f' ? kBool
                                 : first == '{'                 ? kStruct
                                 : first == '['                 ? kList
                                                                : kNumber];
  if (&member != &value.members[kNumber]) {
    add_field(*member.field, member);
  } else {  // A bare NaN is declined, as Python makes text of it.
    require(member.field->type == Scalar::Double, kOddType);
    add_tag(*out_, member.field->number, kFixed64);
    out_->put(real_of(tokens_.number()));
  }
}

void JsonReader::add_time(Message& message, SecondsAndNanos time) {
  require(message.members.size() == 2, kOddType);
  for (size_t at : {0, 1}) {
    const Field& field = *message.members[at].field;
    if (uint64_t bits = integer_bits(field.type, at ? time.nanos : time.seconds)) {
      add_tag(*out_, field.number, field.wire_type);
      add_number(field, bits);
    }
  }
}

void JsonReader::add_bytes(Member& named) {
  std::string_view text = tokens_.string();
  const bool is_padded = !text.empty() && text.back() == '=';
  if (named.bytes_as == BytesAs::Hex || (named.bytes_as == BytesAs::UsuallyHex && !is_padded)) {
    return add_from_hex(*out_, text);
  }
  add_from_base64(*out_, text);
  if (named.bytes_as == BytesAs::Base64 || named.hex_digits == JsonRemarks::kNoHex) return;
  // A run of A is how base64 writes zeros.
  int64_t digits = !is_hex(text)                              ? JsonRemarks::kNoHex
                   : text.find_first_not_of('A') == text.npos ? 0
                                                              : int64_t(text.size());
  if (digits == JsonRemarks::kNoHex || digits > named.hex_digits) {
    if (std::exchange(named.hex_digits, digits) == kUnseen) remarked_.push_back(&named);
    remarks_.maybe_hex.push_back({named.field, digits});
  }
}

void JsonReader::add_number(const Field& field, uint64_t bits) {
  if (field.wire_type == kVarint) add_varint(*out_, bits);
  else if (field.wire_type == kFixed64) out_->put(bits);
  else out_->put(uint32_t(bits));
}

uint64_t JsonReader::bits_of(const Field& field) {
  switch (field.type) {
    case Scalar::Bool:
      if (tokens_.take("false")) return 0;
      require(tokens_.take("true"), "expected true or false");
      return 1;
    case Scalar::Double: return bits_in<uint64_t>(real());
    case Scalar::Float: {
      double number = real();
      require(!std::isfinite(number) || std::abs(number) <= FLT_MAX, kOutOfRange);
      return bits_in<uint32_t>(float(number));
    }
    default:
      // Outside a oneof it is rare, and in a list or a map Python refuses it.
      if (field.oneof && field.enum_type && is_null_value(*field.enum_type) &&
          tokens_.take("null")) {
        return 0;
      }
      return integer_bits(field.type, field.enum_type ? enum_number(*field.enum_type) : integer());
  }
}

uint64_t JsonReader::key_bits(const Field& field, std::string_view key) {
  if (field.type != Scalar::Bool) return integer_bits(field.type, integer_from(key));
  require(key == "true" || key == "false", "expected true or false");
  return key == "true";
}

Wide JsonReader::integer() {
  if (tokens_.peek() == '"') return integer_from(tokens_.string());
  JsonNumber number = tokens_.number();
  if (number.is_integer) return integer_from(number.text);
  double real = real_from(number.text);
  const double limit = dialect_.is_cell ? 0x1p53 : 0x1p63;
  require(std::abs(real) < limit && real == std::trunc(real), "expected an integer");
  return int64_t(real);
}

double JsonReader::real() {
  static constexpr std::pair<std::string_view, double> kWords[] = {
      {"NaN", NAN}, {"Infinity", INFINITY}, {"-Infinity", -INFINITY}};
  if (tokens_.peek() != '"') {
    for (auto [word, meaning] : kWords) {
      if (!dialect_.is_cell && tokens_.take(word)) return meaning;
    }
    return real_of(tokens_.number());
  }
  std::string_view text = tokens_.string();
  for (auto [word, meaning] : kWords) {
    if (text == word) return meaning;
  }
  require(json_number(text).text == text, "a number has an unusual spelling");
  return real_from(text);
}

int64_t JsonReader::enum_number(const Enum& type) {
  static constexpr const char* kLacking = "an enum lacks a value";
  if (tokens_.peek() == '"') {
    auto& numbers = enums_[&type];
    if (numbers.empty()) {
      for (auto& [number, name] : type.values) numbers.emplace(name, number);
    }
    auto found = numbers.find(tokens_.string());
    require(found != numbers.end(), kLacking);
    return found->second;
  }
  int64_t number = int64_t(fitted<int32_t>(integer()));
  require(!type.is_closed || type.name_of(number), kLacking);
  return number;
}

// Gives its size as `json.dumps` writes it, with a space after each comma and colon.
size_t JsonReader::skip_value() {
  const char first = tokens_.peek();
  if (first == '"') return dumped_size(tokens_.string());
  for (std::string_view word : {"null", "true", "false"}) {
    if (tokens_.take(word)) return word.size();
  }
  if (first != '{' && first != '[') return dumped_size(tokens_.number());
  Level level(*this);
  size_t size = 0;
  if (first == '[') {
    tokens_.each_item([&] { size += skip_value() + 2; });
  } else {
    tokens_.each_member([&](std::string_view key) {
      level.see(mark_of(key));
      size += dumped_size(key) + 2;
      size += skip_value() + 2;
    });
  }
  level.close();
  return std::max<size_t>(size, 2);
}

}  // namespace prototab
