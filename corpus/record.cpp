#include "corpus/record.h"

#include "compiler/ir/error.h"
#include "compiler/script/python/text.h"

#include <algorithm>
#include <fmt/core.h>
#include <toml++/toml.h>

namespace tirade::corpus {
namespace {

constexpr int64_t kRecordFormat = 1;
/// The TOML parser recurses on dotted keys, and no true record comes near this.
constexpr size_t kMaxRecordDots = 2000;

std::string toml_list(std::vector<std::string> items) {
  std::ranges::transform(items, items.begin(), script::quote);
  return "[" + script::join(items) + "]";
}

/// The block's TOML, with every line and column where it is in the script; empty if there is none.
std::string block_text(std::string_view text) {
  std::string toml;
  uint32_t opened_at = 0;
  text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  for (uint32_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = line.substr(0, line.find_last_not_of(" \r") + 1);
    if (opened_at == 0) {
      opened_at = line == "# /// script" ? number : 0;
    } else if (line == "# ///") {
      return toml;
    } else if (line.starts_with('#')) {
      toml.append(" ").append(line.substr(1));
    } else {
      break;
    }
    toml += '\n';
  }
  if (opened_at != 0) {
    throw ir::InputError("the `# /// script` block is never closed", {opened_at, 1});
  }
  return {};
}

[[noreturn]] void bad_record(const std::string& message, const toml::source_region& where) {
  throw ir::InputError("in the `# /// script` block: " + message,
                       {where.begin.line, where.begin.column});
}

std::string record_string(const toml::node* node, std::string_view key) {
  if (node && !node->is_string()) {
    bad_record(fmt::format("{} must be a string", key), node->source());
  }
  return node ? node->as_string()->get() : std::string();
}

KnownFailure known_failure(std::string_view compiler, const toml::node& node) {
  const toml::table* table = node.as_table();
  if (!table || !table->contains("verdict")) {
    bad_record(fmt::format("known.{} needs a verdict", compiler), node.source());
  }
  const auto field = [&](std::string_view key) { return record_string(table->get(key), key); };
  KnownFailure failure{
      std::string(compiler), field("verdict"), field("signature"), {}, field("fixed_in")};
  if (const toml::node* seen = table->get("seen")) {
    if (!seen->is_array()) {
      bad_record("seen must be a list", seen->source());
    }
    for (const toml::node& release : *seen->as_array()) {
      failure.seen.push_back(record_string(&release, "a release"));
    }
  }
  return failure;
}

} // namespace

std::string write_record(const std::vector<std::string>& dependencies,
                         const std::vector<KnownFailure>& known) {
  std::string text =
      fmt::format("# /// script\n# dependencies = {}\n# [tool.tirade]\n# format = {}\n",
                  toml_list(dependencies), kRecordFormat);
  for (const KnownFailure& failure : known) {
    const std::string key = script::quote(failure.compiler);
    const bool is_bare = key == '"' + script::to_identifier(failure.compiler) + '"';
    text += fmt::format(
        "# known.{} = {{ verdict = {}, signature = {}, seen = {}{} }}\n",
        is_bare ? failure.compiler : key, script::quote(failure.verdict),
        script::quote(failure.signature), toml_list(failure.seen),
        failure.fixed_in.empty() ? "" : ", fixed_in = " + script::quote(failure.fixed_in));
  }
  return text + "# ///\n";
}

std::vector<KnownFailure> read_record(std::string_view script) {
  const std::string text = block_text(script);
  if (static_cast<size_t>(std::ranges::count(text, '.')) > kMaxRecordDots) {
    throw ir::InputError("the `# /// script` block is too large", {1, 1});
  }
  toml::table block;
  try {
    block = toml::parse(text);
  } catch (const toml::parse_error& error) {
    bad_record(std::string(error.description()), error.source());
  }
  const auto record = block["tool"]["tirade"];
  if (record["format"] && record["format"].value<int64_t>() != kRecordFormat) {
    bad_record(fmt::format("this Tirade reads only format {}", kRecordFormat),
               record["format"].node()->source());
  }
  std::vector<KnownFailure> known;
  if (const toml::node* entries = record["known"].node()) {
    if (!entries->is_table()) {
      bad_record("known must be a table", entries->source());
    }
    for (const auto& [compiler, entry] : *entries->as_table()) {
      known.push_back(known_failure(compiler.str(), entry));
    }
  }
  return known;
}

} // namespace tirade::corpus
