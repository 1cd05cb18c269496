// Protobuf's wire format. It takes only what every protobuf library takes, and reads alike.
#pragma once

#include <map>

#include "base/value.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "fixed-width fields are copied as they are");

namespace prototab {

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kLength = 2, kGroup = 3, kFixed32 = 5 };

enum class Scalar : uint8_t {
  None,
  Bool,
  Int32,
  Int64,
  Uint32,
  Uint64,
  Sint32,
  Sint64,
  Fixed32,
  Sfixed32,
  Float,
  Fixed64,
  Sfixed64,
  Double,
  String,
  Bytes,
  Message,
  Group,
};

struct ScalarType {
  Scalar scalar;
  WireType wire_type;
  Value zero;
};

// By its name in a .proto file, such as `sint32`; or `message` or `group`.
const ScalarType& scalar_type(std::string_view name);

class Wire {
 public:
  explicit Wire(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  bool done() const { return at_ == end_; }
  std::string_view rest() const { return {at_, size_t(end_ - at_)}; }

  [[gnu::always_inline]] uint64_t varint(int most_bits = 64) {
    require(!done(), kDamaged);
    uint64_t byte = uint8_t(*at_++), value = byte & 127;
    if (usually(byte < 128)) return byte;
    for (int shift = 7; byte > 127; shift += 7) {
      require(!done() && shift < most_bits, kDamaged);
      byte = uint8_t(*at_++);
      require(shift + 7 <= most_bits || byte >> (most_bits - shift) == 0, kDamaged);
      value |= (byte & 127) << shift;
    }
    return value;
  }

  [[gnu::always_inline]] uint32_t tag() { return uint32_t(varint(32)); }

  [[gnu::always_inline]] std::string_view delimited() { return take(varint(31)); }

  // For a loop over messages, which would otherwise wait for memory at each one.
  // GCC takes it for a function with no effect, and drops the calls that it does not inline.
  [[gnu::always_inline]] void prefetch() const {
    for (uintptr_t ahead = 3072; ahead < 3072 + 256; ahead += 64) {
      __builtin_prefetch(reinterpret_cast<const void*>(uintptr_t(at_) + ahead));
    }
  }

  template <class T>
  T fixed() {
    T number;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  }

  [[gnu::always_inline]] void skip(uint32_t tag, int groups = 0) {
    uint32_t wire_type = tag & 7;
    if (usually(wire_type == kLength)) delimited();
    else if (wire_type == kVarint) skip_varint();
    else if (wire_type == kFixed64) take(8);
    else if (wire_type == kFixed32) take(4);
    else group(tag, groups);
  }

  // The fields between the tag that was just read and the one that ends its group.
  [[gnu::always_inline]] std::string_view group(uint32_t tag, int groups = 0) {
    std::string_view fields = take(group_size(rest(), tag, groups));
    this->tag();
    return fields;
  }

 private:
  static constexpr const char* kDamaged = "the input is damaged";

  [[gnu::noinline]] static size_t group_size(std::string_view bytes, uint32_t start, int groups) {
    require((start & 7) == kGroup && groups < 16, kDamaged);
    for (Wire wire(bytes);;) {
      size_t size = bytes.size() - wire.rest().size();
      uint32_t tag = wire.tag();
      if (tag == start + 1) return size;
      require(tag >> 3, kDamaged);
      wire.skip(tag, groups + 1);
    }
  }

  // Without a branch on its length, which would often be guessed wrongly.
  [[gnu::always_inline]] void skip_varint() {
    if (usually(end_ - at_ >= 4)) {
      uint32_t word;
      std::memcpy(&word, at_, sizeof word);
      if (uint32_t last = ~word & 0x80808080; usually(last)) {
        at_ += __builtin_ctz(last) / 8 + 1;
        return;
      }
    }
    varint();
  }

  std::string_view take(size_t size) {
    require(size <= size_t(end_ - at_), kDamaged);
    at_ += size;
    return {at_ - size, size};
  }

  const char *at_, *end_;
};

template <class Unsigned>
auto unzigzag(Unsigned number) {
  return std::make_signed_t<Unsigned>((number >> 1) ^ -(number & 1));
}

// The value after a tag. A message does not know its type yet.
[[gnu::always_inline]] inline Value decode(Scalar type, uint32_t tag, Wire& wire) {
  switch (type) {
    case Scalar::Bool: return of_bool(wire.varint() != 0);
    case Scalar::Int32: return of_int(int32_t(wire.varint()));
    case Scalar::Int64: return of_int(int64_t(wire.varint()));
    case Scalar::Uint32: return of_int(uint32_t(wire.varint()));
    case Scalar::Uint64: return of_unsigned(wire.varint());
    case Scalar::Sint32: return of_int(unzigzag(uint32_t(wire.varint())));
    case Scalar::Sint64: return of_int(unzigzag(wire.varint()));
    case Scalar::Fixed32: return of_int(wire.fixed<uint32_t>());
    case Scalar::Sfixed32: return of_int(wire.fixed<int32_t>());
    case Scalar::Float: return of_real(wire.fixed<float>());
    case Scalar::Fixed64: return of_unsigned(wire.fixed<uint64_t>());
    case Scalar::Sfixed64: return of_int(wire.fixed<int64_t>());
    case Scalar::Double: return of_real(wire.fixed<double>());
    case Scalar::String: return of_string(wire.delimited());
    case Scalar::Bytes: return of_string(wire.delimited(), Type::Bytes);
    case Scalar::Group: return of_string(wire.group(tag), Type::Message);
    default: return of_string(wire.delimited(), Type::Message);
  }
}

// Something for each field of a message. A number that was not added gives a default `T`.
template <class T>
class ByNumber {
 public:
  T& add(int64_t number) {
    require(number > 0 && number < 1 << 29, "a field's number is out of range");
    if (number >= kDense) return sparse_[uint32_t(number)];
    if (number >= size_) dense_.resize(size_ = uint32_t(number) + 1);
    return dense_[size_t(number)];
  }

  const T& operator[](uint32_t number) const {
    return usually(number < size_) ? dense_[number] : number < kDense ? absent_ : find(number);
  }

 private:
  static constexpr uint32_t kDense = 256;

  [[gnu::noinline]] const T& find(uint32_t number) const {
    auto found = sparse_.find(number);
    return found == sparse_.end() ? absent_ : found->second;
  }

  uint32_t size_ = 0;
  std::vector<T> dense_;
  std::map<uint32_t, T> sparse_;
  T absent_{};
};

}  // namespace prototab
