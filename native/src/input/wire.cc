#include "input/wire.h"

namespace prototab {

const ScalarType& scalar_type(std::string_view name) {
  static const std::map<std::string_view, ScalarType> kTypes = {
      {"bool", {Scalar::Bool, kVarint, of_bool(false)}},
      {"int32", {Scalar::Int32, kVarint, of_int(0)}},
      {"int64", {Scalar::Int64, kVarint, of_int(0)}},
      {"uint32", {Scalar::Uint32, kVarint, of_int(0)}},
      {"uint64", {Scalar::Uint64, kVarint, of_int(0)}},
      {"sint32", {Scalar::Sint32, kVarint, of_int(0)}},
      {"sint64", {Scalar::Sint64, kVarint, of_int(0)}},
      {"fixed32", {Scalar::Fixed32, kFixed32, of_int(0)}},
      {"sfixed32", {Scalar::Sfixed32, kFixed32, of_int(0)}},
      {"float", {Scalar::Float, kFixed32, of_real(0)}},
      {"fixed64", {Scalar::Fixed64, kFixed64, of_int(0)}},
      {"sfixed64", {Scalar::Sfixed64, kFixed64, of_int(0)}},
      {"double", {Scalar::Double, kFixed64, of_real(0)}},
      {"string", {Scalar::String, kLength, of_string("")}},
      {"bytes", {Scalar::Bytes, kLength, of_string("", Type::Bytes)}},
      {"group", {Scalar::Group, kGroup, of_string("", Type::Message)}},
      {"message", {Scalar::Message, kLength, of_string("", Type::Message)}},
  };
  auto found = kTypes.find(name);
  require(found != kTypes.end(), "a field is of an unknown type");
  return found->second;
}

}  // namespace prototab
