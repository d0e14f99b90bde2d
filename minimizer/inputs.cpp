#include "compiler/ir/hash.h"
#include "compiler/ir/scopes.h"
#include "minimizer/reductions.h"
#include "minimizer/refit.h"
#include "minimizer/size.h"

namespace tirade::minimizer {
namespace {

using ir::Op;

Edits refill_inputs(const Subject& subject, std::initializer_list<Filling> fillings) {
  const std::vector<ir::Arguments>& inputs = subject.test_case.inputs;
  const ir::Nodes params = ir::Function::of(subject.test_case.function).params;
  Edits edits;
  for (size_t run = 0; run < inputs.size(); ++run) {
    for (size_t index = 0; index < params.size(); ++index) {
      const Filling now = filling_of(inputs[run][index]);
      for (const Filling filling : fillings) {
        if (filling < now) {
          const uint64_t key =
              ir::mix_hash(ir::defined_name(params[index]).hash(), static_cast<uint64_t>(filling));
          edits.push_back(change_case(key + run, [=](corpus::Case& test_case) {
            test_case.inputs[run][index] = refilled(test_case.inputs[run][index], filling);
          }));
        }
      }
    }
  }
  return edits;
}

Edit fix_symbol(ir::Name name, const ir::Node& value) {
  return change_case(name.hash(), [=](corpus::Case& test_case) {
    erase_parameter(test_case, name);
    test_case.function = ir::substitute(test_case.function, {{name, value}});
  });
}

} // namespace

Edits keep_one_input_set(const Subject& subject) {
  Edits edits;
  const size_t count = subject.test_case.inputs.size();
  for (size_t run = 0; count > 1 && run < count; ++run) {
    edits.push_back(change_case(
        run, [run](corpus::Case& test_case) { test_case.inputs = {test_case.inputs[run]}; }));
  }
  return edits;
}

/// Symbolic extents become the constants that the inputs give them. Other scalar parameters are
/// inputs like any other, and mostly matter by not being constants.
Edits fix_symbols(const Subject& subject) {
  const corpus::Case& test_case = subject.test_case;
  const ir::Substitution values = test_case.inputs.empty()
                                      ? ir::Substitution{}
                                      : symbol_values(test_case.function, test_case.inputs[0]);
  Edits edits;
  ir::NameSupply proposed;
  for (const ir::Node& param : ir::Function::of(test_case.function).params) {
    for (const ir::Node& extent :
         param.is(Op::Buffer) ? ir::Buffer::of(param).shape : ir::Nodes{}) {
      if (extent.is(Op::Var) && proposed.reserve(extent.name())) {
        const auto found = values.find(extent.name());
        edits.push_back(fix_symbol(
            extent.name(), found == values.end() ? ir::constant(extent.type(), 4) : found->second));
      }
    }
  }
  return edits;
}

/// A binding of a constant often serves only to hide it from folding, which an input does too.
Edits make_bindings_inputs(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    const ir::Binding binding = site.node.is(Op::Bind) ? ir::Binding::of(site.node) : ir::Binding{};
    if (!binding.value || !is_literal(binding.value) ||
        binding.value.type() != binding.variable.type()) {
      continue;
    }
    Edit edit = replace_at(site, 0, ir::seq({}));
    edit.change_case = [binding](corpus::Case& test_case) {
      const ir::Name name = binding.variable.name();
      const ir::Type type = binding.variable.type();
      const ir::Buffer input{
          ir::buffer_ref(ir::NameSupply(test_case.function).fresh("input"), type), {ir::int32(1)}};
      test_case.function =
          ir::substitute(test_case.function, {{name, ir::load(input.ref, {ir::int32(0)})}});
      ir::Tensor value(type, {1});
      if (binding.value.is(Op::IntConst)) {
        value.set_integer(0, binding.value.integer());
      } else {
        value.set_real(0, binding.value.real());
      }
      add_parameter(test_case, input, value, true);
    };
    edits.push_back(std::move(edit));
  }
  return edits;
}

Edits zero_inputs(const Subject& subject) { return refill_inputs(subject, {Filling::Zeros}); }

Edits tame_inputs(const Subject& subject) {
  return refill_inputs(subject, {Filling::Counting, Filling::CountingDown, Filling::Small});
}

} // namespace tirade::minimizer
