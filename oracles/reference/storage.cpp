#include "oracles/reference/storage.h"

#include "oracles/reference/conversions.h"

namespace tirade::reference {

void Storage::allocate(int64_t bytes, uint32_t now) {
  const int64_t pages = (bytes >> (unit_shift_ + kPageShift)) + 1;
  if (pages > std::ssize(pages_)) {
    spend((pages - std::ssize(pages_)) / 3); // An empty page is a third of a cell's size.
    pages_.resize(pages);
  }
  bytes_ = bytes;
  allocated_at_ = now;
}

void Storage::bind(const ir::Tensor& argument) {
  allocate(std::ssize(argument.bytes()), 0);
  argument_ = &argument;
}

void Storage::refine(std::span<const Value> elements) {
  for (int64_t byte = 0; byte < bytes_; byte += code.unit) {
    cell_at(byte).value = elements[byte / code.type.bytes()];
  }
  argument_ = nullptr;
}

void Storage::spend(int64_t cells) {
  *cells_left_ -= cells;
  if (*cells_left_ < 0) {
    throw Stop{Status::OutOfFuel, {"out of memory", "the buffers are too large to interpret"}};
  }
}

void Storage::grow(int64_t page_index) {
  std::vector<Cell>& page = pages_[page_index];
  const int64_t first = page_index << kPageShift;
  const int64_t size = std::min(kPageCells, (bytes_ >> unit_shift_) - first);
  spend(size - std::ssize(page));
  page.resize(size);
  const int64_t width = code.type.bytes();
  for (int64_t place = 0; argument_ && place < size; ++place) {
    const int64_t byte = (first + place) << unit_shift_;
    const int64_t within = byte & (width - 1);
    page[place].value = decode_at(code.type, &argument_->bytes()[byte - within]);
    page[place].type = code.type;
    page[place].piece = within >> unit_shift_;
  }
}

Value Storage::assemble(int64_t byte, ir::Type type) {
  uint64_t bits = 0;
  Trust trust = Trust::Promised;
  bool is_whole = true;
  for (int64_t piece = 0; piece * code.unit < type.bytes(); ++piece) {
    const Cell& cell = cell_at(byte + piece * code.unit);
    if (!is_live(cell)) {
      return {.trust = Trust::Unwritten};
    }
    is_whole = is_whole && cell.type == type && cell.piece == piece;
    const int64_t width = code.unit * 8;
    const uint64_t part = encode(cell.type, cell.value) >> (cell.piece * width);
    bits |= (part & (~uint64_t{0} >> (64 - width))) << (piece * width);
    trust = std::max(trust, trust_in_bits(cell.type, cell.value));
  }
  if (is_whole) {
    return cell_at(byte).value;
  }
  Value value = decode(type, bits);
  // No analysis follows a value through a change of type.
  value.trust = trust == Trust::Wrapped ? Trust::Promised : trust;
  if (type.is_bool() && bits > 1) {
    value.distrust(Trust::Disputed);
  }
  return value;
}

} // namespace tirade::reference
