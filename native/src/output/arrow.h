// Fills a table's columns, and hands them over through Arrow's C data interface.
#pragma once

#include "machine/rows.h"
#include "output/blocks.h"
#include "output/column.h"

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

// Fills a table's empty columns with further rows, of about `size` bytes in all.
void fill(Column& table, Rows& rows, size_t size);

// Moves the rows to `batch`. If it `refines`, a column of microseconds that has finer times holds
// nanoseconds instead; the result lists those columns.
std::vector<size_t> hand_over(Column& table, Blocks& blocks, bool refines, ArrowArray& batch);

}  // namespace prototab
