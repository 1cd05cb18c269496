// Linked into the fuzzer's build of the engine, whose other files have -fsanitize-coverage=trace-pc.
#include "python/binding.h"

#include <sanitizer/asan_interface.h>
#include <csignal>

namespace prototab {
namespace {

// Over its budget, the engine is sent a signal. It has hung if it then goes on for this long.
constexpr int64_t kStepsOfAHang = 500'000'000;

bool edges[1 << 20];
int64_t new_edges, steps, budget = -1;
const size_t kMemoryLimit = Host::memory_limit;
const uint32_t kStepsBetweenPauses = Host::steps_between_pauses;

// Gives the steps and the new edges since its last call, and sets a budget of steps; -1 for none.
Object restart(PyObject* arguments) {
  long long most;
  unpack(arguments, "L", &most);
  Object counts = owned(Py_BuildValue("LL", (long long)steps, (long long)new_edges));
  steps = new_edges = 0, budget = most;
  Host::memory_limit = most < 0 ? kMemoryLimit : 1 << 22;
  Host::steps_between_pauses = most < 0 ? kStepsBetweenPauses : 500;
  return counts;
}

// Python puts a zero after a bytes object's last byte, which would hide a read of one too many.
Object fence(PyObject* arguments) {
  PyObject* bytes;
  unpack(arguments, "S", &bytes);
  std::string_view content = bytes_of(bytes);
  if (content.size() > 1) ASAN_POISON_MEMORY_REGION(content.data() + content.size(), 1);
  return shared(bytes);
}

const Exposed kHooks[] = {{"_restart", restart}, {"_fence", fence}};

}  // namespace
}  // namespace prototab

extern "C" __attribute__((no_sanitize("address", "undefined"))) void __sanitizer_cov_trace_pc() {
  using namespace prototab;
  static uintptr_t previous;
  uintptr_t here = uintptr_t(__builtin_return_address(0)) - uintptr_t(&restart);
  bool& edge = edges[(here ^ previous) % sizeof edges];
  new_edges += !edge;
  edge = true;
  previous = here >> 1;
  if (++steps == budget) PyErr_SetInterruptEx(SIGALRM);
  if (budget >= 0 && steps == kStepsOfAHang) std::abort();
}

// AddressSanitizer's own would end the process where a real one throws.
void* operator new(size_t size) {
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void* operator new[](size_t size) { return operator new(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t) noexcept { std::free(memory); }
