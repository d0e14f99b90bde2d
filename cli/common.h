#pragma once

#include "compiler/script/dialect.h"
#include "corpus/case_reader.h"
#include "corpus/files.h"

#include <nlohmann/json_fwd.hpp>

// What several commands share: errors about files, and writing to the terminal.
namespace tirade::cli {

/// Its message starts with `file:line:column`.
class FileError : public std::runtime_error {
public:
  FileError(const std::string& path, ir::Span span, const std::string& message)
      : std::runtime_error(corpus::locate(path, span) + ": error: " + message) {}
};

/// Does the work, and turns any complaint about the input into a `FileError`.
auto with_file(const std::string& path, const auto& work) {
  try {
    return work();
  } catch (const ir::InputError& error) {
    throw FileError(path, error.span, error.what());
  } catch (const ir::Unsupported& error) {
    throw FileError(path, error.span, std::string("unsupported: ") + error.what());
  }
}

/// The file's main case. Throws if a call that Tirade does not know may affect it.
corpus::ScriptCase read_main_case(const std::string& path);

/// Throws if writing `output` would destroy `input`.
void refuse_overwriting(const std::string& input, const std::string& output);

/// The newest for an empty name.
script::Dialect parse_dialect(const std::string& release);

/// With control characters spelled out, so that text from a file cannot steer the terminal.
std::string printable(std::string_view text);

void print_json(const nlohmann::json& value);
/// Null for empty text, which stands for the unknown.
nlohmann::json text_or_null(const std::string& text);
nlohmann::json bool_or_null(std::optional<bool> value);

/// To standard error; with `json`, also as `{"error": ...}` to standard output.
void report_error(const std::string& message, bool json);

/// From now on, a first Ctrl-C or SIGTERM only makes `is_interrupted` true.
void catch_interrupts();
bool is_interrupted();

} // namespace tirade::cli
