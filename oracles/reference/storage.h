#pragma once

#include "oracles/reference/code.h"

namespace tirade::reference {

/// A block instance: one run of the loops around the block, and the values of its spatial axes.
struct Mark {
  uint32_t run = 0;
  uint32_t point = 0;
  bool operator==(const Mark&) const = default;
};

/// One unit of storage, with what is needed to see dependences between its accesses.
struct Cell {
  Value value;
  uint32_t written_at = 0, read_at = 0; ///< By the machine's clock.
  Mark writer, reader;
  /// In punned storage, each cell that a value covers holds all of it, and which piece it is.
  ir::Type type;
  uint8_t piece = 0;
};

/// The memory under a buffer. Cells come into being a page at a time, when they are touched.
class Storage {
public:
  /// `cells_left` is the budget that all storage shares.
  Storage(const StorageCode& code, int64_t& cells_left) : code(code), cells_left_(&cells_left) {}

  /// Makes all cells unwritten, in constant time.
  void allocate(int64_t bytes, uint32_t now);
  void bind(const ir::Tensor& argument);
  /// Gives the bound argument's elements their radii and trust.
  void refine(std::span<const Value> elements);

  int64_t bytes() const { return bytes_; }
  const ir::Tensor* argument() const { return argument_; }
  bool is_live(const Cell& cell) const { return cell.written_at >= allocated_at_; }

  /// Throws `Stop` when the budget is spent.
  Cell& cell_at(int64_t byte) {
    const int64_t index = byte >> unit_shift_;
    std::vector<Cell>& page = pages_[index >> kPageShift];
    const size_t place = index & (kPageCells - 1);
    if (place >= page.size()) [[unlikely]] {
      grow(index >> kPageShift);
    }
    return page[place];
  }
  bool is_touched(int64_t byte) const {
    return !pages_[byte >> (unit_shift_ + kPageShift)].empty();
  }

  /// What the bytes from there on mean as this type, whatever type they were written as.
  Value read(int64_t byte, ir::Type type) {
    if (code.is_punned) {
      return assemble(byte, type);
    }
    const Cell& cell = cell_at(byte);
    return is_live(cell) ? cell.value : Value{.trust = Trust::Unwritten};
  }

  const StorageCode code;

private:
  static constexpr int kPageShift = 10;
  static constexpr int64_t kPageCells = int64_t{1} << kPageShift;

  Value assemble(int64_t byte, ir::Type type);
  void grow(int64_t page_index);
  void spend(int64_t cells);

  int unit_shift_ = std::countr_zero(static_cast<uint64_t>(code.unit));
  int64_t* cells_left_;
  int64_t bytes_ = 0;
  uint32_t allocated_at_ = 0;
  const ir::Tensor* argument_ = nullptr;
  std::vector<std::vector<Cell>> pages_;
};

} // namespace tirade::reference
