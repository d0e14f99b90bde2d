#include "corpus/case_reading/array.h"
#include "corpus/case_reading/reading.h"
#include "corpus/npz.h"

#include <algorithm>
#include <filesystem>

// `np.load`, and the ways in which scripts name a file beside them. Paths are relative to the
// script's folder.
namespace tirade::corpus {

using script::Call;
using script::Site;
using script::Value;

namespace {

class FilePath : public script::Object {
public:
  explicit FilePath(std::filesystem::path name) : path(std::move(name)) {}
  std::string describe() const override { return "a path"; }

  static std::filesystem::path of(const Site& site, const Value& value) {
    const FilePath* object = script::as<FilePath>(value);
    const std::filesystem::path path = object ? object->path : site.text(value).text();
    site.interpreter.spend(path.native().size(), site.span);
    return path;
  }

  Value attribute(const Site& site, ir::Name name) override {
    return name.text() == "parent" ? site.make<FilePath>(path.parent_path())
                                   : Object::attribute(site, name);
  }

  Value method(const Call& call) override {
    if (call.callee.text() == "with_name") {
      return call.make<FilePath>(of(call, this).replace_filename(of(call, call.get(0))));
    }
    return script::among(call.callee.text(), "resolve absolute") ? this : Object::method(call);
  }

  Value operate(const Site& site, std::string_view symbol, const Value& left,
                const Value* right) override {
    return symbol == "/" ? site.make<FilePath>(of(site, left) / of(site, *right))
                         : Object::operate(site, symbol, left, right);
  }

  std::filesystem::path path;
};

Value call_join(const Call& call) {
  std::filesystem::path path;
  for (const Value& part : call.positional) {
    path /= FilePath::of(call, part);
  }
  return call.make<FilePath>(path);
}

Value call_dirname(const Call& call) {
  return call.make<FilePath>(FilePath::of(call, call.get(0)).parent_path());
}

Value call_load(const Call& call) {
  const std::filesystem::path name = FilePath::of(call, call.get(0, "file"));
  const std::string& folder = reading(call).folder;
  std::error_code error;
  const std::filesystem::path root = std::filesystem::canonical(folder, error);
  // Links are followed first, so that none leads out of the folder.
  const std::filesystem::path file = std::filesystem::canonical(root / name, error);
  if (root.empty() || error || name.extension() != ".npz" ||
      std::ranges::mismatch(root, file).in1 != root.end() ||
      !std::filesystem::is_regular_file(file, error)) {
    call.decline("np.load of " + name.string() + ", which is no .npz file in the script's folder");
  }
  auto* arrays = call.make<script::Dictionary>();
  call.interpreter.spend(1000, call.span);
  for (NamedTensor& entry : read_npz(file)) {
    charge_elements(call, entry.value.shape());
    arrays->set_item(call, ir::Name(entry.name), make_array(call, std::move(entry.value)));
  }
  return arrays;
}

} // namespace

void add_file_calls(script::Library& library) {
  library.aliases.insert({{"__file__", "__file__"}});
  library.constants.insert({{"__file__", ir::Name("script.py")}});
  library.callees.insert({
      {"np.load", call_load},
      {"pathlib.Path", call_join},
      {"os.path.join", call_join},
      {"os.path.abspath", call_join},
      {"os.path.realpath", call_join},
      {"os.path.dirname", call_dirname},
  });
}

} // namespace tirade::corpus
