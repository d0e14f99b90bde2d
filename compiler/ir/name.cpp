#include "compiler/ir/name.h"

#include "compiler/ir/hash.h"

#include <memory>
#include <mutex>
#include <unordered_map>

namespace tirade::ir {

Name::Name(std::string_view text) {
  if (text.empty()) {
    return;
  }
  // Never destroyed: other threads and static nodes may hold names while the program exits.
  static auto& entries = *new std::unordered_map<std::string_view, std::unique_ptr<Entry>>();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  auto found = entries.find(text);
  if (found == entries.end()) {
    auto entry = std::make_unique<Entry>(std::string(text), hash_text(text));
    const std::string_view key = entry->text;
    found = entries.emplace(key, std::move(entry)).first;
  }
  entry_ = found->second.get();
}

} // namespace tirade::ir
