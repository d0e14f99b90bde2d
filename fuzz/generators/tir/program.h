#pragma once

#include "fuzz/generators/expression_parts.h"

// The statements of the `tir` generator. Each function makes one kind, and fills it with `count`
// stores in all. Every iteration stores to elements of its own, or adds to those of another, so
// that nothing that is computed is lost.
namespace tirade::fuzz::tir_case {

/// How far one enclosing loop has come.
struct Counter {
  ir::Node position; ///< Of the index type, from 0 to `extent - 1`.
  int64_t extent;
  /// Its iterations may run in any order, so no two may write one element.
  bool independent = false;
  /// The variable whose value is `extent`, if the extent is symbolic.
  ir::Node symbol = {};
};

/// What encloses the statement being made.
struct Nest {
  std::vector<Counter> counters;
  /// The product of the extents of further loops stays within this.
  int64_t iterations = 1;
  /// How many times unrolling and vectorizing will copy the statement.
  int64_t copies = 1;
  int depth = 0;
  bool parallel = false, vectorized = false, in_while = false;
  bool in_block = false, under_axes = false;
  /// Temporaries that the statement may overwrite.
  ir::Nodes writable;
};

/// A flat output that many stores share, each with a stretch of its own.
struct SharedOutput {
  ir::Node buffer;
  int64_t used = 0;
};

struct Program {
  Draft draft;
  /// Stores get an output each, until there are this many.
  size_t private_outputs = 0;
  std::vector<SharedOutput> shared_outputs = {};
  ir::Nodes root_allocations = {};
  ir::Nodes loop_variables = {};
};

/// The function that makes a loop's body.
using BodyMaker = std::function<ir::Node(const Nest& nest)>;

// statements.cpp
ir::Node random_statement(Program& program, const Nest& outer, int count);
/// A value of the usual size, which uses all that is unused.
ir::Node value_to_store(Program& program, ir::Type type);

// stores.cpp
/// Elements of an output that belong to this iteration alone; `value` is left null.
ir::Access own_elements(Program& program, const std::vector<Counter>& counters, ir::Type type);
ir::Node random_store(Program& program, const Nest& nest);
/// `element = element op value`, with an operator that cannot overflow in that many steps.
ir::Node accumulation(Draft& draft, ir::Access element, const ir::Node& value, int64_t steps);
ir::Type stored_type(Draft& draft, const Nest& nest);

// loops.cpp
ir::Node random_loop(Program& program, const Nest& outer, const BodyMaker& body);
/// A loop of any kind whose counter takes each value below the extent.
ir::Node covering_loop(Program& program, const Nest& outer, int64_t extent, const BodyMaker& body);
ir::Node serial_loop(Program& program, const Nest& outer, int64_t extent, const BodyMaker& body);
ir::Node while_loop(Program& program, const Nest& outer, int count);

// buffers.cpp
/// Loops that write the whole box, whose `values` they set.
ir::Node fill(Program& program, const Nest& nest, Readable& box);
ir::Node with_temporary(Program& program, const Nest& nest, int count);
ir::Node with_accumulator(Program& program, const Nest& nest, int count);
ir::Node with_overwrite(Program& program, const Nest& nest, int count);
ir::Node with_view(Program& program, const Nest& nest, int count);
/// A statement that reads the buffer.
ir::Node consumer(Program& program, const Nest& nest, const Readable& source, int count);

// blocks.cpp
ir::Node random_block(Program& program, const Nest& nest, int count);
ir::Name block_name(Draft& draft);

// regions.cpp
/// Declares exactly the elements that a lone store reads and writes, if its indices are plain.
void declare_exact_regions(ir::Block& block);
/// Declares whole buffers for each block whose regions TVM's parser cannot infer.
ir::Node with_needed_regions(const ir::Node& function);

} // namespace tirade::fuzz::tir_case
