#include "output/blocks.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <utility>

namespace prototab {
namespace {

constexpr size_t kSlab = 8 << 20;

// Some slabs wait here to be used again, as fresh memory takes longer to get than to fill.
std::atomic<char*> spare_slabs[8];

void give_up(char* slab) {
  for (auto& spare : spare_slabs) {
    if (!(slab = spare.exchange(slab))) return;
  }
  munmap(slab, kSlab);
}

// Not from `malloc`, which would keep as much again for each thread.
char* new_slab() {
  for (auto& spare : spare_slabs) {
    if (char* slab = spare.exchange(nullptr)) return slab;
  }
  void* slab = mmap(nullptr, kSlab, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (slab == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  madvise(slab, kSlab, MADV_HUGEPAGE);
#endif
  return static_cast<char*>(slab);
}

}  // namespace

std::shared_ptr<char> Blocks::take(size_t size) {
  size = (size + kAlignment - 1) / kAlignment * kAlignment;
  if (size < kSlab / 32 || size > kSlab / 2) {
    void* block;
    if (posix_memalign(&block, kAlignment, size)) throw std::bad_alloc();
    return {static_cast<char*>(block), std::free};
  }
  std::lock_guard<std::mutex> held(lock_);
  std::shared_ptr<char> slab = slab_.lock();
  if (!slab || size > kSlab - used_) slab_ = slab = {new_slab(), give_up}, used_ = 0;
  return {slab, slab.get() + std::exchange(used_, used_ + size)};
}

}  // namespace prototab
