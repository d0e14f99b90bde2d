#include "fuzz/generators/draft.h"

#include "compiler/ir/build.h"

namespace tirade::fuzz {
namespace {

ir::Name next_letter(Draft& draft, std::string_view letters, size_t& count) {
  return draft.names.fresh(letters.substr(count++ % letters.size(), 1));
}

/// The shape of the array that holds a buffer's elements.
std::vector<int64_t> array_shape(ir::Type element, std::vector<int64_t> extents) {
  if (element.is_vector()) {
    extents.push_back(element.lanes);
  }
  return extents;
}

} // namespace

// I, R and T are the names of TVMScript's modules.
ir::Name buffer_name(Draft& draft) {
  return next_letter(draft, "ABCDEFGHJKLMNPQSUVWXYZ", draft.buffer_count);
}

ir::Name loop_name(Draft& draft) { return next_letter(draft, "ijklm", draft.loop_count); }

ir::Name value_name(Draft& draft) { return next_letter(draft, "xyzuvw", draft.value_count); }

ir::Buffer new_buffer(Draft& draft, ir::Type element, const std::vector<int64_t>& extents) {
  ir::Buffer buffer{.ref = ir::buffer_ref(buffer_name(draft), element)};
  for (const int64_t extent : extents) {
    buffer.shape.push_back(ir::constant(draft.index_type, extent));
  }
  return buffer;
}

Readable add_input(Draft& draft, ir::Type element, const std::vector<int64_t>& extents,
                   Flavor flavor) {
  ir::Tensor values =
      random_tensor(draft.choices, element.element(), array_shape(element, extents), flavor);
  Readable input{new_buffer(draft, element, extents), extents, range_of_tensor(values)};
  draft.params.push_back(input.buffer.node());
  draft.arguments.push_back(std::move(values));
  draft.scope.inputs.push_back(input);
  return input;
}

ir::Buffer add_output(Draft& draft, ir::Type element, const std::vector<int64_t>& extents) {
  ir::Buffer output = new_buffer(draft, element, extents);
  draft.params.push_back(output.node());
  draft.arguments.push_back(junk_tensor(element.element(), array_shape(element, extents)));
  return output;
}

ir::Node add_scalar(Draft& draft, const ir::Node& literal) {
  ir::Node scalar = ir::variable(value_name(draft), literal.type());
  ir::Tensor value(literal.type(), {});
  if (literal.type().is_float()) {
    value.set_real(0, literal.real());
  } else {
    value.set_integer(0, literal.integer());
  }
  draft.params.push_back(scalar);
  draft.scope.terms.push_back({scalar, range_of_tensor(value)});
  draft.arguments.push_back(std::move(value));
  return scalar;
}

corpus::Case finish_case(Draft& draft, const ir::Node& body) {
  const ir::Node function = ir::Function{.params = draft.params, .body = body}.node();
  // A repeated term may hold a `Let`, and TVM allows a variable only one definition.
  return {draft.features.has(Feature::LetExpressions) ? ir::unique_names(function) : function,
          {std::move(draft.arguments)}};
}

} // namespace tirade::fuzz
