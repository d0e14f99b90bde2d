#include "corpus/files.h"

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <unistd.h>

namespace tirade::corpus {
namespace {

using OpenFile = std::unique_ptr<FILE, int (*)(FILE*)>;

std::string last_system_error() { return std::generic_category().message(errno); }

} // namespace

std::string read_file(const std::string& path) {
  const OpenFile file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string content;
  std::array<char, 65536> chunk;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    content.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (content.size() > kMaxScriptBytes) {
      throw ir::InputError("the file is larger than the limit of 64 MiB");
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw ir::InputError("cannot read the file: " + last_system_error());
  }
  return content;
}

void write_file(const std::string& path, std::string_view content) {
  namespace fs = std::filesystem;
  // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
  const bool in_place = fs::is_other(path) || fs::is_symlink(path);
  const std::string draft = in_place ? path : path + ".part" + std::to_string(gettid());
  fs::create_directories(fs::absolute(path).parent_path());
  const OpenFile file(std::fopen(draft.c_str(), "wbe"), std::fclose);
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0 ||
      (!in_place && std::rename(draft.c_str(), path.c_str()) != 0)) {
    const std::string reason = last_system_error();
    if (!in_place) {
      std::remove(draft.c_str());
    }
    throw std::runtime_error("cannot write " + path + ": " + reason);
  }
}

std::string locate(const std::string& path, ir::Span span) {
  return span.line == 0
             ? path
             : path + ":" + std::to_string(span.line) + ":" + std::to_string(span.column);
}

} // namespace tirade::corpus
