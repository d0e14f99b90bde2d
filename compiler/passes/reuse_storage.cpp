#include "compiler/passes/buffers.h"
#include "compiler/passes/indices.h"
#include "compiler/passes/loops.h"

#include <algorithm>
#include <map>

// Allocations of constant size move to the top of the function, or of the parallel loop that holds
// them, and those that are never live together become one.
namespace tirade::passes {
namespace {

/// Above this, an allocation stays under its guards, as it might never be made.
constexpr int64_t kMaxMovedBytes = int64_t{1} << 28;
/// A tile this small can live in registers, but only if it has its storage to itself.
constexpr int64_t kMaxTileBytes = 2048;

/// Times count the statements of an arena in the order of the text.
struct Tenant {
  Buffer buffer;
  int64_t elements;
  size_t loop_depth;
  bool can_share;
  size_t first = 0, last = 0;
};

/// The allocations of one thread: those in a body, outside its parallel and vectorized loops.
class Arena {
public:
  explicit Arena(const Aliases& aliases) : aliases_(aliases) {}

  Node plan(const Node& body) {
    const Node rest = collect(body);
    if (tenants_.empty()) {
      return rest;
    }
    Substitution renamed;
    Nodes statements;
    for (const Tenant& slot : assign_slots(renamed)) {
      statements.push_back(allocate(slot.buffer));
    }
    statements.push_back(substitute(rest, renamed));
    const Node planned = seq(statements);
    return planned == body ? body : planned;
  }

private:
  /// The tenants used in a loop that they were allocated outside of: they live until it ends.
  struct OpenLoop {
    size_t start;
    std::vector<size_t> tenants = {};
  };

  Node collect(const Node& node) {
    if (is_expression(node.op()) || node.is(Op::BufferRef)) {
      note_uses(node);
      return node;
    }
    clock_ += is_statement(node.op()) ? 1 : 0;
    if (node.is(Op::Allocate) && admit(Buffer::of(node))) {
      return seq({});
    }
    const bool repeats = node.is(Op::For) || node.is(Op::While);
    if (repeats) {
      open_loops_.push_back({clock_});
    }
    Node result;
    if (node.is(Op::For) && is_concurrent(Loop::of(node).kind)) {
      note_uses(node);
      result = map_operands(node, [&](const Node& operand) {
        return operand.is(Op::Seq) ? Arena(aliases_).plan(operand) : operand;
      });
    } else {
      result = map_operands(node, [&](const Node& operand) { return collect(operand); });
    }
    if (repeats) {
      for (const size_t tenant : open_loops_.back().tenants) {
        tenants_[tenant].last = clock_;
      }
      open_loops_.pop_back();
    }
    return result;
  }

  bool admit(const Buffer& buffer) {
    const int64_t width = buffer.element_type().bytes();
    const std::optional<int64_t> elements = as_integer(element_count(buffer));
    if (!is_dense(buffer) || !elements || *elements > kMaxMovedBytes / width ||
        any_node(list({list(buffer.shape), list(buffer.attrs)}), is_name)) {
      return false;
    }
    const bool is_tile = !open_loops_.empty() && *elements * width <= kMaxTileBytes;
    const bool can_share = is_flat(buffer) && !is_tile && !aliases_.is_shared(buffer.name());
    positions_.emplace(buffer.name(), tenants_.size());
    tenants_.push_back({buffer, *elements, open_loops_.size(), can_share});
    return true;
  }

  void note_uses(const Node& node) {
    walk(node, [&](const Node& inner) {
      const auto found = inner.is(Op::BufferRef) ? positions_.find(inner.name()) : positions_.end();
      if (found == positions_.end()) {
        return;
      }
      Tenant& tenant = tenants_[found->second];
      OpenLoop* loop =
          open_loops_.size() > tenant.loop_depth ? &open_loops_[tenant.loop_depth] : nullptr;
      if (tenant.first == 0) {
        tenant.first = loop ? loop->start : clock_;
      }
      tenant.last = clock_;
      if (loop) {
        loop->tenants.push_back(found->second);
      }
    });
  }

  /// Each tenant, as it comes alive, takes a free slot of its kind or opens one.
  std::vector<Tenant> assign_slots(Substitution& renamed) {
    std::ranges::sort(tenants_, {}, [](const Tenant& tenant) {
      return std::pair(tenant.first, tenant.buffer.name());
    });
    std::vector<Tenant> slots;
    std::unordered_map<Node, std::multimap<size_t, size_t>> free_after;
    for (const Tenant& tenant : tenants_) {
      if (!tenant.can_share) {
        slots.push_back(tenant);
        continue;
      }
      const Node kind = list({tenant.buffer.ref.with_payload(Name()), list(tenant.buffer.attrs)});
      std::multimap<size_t, size_t>& pool = free_after[kind];
      if (pool.empty() || pool.begin()->first >= tenant.first) {
        pool.emplace(tenant.last, slots.size());
        slots.push_back(tenant);
        continue;
      }
      const size_t taken = pool.extract(pool.begin()).mapped();
      pool.emplace(tenant.last, taken);
      Tenant& slot = slots[taken];
      renamed.emplace(tenant.buffer.name(), slot.buffer.ref);
      if (tenant.elements > slot.elements) {
        slot.elements = tenant.elements;
        slot.buffer.shape = tenant.buffer.shape;
      }
    }
    return slots;
  }

  const Aliases& aliases_;
  std::vector<Tenant> tenants_;
  std::unordered_map<Name, size_t> positions_;
  std::vector<OpenLoop> open_loops_;
  size_t clock_ = 0;
};

} // namespace

Node reuse_storage(const Node& function) {
  if (!has_statement(function, Op::Allocate)) {
    return function;
  }
  const Aliases aliases(function);
  return map_body(function, [&](const Node& body) { return Arena(aliases).plan(body); });
}

} // namespace tirade::passes
