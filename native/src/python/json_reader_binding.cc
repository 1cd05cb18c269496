// Gives Python the records of JSON input, encoded.
#include "input/json_reader.h"
#include "python/binding.h"

namespace prototab {
namespace {

void append(const Object& list, PyObject* item) {
  if (PyList_Append(list.get(), owned(item).get())) throw PythonError();
}

// One pass over an input.
class JsonInput {
 public:
  static constexpr const char* kCapsuleName = "prototab_native.JsonInput";

  JsonInput(PyObject* described, PyObject* hex, PyObject* usually_hex, PyObject* base64,
            PyObject* declined)
      : described_(shared(described)),
        schema_(opened<Described>(described).schema),
        reader_(schema_, {texts_of(hex, arena_), texts_of(usually_hex, arena_),
                          texts_of(base64, arena_), types_named(declined)}) {}

  // The objects at the start of the text, up to one that is cut short or declined.
  Object read(std::string_view text, bool is_ascii, bool in_list) {
    auto characters = [&](std::string_view part) {
      auto is_first = [](char byte) { return (byte & 0xC0) != 0x80; };
      return is_ascii ? part.size() : size_t(std::count_if(part.begin(), part.end(), is_first));
    };
    Object records = owned(PyList_New(0));
    size_t taken = 0;
    reader_.forget_remarks();
    for (size_t gap = 0; gap != text.npos; gap = gap_before_object(text, in_list)) {
      size_t size;
      out_.truncate(0);
      try {
        size = reader_.read_first(text.substr(gap), Schema::kInput, out_);
      } catch (const Declined& declined) {
        if (!taken && declined.reason != JsonTokens::kCutShort) throw;
        break;
      }
      const size_t length = characters(text.substr(gap, size));
      taken += gap + length;
      append(records, Py_BuildValue("y#nnO", out_.data(), Py_ssize_t(out_.size()),
                                    Py_ssize_t(length), Py_ssize_t(taken), remarks().get()));
      // It may be another message, whose remarks do not count.
      if (!reader_.remarks().unknown.empty()) reader_.forget_remarks();
      text.remove_prefix(gap + size);
    }
    return records;
  }

 private:
  std::vector<TypeId> types_named(PyObject* names) const {
    std::vector<TypeId> types;
    for_each(names,
             [&](PyObject* name) { types.push_back(schema_.named(std::string(text_of(name)))); });
    return types;
  }

  // npos if anything else comes next.
  size_t gap_before_object(std::string_view text, bool in_list) {
    between_.start(text);
    if (in_list && (between_.done() || !between_.take(','))) return text.npos;
    if (between_.done() || between_.peek() != '{') return text.npos;
    return size_t(between_.place() - text.data());
  }

  Object remarks() const {
    const JsonRemarks& remarks = reader_.remarks();
    if (remarks.unknown.empty() && remarks.maybe_hex.empty()) return shared(Py_None);
    Object unknown = owned(PyList_New(0)), maybe_hex = owned(PyList_New(0));
    for (auto& [message, key, size] : remarks.unknown) {
      append(unknown, Py_BuildValue("ssn", schema_[message].full_name.c_str(), key.c_str(),
                                    Py_ssize_t(size)));
    }
    for (auto& [field, digits] : remarks.maybe_hex) {
      append(maybe_hex, Py_BuildValue("sL", field->full_name.c_str(), (long long)digits));
    }
    return owned(Py_BuildValue("OOs#", unknown.get(), maybe_hex.get(), remarks.keys.data(),
                               Py_ssize_t(remarks.keys.size())));
  }

  Object described_;
  const Schema& schema_;
  Arena arena_;
  JsonReader reader_;
  JsonTokens between_;
  Buffer out_;
};

// json_input(SCHEMA, HEX-FIELDS, USUALLY-HEX-FIELDS, BASE64-FIELDS, DECLINED-MESSAGES)
Object json_input(PyObject* arguments) {
  PyObject *described, *hex, *usually_hex, *base64, *declined;
  unpack(arguments, "OOOOO", &described, &hex, &usually_hex, &base64, &declined);
  return enclosed(std::make_unique<JsonInput>(described, hex, usually_hex, base64, declined));
}

// json_records(INPUT, TEXT, START, IN-LIST) gives a list of (BYTES, SIZE, END, REMARKS), counting
// characters from the start. It is empty if the first is cut short. The text is a str of ASCII, or
// bytes of UTF-8.
Object json_records(PyObject* arguments) {
  PyObject *input, *source;
  Py_ssize_t start;
  int in_list;
  unpack(arguments, "OOnp", &input, &source, &start, &in_list);
  const bool is_ascii = PyUnicode_Check(source);
  std::string_view text = is_ascii ? text_of(source) : bytes_of(source);
  require(size_t(start) <= text.size(), "the start is beyond the text");
  return opened<JsonInput>(input).read(text.substr(size_t(start)), is_ascii, in_list);
}

const Exposed kFunctions[] = {{"json_input", json_input}, {"json_records", json_records}};

}  // namespace
}  // namespace prototab
