#pragma once

#include "minimizer/edit.h"

// A reduction only proposes edits. It need not make sure that they are smaller, well formed or
// defined: the driver drops the others before they cost a run of the target.
namespace tirade::minimizer {

// statements.cpp
Edits delete_statements(const Subject& subject);
Edits delete_dead_code(const Subject& subject);
Edits unwrap_branches(const Subject& subject);
Edits inline_bindings(const Subject& subject);
Edits unwrap_blocks(const Subject& subject);
Edits drop_block_parts(const Subject& subject);
Edits drop_annotations(const Subject& subject);

// loops.cpp
Edits cap_slow_program(const Subject& subject);
Edits cap_long_loops(const Subject& subject);
Edits make_loops_plain(const Subject& subject);
Edits pin_loops(const Subject& subject);
Edits shrink_loops(const Subject& subject);

// expressions.cpp
Edits fold_constants(const Subject& subject);
Edits simplify_expressions(const Subject& subject);
Edits drop_shuffled_vectors(const Subject& subject);
Edits respell_operators(const Subject& subject);
Edits shrink_equal_constants(const Subject& subject);
Edits shrink_constants(const Subject& subject);

// types.cpp
Edits simplify_types(const Subject& subject);
Edits drop_lanes(const Subject& subject);

// buffers.cpp
Edits make_temporaries_inputs(const Subject& subject);
Edits fit_buffers(const Subject& subject);
Edits drop_dimensions(const Subject& subject);
Edits merge_buffers(const Subject& subject);

// inputs.cpp
Edits keep_one_input_set(const Subject& subject);
Edits fix_symbols(const Subject& subject);
Edits make_bindings_inputs(const Subject& subject);
Edits zero_inputs(const Subject& subject);
Edits tame_inputs(const Subject& subject);

// recipe.cpp
Edits drop_options(const Subject& subject);
Edits delete_steps(const Subject& subject);
Edits delete_unused_queries(const Subject& subject);
Edits simplify_steps(const Subject& subject);

// names.cpp
corpus::Case with_canonical_names(const corpus::Case& test_case);

} // namespace tirade::minimizer
