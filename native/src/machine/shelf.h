// The rows of the tables that other tables use. The runs on one input may share it, in any threads.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "base/value.h"

namespace prototab {

class Shelf {
 public:
  // Null if nothing has that name.
  Value find(std::string_view name);
  // Takes over the memory that the rows lie in. If the name is taken, it gives those rows.
  Value keep(std::string_view name, Value rows, Arena memory);

 private:
  std::mutex lock_;
  std::map<std::string, std::pair<Value, Arena>, std::less<>> tables_;
};

}  // namespace prototab
