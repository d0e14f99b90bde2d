#include "oracles/reference/conversions.h"
#include "oracles/reference/machine.h"

#include <cmath>
#include <fmt/core.h>

namespace tirade::reference {

/// In bytes, from the start of the storage. `trust` becomes the worst of the indices'.
int64_t Machine::address(const Instruction& instruction, Trust& trust) {
  const Place& place = places_[instruction.a];
  // `define` has made sure that indices within their extents cannot overflow this.
  auto element = static_cast<uint64_t>(*place.offset);
  for (uint32_t axis = 0; axis < place.rank; ++axis) {
    const Value& index = registers_[place.indices[axis]];
    const auto position = static_cast<uint64_t>(index.bits);
    if (index.trust != Trust::Promised) [[unlikely]] {
      trust = std::max(trust, index.trust);
      // A wrapped index is still the natural one, unless the buffer is laid out by its range.
      if (trust != Trust::Wrapped || instruction.kind == Kind::Store) {
        mistrust(trust, instruction.site, "an address");
      }
    }
    if (position >= static_cast<uint64_t>(place.dimensions[axis].extent)) [[unlikely]] {
      out_of_bounds(instruction);
    }
    element += position * place.dimensions[axis].stride;
  }
  const auto byte = static_cast<int64_t>(element * place.element_bytes + place.lane_bytes);
  if (byte < 0 || byte > place.storage->bytes() - place.width) [[unlikely]] {
    out_of_bounds(instruction);
  }
  return byte;
}

void Machine::load(const Instruction& instruction) {
  Trust trust = Trust::Promised;
  const int64_t byte = address(instruction, trust);
  const Place& place = places_[instruction.a];
  Storage& storage = *place.storage;
  const ir::Type type = instruction.type;
  Value& result = registers_[instruction.result];
  if (storage.argument() && !storage.code.is_written) {
    result = decode_at(type, storage.argument()->bytes().data() + byte);
  } else {
    result = storage.read(byte, type);
    if (result.trust == Trust::Unwritten) [[unlikely]] {
      result = {};
      return raise(instruction, Event::UninitialisedRead, result);
    }
    for (int64_t done = 0; done < place.width; done += storage.code.unit) {
      note_read(instruction, storage, storage.cell_at(byte + done));
    }
  }
  if (type.is_float() && std::isnan(result.natural())) [[unlikely]] {
    raise(instruction, Event::NotFinite, result);
  }
  if (trust != Trust::Promised) [[unlikely]] {
    if (trust == Trust::Wrapped) {
      dispute(last_wrap_);
    }
    result.distrust(std::max(trust, Trust::Disputed));
  }
}

void Machine::store(const Instruction& instruction) {
  Trust trust = Trust::Promised;
  const int64_t byte = address(instruction, trust);
  trust = std::max({trust, doubt_, instruction.c > 0 ? lane_conflict(instruction) : trust});
  const Place& place = places_[instruction.a];
  Storage& storage = *place.storage;
  uint8_t piece = 0;
  for (int64_t done = 0; done < place.width; done += storage.code.unit, ++piece) {
    Cell& cell = storage.cell_at(byte + done);
    if (!storage.is_live(cell)) {
      cell = {.value = {.trust = Trust::Unwritten}, .type = instruction.type, .piece = piece};
    }
    note_write(instruction, storage, cell);
    if (!in_other_arm_) [[likely]] {
      cell.value = registers_[instruction.b];
      // Range analysis does not follow a value through memory.
      if (cell.value.trust == Trust::Wrapped && !storage.code.is_block_owned) [[unlikely]] {
        cell.value.trust = Trust::Promised;
      }
      cell.type = instruction.type;
      cell.piece = piece;
    }
    if (trust != Trust::Promised) [[unlikely]] {
      cell.value.distrust(trust);
    }
  }
}

/// The trust that is left if an earlier lane of this store has put another value in its element.
Trust Machine::lane_conflict(const Instruction& instruction) {
  const Place& place = places_[instruction.a];
  const Register index = place.indices[place.rank - 1];
  const uint32_t element_lanes = place.element_bytes / place.width;
  Value verdict;
  for (uint32_t back = 1; back <= instruction.c; ++back) {
    if (registers_[index - back].bits == registers_[index].bits &&
        registers_[instruction.b - back * element_lanes].bits != registers_[instruction.b].bits) {
      raise(instruction, Event::LaneConflict, verdict);
    }
  }
  return verdict.trust;
}

const Machine::ParallelLoop* Machine::other_iteration(uint32_t time, uint32_t first_loop) const {
  for (size_t index = first_loop; index < parallel_loops_.size(); ++index) {
    if (time >= parallel_loops_[index].start && time < parallel_loops_[index].iteration) {
      return &parallel_loops_[index];
    }
  }
  return nullptr;
}

void Machine::note_read(const Instruction& instruction, const Storage& storage, Cell& cell) {
  if (!parallel_loops_.empty()) {
    // Even a private copy does not hold what another iteration wrote.
    if (const ParallelLoop* loop = other_iteration(cell.written_at, 0)) {
      race(instruction, *loop);
    }
    // An earlier iteration's read conflicts with all that this one's would.
    if (!other_iteration(cell.read_at, storage.code.private_depth)) {
      cell.read_at = clock_;
    }
  }
  const Mark mark = instances_[code_.accesses[instruction.a].block].mark;
  if (mark.run == 0) {
    cell.reader = {0, 1};
    return;
  }
  if (cell.writer.run == mark.run && cell.writer.point != mark.point) [[unlikely]] {
    dependence(instruction);
  }
  constexpr uint32_t kSeveralPoints = UINT32_MAX;
  const bool is_shared = cell.reader.run == mark.run && cell.reader.point != mark.point;
  cell.reader = {mark.run, is_shared ? kSeveralPoints : mark.point};
}

void Machine::note_write(const Instruction& instruction, const Storage& storage, Cell& cell) {
  if (!parallel_loops_.empty()) {
    for (const uint32_t time : {cell.written_at, cell.read_at}) {
      if (const ParallelLoop* loop = other_iteration(time, storage.code.private_depth)) {
        race(instruction, *loop);
      }
    }
  }
  const AccessCode& access = code_.accesses[instruction.a];
  const Instance& instance = instances_[access.block];
  const Mark mark = instance.mark;
  if (mark.run != 0) {
    // A place may be used again once something else has consumed it, as a rolling buffer is.
    const bool is_consumed = cell.reader != Mark{} && cell.reader.run != mark.run;
    const bool overwrites = cell.writer.run == mark.run && cell.writer.point != mark.point &&
                            !is_consumed && cell.value.bits != registers_[instruction.b].bits;
    if (overwrites || (cell.reader.run == mark.run && cell.reader.point != mark.point)) {
      dependence(instruction);
    }
    if (access.continues_reduction && !instance.is_first && cell.writer != mark) {
      stop(Status::Undefined, instruction.site, "reduction skips its initial point",
           element_text(instruction) + " is updated before the block's init has run for it");
    }
  }
  cell.written_at = clock_;
  cell.writer = mark;
  cell.reader = {};
}

void Machine::cover(const Instruction& instruction) const {
  const AccessCode& access = code_.accesses[instruction.a];
  const size_t rank = code_.buffers[access.buffer].rank;
  for (size_t box = 0; box < instruction.c; ++box) {
    bool is_inside = true;
    for (size_t axis = 0; axis < rank && is_inside; ++axis) {
      const int64_t index = registers_[code_.lists[access.indices + axis]].bits;
      const Register* const bounds = &code_.lists[instruction.b + 2 * (box * rank + axis)];
      if (bounds[0] != kAbsent) {
        const int64_t start = registers_[bounds[0]].bits;
        is_inside = bounds[1] == kAbsent ? index == start
                                         : index >= start && index < registers_[bounds[1]].bits;
      }
    }
    if (is_inside) {
      return;
    }
  }
  stop(Status::Undefined, instruction.site, "access outside the declared region",
       fmt::format("the block does not declare that it {} {}",
                   code_.sites[instruction.site].node.is(ir::Op::Store) ? "writes" : "reads",
                   element_text(instruction)));
}

std::string Machine::element_text(const Instruction& instruction) const {
  const AccessCode& access = code_.accesses[instruction.a];
  const BufferCode& buffer = code_.buffers[access.buffer];
  std::string indices = buffer.rank == 0 ? "()" : "";
  for (uint32_t axis = 0; axis < buffer.rank; ++axis) {
    indices += fmt::format("{}{}", axis == 0 ? "" : ", ",
                           registers_[code_.lists[access.indices + axis]].bits);
  }
  return fmt::format("{}[{}]", buffer.name.text(), indices);
}

void Machine::out_of_bounds(const Instruction& instruction) const {
  const BufferCode& buffer = code_.buffers[code_.accesses[instruction.a].buffer];
  std::string shape;
  for (uint32_t axis = 0; axis < buffer.rank; ++axis) {
    shape += fmt::format("{}{}", axis == 0 ? "" : ", ",
                         dimensions_[buffer.first_dimension + axis].extent);
  }
  const std::string storage = buffer.kind == BufferKind::View
                                  ? fmt::format(" over {} bytes", storages_[buffer.storage].bytes())
                                  : "";
  stop(Status::Undefined, instruction.site,
       instruction.kind == Kind::Load ? "out-of-bounds read" : "out-of-bounds write",
       fmt::format("{}, in a buffer of shape ({}){}", element_text(instruction), shape, storage));
}

void Machine::race(const Instruction& instruction, const ParallelLoop& loop) const {
  const ir::Node& culprit = code_.sites[loop.site].node;
  const bool is_vectorized = culprit.payload() == ir::Payload(ir::LoopKind::Vectorized);
  throw Stop{Status::Undefined,
             {"parallel race",
              fmt::format("one iteration of a {} loop writes {}, and another touches it",
                          is_vectorized ? "vectorized" : "parallel", element_text(instruction)),
              code_.sites[instruction.site].span},
             culprit};
}

void Machine::dependence(const Instruction& instruction) const {
  stop(Status::Undefined, instruction.site, "dependent block instances",
       fmt::format("one point of the block's spatial axes writes {}, and another touches it",
                   element_text(instruction)));
}

} // namespace tirade::reference
