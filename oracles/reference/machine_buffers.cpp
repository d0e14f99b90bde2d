#include "oracles/reference/conversions.h"
#include "oracles/reference/integers.h"
#include "oracles/reference/machine.h"
#include "oracles/reference/outcome.h"

#include <cmath>
#include <fmt/core.h>

namespace tirade::reference {

void Machine::bind(const Quantity& quantity, int64_t value) {
  if (quantity.binds) {
    registers_[quantity.value].bits = value;
  }
}

void Machine::bind_argument(const ParameterCode& parameter, const ir::Tensor& argument) {
  const ir::Type type = parameter.type;
  const bool is_buffer = parameter.buffer != kAbsent;
  const size_t rank = is_buffer ? code_.buffers[parameter.buffer].rank : 0;
  const std::vector<int64_t>& shape = argument.shape();
  if (argument.type() != type.element() || shape.size() != rank + (type.is_vector() ? 1 : 0) ||
      (type.is_vector() && shape.back() != type.lanes)) {
    throw ir::InputError(fmt::format("{} takes {} of rank {}, but was given {} of rank {}",
                                     parameter.name.text(), ir::to_string(type), rank,
                                     ir::to_string(argument.type()), shape.size()));
  }
  if (!is_buffer) {
    for (uint32_t lane = 0; lane < type.lanes; ++lane) {
      Value& value = registers_[parameter.scalar + lane];
      value = decode_at(type.element(), &argument.bytes()[lane * type.element().bytes()]);
      value.distrust(type.is_float() && std::isnan(value.natural()) ? Trust::Disputed
                                                                    : Trust::Promised);
    }
    return;
  }
  const BufferCode& buffer = code_.buffers[parameter.buffer];
  uint64_t stride = 1;
  for (size_t axis = rank; axis-- > 0; stride *= shape[axis]) {
    dimensions_[buffer.first_dimension + axis] = {shape[axis], static_cast<int64_t>(stride)};
    bind(code_.dimensions[buffer.first_dimension + axis].extent, shape[axis]);
    bind(code_.dimensions[buffer.first_dimension + axis].stride, static_cast<int64_t>(stride));
  }
  storages_[buffer.storage].bind(argument);
}

void Machine::check_argument(const Instruction& instruction) const {
  const BufferCode& buffer = code_.buffers[instruction.a];
  bool is_dense = registers_[buffer.offset.value].bits == 0;
  for (uint32_t axis = 0; axis < buffer.rank; ++axis) {
    const DimensionCode& declared = code_.dimensions[buffer.first_dimension + axis];
    const Dimension& given = dimensions_[buffer.first_dimension + axis];
    if (const int64_t extent = registers_[declared.extent.value].bits; extent != given.extent) {
      throw ir::InputError(fmt::format("dimension {} of {} must have extent {}, but has {}", axis,
                                       buffer.name.text(), extent, given.extent),
                           code_.sites[instruction.site].span);
    }
    is_dense = is_dense && (declared.stride.value == kAbsent || given.extent <= 1 ||
                            registers_[declared.stride.value].bits == given.stride);
  }
  if (!is_dense) {
    stop(Status::Unknown, instruction.site, "unknown operation",
         fmt::format("the strides or offset of {} do not fit a dense array", buffer.name.text()));
  }
}

void Machine::define(const Instruction& instruction) {
  const BufferCode& buffer = code_.buffers[instruction.a];
  if (buffer.kind == BufferKind::Parameter) {
    return check_argument(instruction);
  }
  if (buffer.kind == BufferKind::Match) {
    return define_match(instruction);
  }
  const auto value_of = [&](const Quantity& quantity) {
    return rely_on(quantity.value, instruction.site, "a buffer's layout");
  };
  const auto bounded = [&](Wide elements) {
    if (elements > (Wide{1} << 44) || -elements > (Wide{1} << 44)) {
      stop(Status::OutOfFuel, instruction.site, "out of memory",
           fmt::format("{} is too large to interpret", buffer.name.text()));
    }
    return static_cast<int64_t>(elements);
  };
  const int64_t offset = offsets_[instruction.a] = bounded(value_of(buffer.offset));
  int64_t dense = 1;
  int64_t last = 0;
  int64_t padded = 0;
  for (uint32_t axis = buffer.first_dimension + buffer.rank; axis-- > buffer.first_dimension;) {
    const DimensionCode& declared = code_.dimensions[axis];
    const int64_t extent = value_of(declared.extent);
    const int64_t stride = declared.stride.value == kAbsent ? dense : value_of(declared.stride);
    if (extent < 0) {
      stop(Status::Undefined, instruction.site, "bad buffer", "an extent is negative");
    }
    dimensions_[axis] = {extent, stride};
    dense = bounded(Wide{dense} * extent);
    last = bounded(last + Wide{extent - 1} * stride);
    padded = std::max(padded, bounded(Wide{extent} * stride));
  }
  Storage& storage = storages_[buffer.storage];
  if (buffer.kind == BufferKind::Allocation) {
    const int64_t elements = dense == 0 ? 0 : std::max(offset + last + 1, padded);
    storage.allocate(elements * buffer.type.bytes(), tick());
  } else if (options_.speculative && buffer.rank == 1) {
    // Passes that merge storage leave the extents of flat views as they were.
    int64_t& extent = dimensions_[buffer.first_dimension].extent;
    extent = std::max(extent, storage.bytes() / buffer.type.bytes());
  }
}

void Machine::define_match(const Instruction& instruction) {
  const BufferCode& buffer = code_.buffers[instruction.a];
  const BufferCode& source = code_.buffers[buffer.source];
  int64_t offset = offsets_[buffer.source];
  for (uint32_t axis = 0; axis < source.rank; ++axis) {
    const uint32_t entry = buffer.first_dimension - buffer.dropped + axis;
    const DimensionCode& declared = code_.dimensions[entry];
    const Dimension& outer = dimensions_[source.first_dimension + axis];
    const int64_t start = rely_on(declared.start, instruction.site, "a matched region");
    const int64_t limit = rely_on(declared.stop, instruction.site, "a matched region");
    if (start < 0 || limit < start || limit > outer.extent) {
      stop(Status::Undefined, instruction.site, "out-of-bounds match",
           fmt::format("[{}, {}) in a dimension of extent {}", start, limit, outer.extent));
    }
    bind(declared.extent, limit - start);
    bind(declared.stride, outer.stride);
    const int64_t extent = axis < buffer.dropped ? 1 : registers_[declared.extent.value].bits;
    const bool keeps_stride =
        declared.stride.value == kAbsent || registers_[declared.stride.value].bits == outer.stride;
    if (extent != limit - start || !keeps_stride) {
      stop(Status::Undefined, instruction.site, "bad match",
           fmt::format("{} does not have the extents and strides of its region",
                       buffer.name.text()));
    }
    dimensions_[entry] = {extent, outer.stride};
    offset += start * outer.stride;
  }
  offsets_[instruction.a] = offset;
  bind(buffer.offset, offset);
}

void Machine::read_back(const ParameterCode& parameter, std::vector<Value>& elements) {
  const ir::Type type = parameter.type.element();
  for (int64_t index = 0; parameter.buffer != kAbsent && index < std::ssize(elements); ++index) {
    elements[index] = storage_of(parameter).read(index * type.bytes(), type);
  }
}

Outcome Machine::outcome(const ParameterCode& parameter, const ir::Tensor& argument) {
  if (parameter.buffer == kAbsent || !storage_of(parameter).code.is_written) {
    return {argument};
  }
  Storage& storage = storage_of(parameter);
  const ir::Type type = argument.type();
  OutcomeRecorder recorder(argument);
  for (size_t index = 0; index < argument.size(); ++index) {
    const auto byte = static_cast<int64_t>(index * type.bytes());
    if (!storage.is_touched(byte)) {
      continue;
    }
    if (!storage.code.is_punned && storage.cell_at(byte).written_at == 0) {
      continue;
    }
    const Value value = storage.read(byte, type);
    if (value.trust == Trust::Poison) {
      mistrust(value.trust, 0, "an output");
    }
    recorder.record(index, value);
  }
  return std::move(recorder).finish();
}

} // namespace tirade::reference
