// Protobuf's wire format. It takes only what every protobuf library takes, and reads alike.
#pragma once

#include <map>

#include "value.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "fixed-width fields are copied as they are");

namespace prototab {

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kLength = 2, kGroup = 3, kFixed32 = 5 };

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
  void prefetch() const {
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
    if (wire_type == kFixed64) take(8);
    else if (wire_type == kVarint) varint();
    else if (wire_type == kLength) delimited();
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

  std::string_view take(size_t size) {
    require(size <= size_t(end_ - at_), kDamaged);
    at_ += size;
    return {at_ - size, size};
  }

  const char *at_, *end_;
};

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
