#pragma once

#include "compiler/ir/walk.h"
#include "corpus/case.h"

#include <functional>

// Most edits change only the function. These make the rest of the case follow.
namespace tirade::minimizer {

/// The values that one set of inputs gives the function's symbols and scalar parameters.
ir::Substitution symbol_values(const ir::Node& function, const ir::Arguments& arguments);

/// Crops, pads and converts each input to the shape and type of its parameter.
void refit_inputs(corpus::Case& test_case);

/// Puts a parameter first, where scripts have their inputs, or last.
void add_parameter(corpus::Case& test_case, const ir::Buffer& buffer, const ir::Tensor& value,
                   bool is_first);

/// Takes out a parameter and its inputs.
void erase_parameter(corpus::Case& test_case, ir::Name name);

/// Drops the steps that name a block which `before` has and the case has not.
void refit_schedule(const ir::Node& before, corpus::Case& test_case);

/// Drops the steps that are `unwanted`, and those that need their results.
void erase_steps(std::vector<ir::Step>& steps,
                 const std::function<bool(const ir::Step&)>& unwanted);

/// Applies `change` to every node in the step's arguments and keywords.
void rewrite_step(ir::Step& step, const std::function<ir::Node(const ir::Node&)>& change);

bool step_mentions(const ir::Step& step, ir::Name result);

} // namespace tirade::minimizer
