#include "input/framings.h"

#include <array>

namespace prototab {
namespace {

using Bytes = const uint8_t*;

template <class T>
T load(Bytes at) {
  T number;
  std::memcpy(&number, at, sizeof number);
  return number;
}

uint32_t crc32c_by_table(uint32_t crc, Bytes at, size_t size) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t& entry = table[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) entry = entry >> 1 ^ (entry & 1) * 0x82F63B78;
    }
    return table;
  }();
  while (size--) crc = crc >> 8 ^ kTable[uint8_t(crc ^ *at++)];
  return crc;
}

#ifdef __x86_64__
[[gnu::target("sse4.2")]] uint32_t crc32c_by_processor(uint32_t start, Bytes at, size_t size) {
  uint64_t crc = start;
  for (; size >= 8; at += 8, size -= 8) crc = __builtin_ia32_crc32di(crc, load<uint64_t>(at));
  while (size--) crc = __builtin_ia32_crc32qi(uint32_t(crc), *at++);
  return uint32_t(crc);
}
const auto crc32c = __builtin_cpu_supports("sse4.2") ? crc32c_by_processor : crc32c_by_table;
#else
const auto crc32c = crc32c_by_table;
#endif

// Whether TFRecord's masked checksum follows these bytes.
bool has_checksum(Bytes at, size_t size) {
  uint32_t crc = ~crc32c(~0u, at, size);
  return (crc >> 15 | crc << 17) + 0xA282EAD8 == load<uint32_t>(at + size);
}

constexpr size_t kLongestHeader = 12;
// Python may have to parse them all at once, and then each takes hundreds of bytes.
constexpr size_t kMostRecords = 1 << 14;
constexpr uint64_t kNoLength = UINT32_MAX;

// `length_at` moves past a header. `ends_well` is asked only if `trailer` bytes follow the record.
template <class LengthAt, class EndsWell>
size_t cut(std::string_view bytes, std::vector<std::string_view>& records, size_t trailer,
           LengthAt length_at, EndsWell ends_well) {
  Bytes start = reinterpret_cast<Bytes>(bytes.data()), at = start, end = start + bytes.size();
  while (size_t(end - at) >= kLongestHeader + trailer && records.size() < kMostRecords) {
    // Each length tells where the next is, so the processor cannot fetch it ahead by itself.
    for (uintptr_t ahead = 2048; ahead < 2048 + 256; ahead += 64) {
      __builtin_prefetch(reinterpret_cast<const void*>(uintptr_t(at) + ahead));
    }
    Bytes record = at;
    uint64_t length = length_at(record);
    if (length > INT32_MAX || length > size_t(end - record) - trailer) break;
    if (trailer && !ends_well(record, length)) break;
    records.emplace_back(reinterpret_cast<const char*>(record), length);
    at = record + length + trailer;
  }
  return size_t(at - start);
}

uint64_t varint_length(Bytes& at) {
  uint64_t is_long = at[0] >> 7;
  if (usually(!(is_long & at[1] >> 7))) {
    uint64_t length = (at[0] & 127) | is_long * at[1] << 7;
    return at += 1 + is_long, length;
  }
  uint64_t length = (at[0] & 127) | (at[1] & 127) << 7 | at[2] << 14;
  return at += 3, at[-1] >> 7 ? kNoLength : length;
}

uint64_t be16_length(Bytes& at) { return __builtin_bswap16(load<uint16_t>((at += 2) - 2)); }
uint64_t le32_length(Bytes& at) { return load<uint32_t>((at += 4) - 4); }
uint64_t be32_length(Bytes& at) { return __builtin_bswap32(uint32_t(le32_length(at))); }
uint64_t grpc_length(Bytes& at) { return *at++ ? kNoLength : be32_length(at); }

uint64_t tfrecord_length(Bytes& at) {
  at += 12;
  return has_checksum(at - 12, 8) ? load<uint64_t>(at - 12) : kNoLength;
}

}  // namespace

size_t cut_records(std::string_view framing, bool line_feeds, std::string_view bytes,
                   std::vector<std::string_view>& records) {
  static constexpr std::pair<std::string_view, uint64_t (*)(Bytes&)> kLengths[] = {
      {"varint", varint_length}, {"be16", be16_length}, {"be32", be32_length},
      {"le32", le32_length},     {"grpc", grpc_length},
  };
  if (framing == "tfrecord") return cut(bytes, records, 4, tfrecord_length, has_checksum);
  auto has_line_feed = [](Bytes record, size_t size) { return record[size] == '\n'; };
  for (auto [name, length_at] : kLengths) {
    if (name == framing) return cut(bytes, records, line_feeds, length_at, has_line_feed);
  }
  return 0;
}

}  // namespace prototab
