// Builds Arrow's columns, and hands them over through its C data interface.
#pragma once

#include "rows.h"

// As https://arrow.apache.org/docs/format/CDataInterface.html lays them out.
struct ArrowSchema {
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  ArrowSchema **children, *dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length, null_count, offset, n_buffers, n_children;
  const void** buffers;
  ArrowArray **children, *dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

namespace prototab {

// Fills `batch` with further rows of about `size` bytes. The schema is a struct, with a field for
// each cell. A value that does not fit its field is declined. If it `refines`, a column of
// microseconds that has finer times holds nanoseconds instead; the result lists those columns.
std::vector<size_t> arrow_batch(Rows& rows, const ArrowSchema& schema, size_t size, bool refines,
                                ArrowArray& batch);

}  // namespace prototab
