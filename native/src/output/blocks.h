// The memory of Arrow's batches, for any threads.
#pragma once

#include <memory>
#include <mutex>

namespace prototab {

// Large blocks share slabs of huge pages, which the system provides many times as quickly. A slab
// is given up with the last of its blocks, so each table has its own.
class Blocks {
 public:
  static constexpr size_t kAlignment = 64;

  std::shared_ptr<char> take(size_t size);

 private:
  std::mutex lock_;
  std::weak_ptr<char> slab_;
  size_t used_ = 0;
};

}  // namespace prototab
