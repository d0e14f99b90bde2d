#include "corpus/npz.h"

#include "compiler/ir/error.h"
#include "corpus/files.h"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>
#include <memory>
#include <tuple>
#include <zip.h>

namespace tirade::corpus {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::string_view kNpySuffix = ".npy";

struct NpyType {
  std::string_view code;
  ir::Type type;
};

// NumPy has no bfloat16; it saves that of the ml_dtypes package as two opaque bytes.
constexpr NpyType kNpyTypes[] = {{"b1", ir::kBool},    {"i1", ir::kInt8},    {"i2", ir::kInt16},
                                 {"i4", ir::kInt32},   {"i8", ir::kInt64},   {"u1", ir::kUInt8},
                                 {"u2", ir::kUInt16},  {"u4", ir::kUInt32},  {"u8", ir::kUInt64},
                                 {"f2", ir::kFloat16}, {"f4", ir::kFloat32}, {"f8", ir::kFloat64},
                                 {"V2", ir::kBFloat16}};

using ZipArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using ZipMember = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;
using ZipSource = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

void read_member_bytes(zip_file_t* member, void* into, size_t count) {
  if (count > 0 && zip_fread(member, into, count) != static_cast<zip_int64_t>(count)) {
    throw ir::InputError("the data is damaged or cut short");
  }
}

std::string read_npy_header(zip_file_t* member) {
  std::string start(kNpyMagic.size() + 2, '\0');
  read_member_bytes(member, start.data(), start.size());
  uint32_t length = 0;
  read_member_bytes(member, &length, start[kNpyMagic.size()] == 1 ? 2 : 4);
  if (!start.starts_with(kNpyMagic) || length > UINT16_MAX) {
    throw ir::InputError("this is not a NumPy array");
  }
  std::string header(length, '\0');
  read_member_bytes(member, header.data(), length);
  std::erase(header, ' ');
  return header;
}

/// The text of the header between `start` and the next `end`.
std::string_view npy_field(std::string_view header, std::string_view start, char end) {
  const size_t found = header.find(start);
  if (found == std::string_view::npos) {
    throw ir::InputError(fmt::format("the header has no {}", start));
  }
  header.remove_prefix(found + start.size());
  return header.substr(0, header.find(end));
}

std::vector<int64_t> parse_npy_shape(std::string_view text) {
  std::vector<int64_t> shape;
  while (!text.empty()) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    if (error != std::errc() || (end != text.end() && *end != ',')) {
      throw ir::InputError("the shape is malformed");
    }
    text.remove_prefix(std::min<size_t>(end - text.begin() + 1, text.size()));
  }
  return shape;
}

ir::Tensor from_column_major(const ir::Tensor& stored) {
  ir::Tensor tensor(stored.type(), stored.shape());
  for (size_t index = 0; index < stored.size(); ++index) {
    size_t rest = index;
    size_t place = 0;
    for (const int64_t extent : stored.shape()) {
      place = place * extent + rest % extent;
      rest /= extent;
    }
    tensor.set_integer(place, stored.integer(index));
  }
  return tensor;
}

ir::Tensor read_npy(zip_file_t* member, int64_t& bytes_left) {
  const std::string header = read_npy_header(member);
  const std::string_view code = npy_field(header, "'descr':'", '\'');
  const auto* const row =
      std::ranges::find(kNpyTypes, code.substr(code.empty() ? 0 : 1), &NpyType::code);
  if (row == std::end(kNpyTypes)) {
    throw ir::InputError(fmt::format("the element type '{}' is not supported", code));
  }
  ir::Tensor tensor(row->type, parse_npy_shape(npy_field(header, "'shape':(", ')')));
  const std::span<std::byte> bytes = tensor.bytes();
  bytes_left -= std::ssize(bytes);
  if (bytes_left < 0) {
    throw ir::InputError("the arrays are too large together");
  }
  read_member_bytes(member, bytes.data(), bytes.size());
  // Reading past the end is what makes libzip test the checksum.
  if (char extra = 0; zip_fread(member, &extra, 1) != 0) {
    throw ir::InputError("the data is damaged, or longer than its shape");
  }
  for (size_t start = 0; code.starts_with('>') && start < bytes.size();
       start += row->type.bytes()) {
    std::ranges::reverse(bytes.subspan(start, row->type.bytes()));
  }
  return npy_field(header, "'fortran_order':", ',') == "True" ? from_column_major(tensor) : tensor;
}

