#pragma once

#include "compiler/ir/scopes.h"
#include "compiler/schedule/indices.h"

namespace tirade::schedule {

/// A function in the middle of being scheduled. A loop is identified by its variable, and a block
/// by its name, which is unique here and is put back when the function is handed out.
struct State {
  ir::Node function;
  ir::NameSupply names;
  ir::NameSupply block_names = {};
  /// What the user calls each block.
  std::unordered_map<ir::Name, ir::Name> titles = {};
  /// Blocks that ran over their whole domain before they were moved, so that running any instance
  /// is known to be safe.
  std::unordered_set<ir::Name> total_blocks = {};
  /// Each buffer's index maps, as `Lambda`s. They are applied last, so that the other primitives
  /// still see plain indices.
  std::unordered_map<ir::Name, ir::Nodes> layouts = {};
  /// Parallel and vectorized loops that the program came with, or that were proved independent.
  std::unordered_set<ir::Node> independent_loops = {};

  ir::Name add_block_name(const std::string& title);
  std::string title(ir::Name block) const { return titles.at(block).string(); }
};

/// Ends the step as illegal, or beyond what can be proved legal.
[[noreturn]] void refuse(const std::string& reason);
void require(bool holds, const std::string& reason);

/// A loop or a block, and what stands around it.
struct Site {
  ir::Node node;
  ir::Nodes loops;      ///< The loops around it, inside the nearest block, outermost first.
  ir::Node parent = {}; ///< That block, or null.
};

Site find_loop(const ir::Node& function, ir::Name variable);
Site find_block(const ir::Node& function, ir::Name name);

/// The outermost blocks below the node.
ir::Nodes child_blocks(const ir::Node& node);

/// `ir::rewrite` for statements only.
ir::Node rewrite_statements(const ir::Node& node,
                            const std::function<ir::Node(const ir::Node&)>& change);

/// The replacement may be any number of statements. Loops that are left empty go too.
void replace_loop(State& state, ir::Name variable, const ir::Node& replacement);
void replace_block(State& state, ir::Name name, const ir::Node& replacement);

/// Adds a statement to the body of a loop or, with an empty name, of the function.
void insert_statement(State& state, ir::Name loop, size_t position, const ir::Node& statement);

/// Puts the body under copies of the loops, outermost first.
ir::Node under_loops(std::span<const ir::Node> loops, ir::Node body);

/// Allocates a buffer for the whole function, which moves the statements after it down by one.
void add_buffer(State& state, const ir::Node& ref, const ir::Nodes& shape,
                ir::Name scope = "global");
/// A `BufferRef` with an unused name like the title, which may be any text.
ir::Node fresh_buffer(State& state, std::string title, ir::Type element);
void remove_buffer(State& state, ir::Name buffer);
/// Changes a buffer's definition.
ir::Node with_buffer(const ir::Node& function, const ir::Buffer& buffer);

/// Sets an attribute, or with a null value removes it.
void set_attr(ir::Nodes& attrs, ir::Name key, const ir::Node& value);
void set_scope(ir::Buffer& buffer, ir::Name scope);

/// The buffers that a node uses and does not define, as `BufferRef`s in order of first use.
struct Uses {
  ir::Nodes reads, writes;
  static Uses of(const ir::Node& node);
  /// In the order by which steps number a block's buffers: as declared, where they are.
  static Uses numbered(const ir::Block& block);
  bool reads_from(ir::Name buffer) const;
  bool writes_to(ir::Name buffer) const;
};

} // namespace tirade::schedule
