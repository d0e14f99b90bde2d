#include "compiler/ir/hash.h"
#include "minimizer/reductions.h"
#include "minimizer/refit.h"

#include <algorithm>
#include <utility>

namespace tirade::minimizer {
namespace {

using ir::Op;

/// A buffer, and what the program does with it.
struct BufferUse {
  const Site* site = nullptr;
  ir::Buffer buffer;
  std::vector<ir::Access> accesses = {};
  bool is_aliased = false; ///< Another buffer is laid over it.

  bool is_written() const {
    return std::ranges::any_of(accesses,
                               [](const ir::Access& access) { return bool(access.value); });
  }
};

std::vector<BufferUse> buffer_uses(const Subject& subject) {
  std::vector<BufferUse> uses;
  std::unordered_map<ir::Name, size_t> latest;
  for (const Site& site : subject.sites) {
    if (site.node.is(Op::Buffer)) {
      latest[ir::defined_name(site.node)] = uses.size();
      uses.push_back({&site, ir::Buffer::of(site.node)});
    }
    const auto found = site.node.is(Op::BufferRef) ? latest.find(site.node.name()) : latest.end();
    if (found == latest.end() || site.owner.is(Op::Buffer)) {
      continue;
    }
    BufferUse& use = uses[found->second];
    if (!site.owner.is(Op::Load) && !site.owner.is(Op::Store)) {
      use.is_aliased = use.is_aliased || site.owner.is(Op::View);
    } else if (ir::Access access = ir::Access::of(site.owner);
               access.indices.size() == use.buffer.shape.size()) {
      use.accesses.push_back(std::move(access));
    }
  }
  return uses;
}

struct IndexRange {
  int64_t least = INT64_MAX, greatest = 0;
};

/// Of the indices that ran, and the constant ones. Nothing if a vector's lanes are not known.
std::optional<IndexRange> index_range(const Subject& subject, const BufferUse& use, size_t axis) {
  IndexRange range;
  for (const ir::Access& access : use.accesses) {
    const ir::Node& index = access.indices[axis];
    const bool is_regular =
        index.is(Op::Broadcast) || (index.is(Op::Ramp) && index[1].is(Op::IntConst));
    if (index.type().is_vector() && !is_regular) {
      return std::nullopt;
    }
    const int64_t stride =
        index.is(Op::Ramp) ? std::clamp<int64_t>(index[1].integer(), INT32_MIN, INT32_MAX) : 0;
    const int64_t reach = stride * (index.type().lanes - 1);
    if (const std::optional<Seen> seen = subject.seen(is_regular ? index[0] : index)) {
      const auto bounded = [](int64_t value) {
        return std::clamp<int64_t>(value, 0, int64_t{1} << 40);
      };
      range = {std::min(range.least, bounded(seen->least) + std::min<int64_t>(reach, 0)),
               std::max(range.greatest, bounded(seen->greatest) + std::max<int64_t>(reach, 0))};
    }
  }
  range.least = std::clamp<int64_t>(range.least, 0, range.greatest);
  return range;
}

/// The elements with that index along the axis, which goes unless it is the only one.
ir::Tensor tensor_slice(const ir::Tensor& tensor, size_t axis, int64_t index, bool keeps_axis) {
  std::vector<int64_t> shape = tensor.shape();
  const int64_t extent = std::exchange(shape[axis], 1);
  int64_t inner = 1;
  std::for_each(shape.begin() + axis, shape.end(), [&](int64_t later) { inner *= later; });
  if (!keeps_axis) {
    shape.erase(shape.begin() + axis);
  }
  ir::Tensor slice(tensor.type(), shape);
  for (int64_t place = 0; index < extent && place < std::ssize(slice); ++place) {
    slice.set_integer(place,
                      tensor.integer((place / inner * extent + index) * inner + place % inner));
  }
  return slice;
}

/// A buffer keeps one dimension, as scripts mostly do; that one shrinks to a single element.
ir::Node without_dimension(const ir::Node& node, ir::Name name, size_t axis) {
  const auto drop = [&](ir::Nodes& items, int64_t if_last) {
    if (items.size() == 1 && axis == 0) {
      items[0] = ir::constant(items[0].type().is_number() ? items[0].type() : ir::kInt32, if_last);
    } else if (axis < items.size()) {
      items.erase(items.begin() + axis);
    }
  };
  if (node.is(Op::Buffer) && ir::defined_name(node) == name) {
    ir::Buffer buffer = ir::Buffer::of(node);
    drop(buffer.shape, 1);
    drop(buffer.strides, 1);
    return buffer.node();
  }
  if ((node.is(Op::Load) || node.is(Op::Store)) && ir::Access::of(node).buffer.name() == name) {
    ir::Access access = ir::Access::of(node);
    drop(access.indices, 0);
    return access.node();
  }
  if (node.is(Op::Region) && ir::Region::of(node).buffer.name() == name) {
    ir::Region region = ir::Region::of(node);
    drop(region.ranges, 0);
    return region.node();
  }
  return node;
}

void drop_dimension(corpus::Case& test_case, ir::Name name, size_t axis, int64_t index) {
  const ir::Nodes params = ir::Function::of(test_case.function).params;
  if (const auto param = std::ranges::find(params, name, ir::defined_name); param != params.end()) {
    for (ir::Arguments& arguments : test_case.inputs) {
      ir::Tensor& tensor = arguments[param - params.begin()];
      if (axis < tensor.shape().size()) {
        tensor = tensor_slice(tensor, axis, index, ir::Buffer::of(*param).shape.size() == 1);
      }
    }
  }
  test_case.function = ir::rewrite(test_case.function, [&](const ir::Node& node) {
    return without_dimension(node, name, axis);
  });
}

/// Gives the parameters from `first` on what the program leaves in them, so that the code which
/// computes that can go.
void preload_parameters(corpus::Case& test_case, size_t first, reference::Semantics semantics) {
  constexpr int64_t kPreloadFuel = 20'000'000;
  if (test_case.inputs.empty() || ir::verify(test_case.function)) {
    return;
  }
  refit_inputs(test_case);
  for (ir::Arguments& arguments : test_case.inputs) {
    const auto run =
        reference::execute(test_case.function, arguments, {semantics, false, kPreloadFuel});
    for (size_t index = first; index < run.parameters.size(); ++index) {
      arguments[index] = run.parameters[index].value;
    }
  }
}

} // namespace

Edits make_temporaries_inputs(const Subject& subject) {
  const size_t first_new = ir::Function::of(subject.test_case.function).params.size();
  Edits edits;
  for (const Site& site : subject.sites) {
    if (!site.node.is(Op::Allocate) && !site.node.is(Op::View)) {
      continue;
    }
    const ir::Buffer buffer = ir::Buffer::of(site.node);
    if (!std::ranges::all_of(buffer.shape, is_literal)) {
      continue;
    }
    Edit edit = replace_at(site, buffer.name().hash(), ir::seq({}));
    edit.change_case = [buffer](corpus::Case& test_case) {
      add_parameter(test_case, {buffer.ref, buffer.shape}, ir::Tensor(ir::kInt32, {0}), false);
    };
    edit.finish = [first_new, semantics = subject.semantics](corpus::Case& test_case) {
      preload_parameters(test_case, first_new, semantics);
    };
    edits.push_back(std::move(edit));
  }
  return edits;
}

Edits fit_buffers(const Subject& subject) {
  Edits edits;
  for (const BufferUse& use : buffer_uses(subject)) {
    ir::Buffer fitted = use.buffer;
    for (size_t axis = 0; axis < fitted.shape.size(); ++axis) {
      const std::optional<IndexRange> range = index_range(subject, use, axis);
      ir::Node& extent = fitted.shape[axis];
      if (const int64_t now = ir::as_integer(extent).value_or(0); now > 1) {
        const int64_t needed = range && !use.is_aliased ? range->greatest + 1 : (now + 1) / 2;
        extent = ir::constant(extent.type(), std::min(now, needed));
      }
    }
    if (fitted.shape != use.buffer.shape) {
      edits.push_back(replace_at(*use.site, fitted.node().hash(), fitted.node()));
    }
  }
  return edits;
}

Edits drop_dimensions(const Subject& subject) {
  Edits edits;
  for (const BufferUse& use : buffer_uses(subject)) {
    const size_t rank = use.buffer.shape.size();
    for (size_t axis = 0; axis < rank; ++axis) {
      const std::optional<IndexRange> range = index_range(subject, use, axis);
      const bool is_fixed = std::ranges::all_of(
          use.accesses, [&](const ir::Access& access) { return is_literal(access.indices[axis]); });
      const bool is_unit = ir::is_constant(use.buffer.shape[axis], 1);
      // A dimension whose index varies is left for `simplify_expressions` to fix first.
      if (range && is_fixed && range->least == range->greatest && (rank > 1 || !is_unit)) {
        edits.push_back(
            change_case(ir::mix_hash(use.buffer.name().hash(), axis),
                        [name = use.buffer.name(), axis, range](corpus::Case& test_case) {
                          drop_dimension(test_case, name, axis, range->least);
                        }));
      }
    }
  }
  return edits;
}

/// Inputs merge with inputs and outputs with outputs, which keeps the program easy to read.
Edits merge_buffers(const Subject& subject) {
  const std::vector<BufferUse> uses = buffer_uses(subject);
  Edits edits;
  for (auto use = uses.begin(); use != uses.end(); ++use) {
    const auto twin = std::find_if(uses.begin(), use, [&](const BufferUse& earlier) {
      const bool is_source = use->site->owner.is(Op::View) &&
                             ir::View::of(use->site->owner).source == earlier.buffer.ref;
      return earlier.buffer.element_type() == use->buffer.element_type() &&
             earlier.buffer.shape.size() == use->buffer.shape.size() &&
             (is_source || (earlier.is_written() == use->is_written() &&
                            subject.test_case.recipe.schedule.empty()));
    });
    if (twin != use) {
      edits.push_back(change_case(
          use->buffer.name().hash(),
          [name = use->buffer.name(), kept = twin->buffer.ref](corpus::Case& test_case) {
            erase_parameter(test_case, name);
            test_case.function = ir::rewrite(test_case.function, [&](const ir::Node& node) {
              const bool defines =
                  (node.is(Op::Allocate) || node.is(Op::View)) && ir::defined_name(node) == name;
              return defines ? ir::seq({}) : node;
            });
            test_case.function = ir::substitute(test_case.function, {{name, kept}});
          }));
    }
  }
  return edits;
}

} // namespace tirade::minimizer
