#include "compiler/codegen/signature.h"

#include "compiler/arith/fold.h"
#include "compiler/ir/walk.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <fmt/core.h>

namespace tirade::codegen {
namespace {

/// The value of a scalar as an `IntConst` would hold it; for a float, its bits.
uint64_t scalar_word(const Argument& argument) {
  uint64_t bits = 0;
  std::memcpy(&bits, argument.data, argument.type.bytes());
  const int spare = argument.type.is_signed() ? 64 - argument.type.bits : 0;
  return static_cast<int64_t>(bits << spare) >> spare;
}

std::string c_identifier(ir::Name name) {
  std::string text = name.string();
  std::ranges::replace_if(text, [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  return text;
}

std::string c_type(ir::Type type) {
  switch (type.kind) {
  case ir::TypeKind::Int: return fmt::format("int{}_t", type.bits);
  case ir::TypeKind::UInt: return fmt::format("uint{}_t", type.bits);
  case ir::TypeKind::Bool: return "uint8_t";
  case ir::TypeKind::Float:
  case ir::TypeKind::BFloat:
    return type.bits == 16 ? "uint16_t" : type.bits == 32 ? "float" : "double";
  case ir::TypeKind::Void:
  case ir::TypeKind::Handle: break;
  }
  throw ir::InternalError("codegen-c-type");
}

} // namespace

Signature::Signature(const ir::Function& function) {
  for (const ir::Node& definition : function.params) {
    add_parameter(definition);
  }
  for (size_t parameter = 0; parameter < parameters_.size(); ++parameter) {
    const ir::Nodes& shape = parameters_[parameter].shape;
    for (size_t dimension = 0; dimension < shape.size(); ++dimension) {
      const ir::Node& extent = shape[dimension];
      if (extent.is(ir::Op::Var) && std::ranges::find(inputs_, extent) == inputs_.end()) {
        inputs_.push_back(extent);
        sources_.push_back({parameter, dimension});
      }
    }
  }
}

void Signature::add_parameter(const ir::Node& definition) {
  if (definition.is(ir::Op::Var)) {
    const ir::Type type = definition.type();
    if (!type.is_number() || type.is_vector()) {
      throw ir::Unsupported("a parameter of type " + to_string(type), definition.span());
    }
    parameters_.push_back({definition.name(), type, {}, false});
    inputs_.push_back(definition);
    return;
  }
  ir::Buffer buffer = ir::Buffer::of(definition);
  ir::ensure(buffer.strides.empty() && ir::is_constant(buffer.offset, 0),
             "codegen-parameter-not-dense");
  const ir::Type element = buffer.element_type();
  if (element.is_vector()) {
    buffer.shape.push_back(ir::int32(element.lanes));
  }
  parameters_.push_back({buffer.name(), element.element(), std::move(buffer.shape), true});
  inputs_.push_back(buffer.ref);
}

std::optional<int64_t> Signature::evaluate(const ir::Node& extent,
                                           std::span<const uint64_t> words) const {
  if (extent.is(ir::Op::IntConst)) {
    return ir::as_integer(extent);
  }
  if (extent.is(ir::Op::Var)) {
    return words[std::ranges::find(inputs_, extent) - inputs_.begin()];
  }
  ir::Substitution values;
  for (size_t index = 0; index < inputs_.size(); ++index) {
    const ir::Node& input = inputs_[index];
    if (input.is(ir::Op::Var) && !input.type().is_float()) {
      values[input.name()] = ir::constant(input.type(), static_cast<int64_t>(words[index]));
    }
  }
  return ir::as_integer(arith::fold_constants(ir::substitute(extent, values)));
}

std::expected<std::vector<uint64_t>, std::string>
Signature::bind(std::span<const Argument> arguments) const {
  using std::unexpected;
  if (arguments.size() != parameters_.size()) {
    return unexpected(
        fmt::format("expected {} arguments, got {}", parameters_.size(), arguments.size()));
  }
  std::vector<uint64_t> words;
  words.reserve(inputs_.size());
  for (const Parameter& parameter : parameters_) {
    const Argument& argument = arguments[words.size()];
    if (argument.type != parameter.type) {
      return unexpected(fmt::format("{}: expected {}, got {}", parameter.name.text(),
                                    to_string(parameter.type), to_string(argument.type)));
    }
    if (argument.shape.size() != parameter.shape.size()) {
      return unexpected(fmt::format("{}: expected {} dimensions, got {}", parameter.name.text(),
                                    parameter.shape.size(), argument.shape.size()));
    }
    words.push_back(parameter.is_buffer ? std::bit_cast<uint64_t>(argument.data)
                                        : scalar_word(argument));
  }
  for (const Source& source : sources_) {
    const ir::Node& symbol = inputs_[words.size()];
    const int64_t extent = arguments[source.parameter].shape[source.dimension];
    if (!ir::fits(symbol.type(), extent)) {
      return unexpected(fmt::format("{}: the extent {} does not fit {}", symbol.name().text(),
                                    extent, to_string(symbol.type())));
    }
    words.push_back(extent);
  }
  for (size_t index = 0; index < parameters_.size(); ++index) {
    const Parameter& parameter = parameters_[index];
    for (size_t dimension = 0; dimension < parameter.shape.size(); ++dimension) {
      const std::optional<int64_t> wanted = evaluate(parameter.shape[dimension], words);
      const int64_t given = arguments[index].shape[dimension];
      if (wanted != given) {
        return unexpected(fmt::format("{}: expected extent {} in dimension {}, got {}",
                                      parameter.name.text(), wanted ? std::to_string(*wanted) : "?",
                                      dimension, given));
      }
    }
  }
  return words;
}

std::string entry_name(const ir::Function& function) {
  return "tirade_" + c_identifier(function.name);
}

std::string c_declaration(const ir::Node& lowered) {
  const ir::Function function = ir::Function::of(lowered);
  const Signature signature(function);
  std::string parameters;
  for (const ir::Node& input : signature.inputs()) {
    // A name stands in a comment, because it could be a keyword or a macro in C.
    parameters +=
        fmt::format("{}{}{} /* {} */", parameters.empty() ? "" : ", ", c_type(input.type()),
                    input.is(ir::Op::BufferRef) ? "*" : "", c_identifier(input.name()));
  }
  return fmt::format("const char* {}({});", entry_name(function),
                     parameters.empty() ? "void" : parameters);
}

} // namespace tirade::codegen