std::vector<NamedTensor> read_npz_archive(zip_t* opened, std::string_view what) {
  const ZipArchive archive(opened, zip_discard);
  if (!archive) {
    throw ir::InputError(fmt::format("cannot read {} as a NumPy archive (.npz)", what));
  }
  std::vector<NamedTensor> arrays;
  int64_t bytes_left = 2 * ir::Tensor::kMaxBytes;
  for (zip_int64_t index = 0; index < zip_get_num_entries(opened, 0); ++index) {
    const char* const entry = zip_get_name(opened, index, 0);
    std::string_view name = entry ? entry : "";
    name.remove_suffix(name.ends_with(kNpySuffix) ? kNpySuffix.size() : 0);
    try {
      const ZipMember member(zip_fopen_index(opened, index, 0), zip_fclose);
      if (!member) {
        throw ir::InputError(zip_strerror(opened));
      }
      arrays.push_back({std::string(name), read_npy(member.get(), bytes_left)});
    } catch (const ir::InputError& error) {
      throw ir::InputError(fmt::format("array '{}' of {}: {}", name, what, error.what()));
    }
  }
  return arrays;
}

std::string npy_bytes(const ir::Tensor& tensor) {
  std::string shape;
  for (const int64_t extent : tensor.shape()) {
    shape += fmt::format("{}, ", extent);
  }
  std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}), }}",
                  std::ranges::find(kNpyTypes, tensor.type(), &NpyType::type)->code, shape);
  // The data starts at a multiple of 64, after the magic, the version, the length and a newline.
  header.append(63 - (kNpyMagic.size() + 4 + header.size()) % 64, ' ') += '\n';
  std::string bytes(kNpyMagic);
  bytes += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  bytes += header;
  return bytes.append(reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size());
}

} // namespace

std::vector<NamedTensor> read_npz(const std::string& path) {
  return read_npz_archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), path);
}

std::vector<NamedTensor> parse_npz(std::string_view bytes) {
  ZipSource source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr),
                   zip_source_free);
  zip_t* const archive = source ? zip_open_from_source(source.get(), ZIP_RDONLY, nullptr) : nullptr;
  if (archive) {
    std::ignore = source.release(); // The archive owns it now.
  }
  return read_npz_archive(archive, "the data");
}

void write_npz(const std::string& path, const std::vector<NamedTensor>& arrays) {
  // libzip writes no archive without members. This one is only the end record.
  write_file(path, std::string("PK\5\6") + std::string(18, '\0'));
  std::vector<std::string> members;
  members.reserve(arrays.size());
  ZipArchive archive(zip_open(path.c_str(), 0, nullptr), zip_discard);
  const auto require = [&](bool holds) {
    if (!holds) {
      throw ir::InputError(fmt::format("cannot write {}{}{}", path, archive ? ": " : "",
                                       archive ? zip_strerror(archive.get()) : ""));
    }
  };
  require(archive != nullptr);
  for (const NamedTensor& array : arrays) {
    const std::string& bytes = members.emplace_back(npy_bytes(array.value));
    ZipSource source(zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0),
                     zip_source_free);
    const std::string name = array.name + std::string(kNpySuffix);
    const zip_int64_t index =
        zip_file_add(archive.get(), name.c_str(), source.get(), ZIP_FL_ENC_UTF_8);
    require(index >= 0);
    std::ignore = source.release();
    require(zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
  }
  if (!arrays.empty()) {
    require(zip_close(archive.get()) == 0);
    std::ignore = archive.release();
  }
}

} // namespace tirade::corpus
