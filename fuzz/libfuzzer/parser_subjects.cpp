#include "compiler/script/printer.h"
#include "compiler/script/reader.h"
#include "corpus/case_reader.h"
#include "corpus/case_writer.h"
#include "corpus/npz.h"
#include "fuzz/libfuzzer/subjects.h"

#include <zip.h>

namespace tirade::fuzz {
namespace {

void check_print_and_read(const corpus::Case& test_case, script::Dialect dialect) {
  std::string function_text;
  std::string case_text;
  try {
    function_text = script::print(test_case.function, dialect);
    case_text = corpus::write_case(test_case, {.dialect = dialect});
  } catch (const ir::Unsupported&) {
    return;
  }
  // From here on the text is ours, so a diagnostic is a fault too.
  const std::vector<corpus::ScriptCase> cases = corpus::read_cases(case_text);
  const ir::Node again = test_case.function.is(ir::Op::Module)
                             ? cases.at(0).test_case.function
                             : script::read_function(function_text);
  if (again != script::ported(test_case.function, dialect)) {
    throw ir::InternalError("print-and-read",
                            function_text + "became\n" + script::print(again, dialect));
  }
  if (cases.empty() || cases.front().test_case.inputs != test_case.inputs) {
    throw ir::InternalError("write-and-read", case_text);
  }
}

/// An archive of one array, from a line of header and then its data.
std::string archive_around(std::string_view text) {
  const size_t header = std::min(text.find('\n'), text.size() - 1) + 1;
  const std::string member = std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header % 256) +
                             static_cast<char>(header / 256) + std::string(text);
  zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(memory);
  zip_t* archive = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
  zip_file_add(archive, "A.npy", zip_source_buffer(archive, member.data(), member.size(), 0), 0);
  ir::ensure(zip_close(archive) == 0 && zip_source_open(memory) == 0, "libfuzzer-archive");
  std::string bytes(2 * member.size() + 1024, '\0');
  bytes.resize(zip_source_read(memory, bytes.data(), bytes.size()));
  zip_source_free(memory);
  return bytes;
}

} // namespace

bool check_script_reader(const Subject& /*subject*/, FuzzerInput input) {
  std::vector<corpus::ScriptCase> cases;
  try {
    cases = corpus::read_cases(as_text(input));
  } catch (const ir::InputError&) {
    return false;
  } catch (const ir::Unsupported&) {
    return false;
  }
  for (const corpus::ScriptCase& read : cases) {
    if (!ir::verify(read.test_case.function)) {
      check_print_and_read(read.test_case,
                           script::kDialects[input.size() % std::size(script::kDialects)]);
    }
  }
  return !cases.empty();
}

bool check_npz_reader(const Subject& /*subject*/, FuzzerInput input) {
  // Hardly any change to an archive leaves its sizes and checksums right, so an input may also be
  // an array alone.
  const std::string_view text = as_text(input);
  const std::string archive = text.starts_with('{') ? archive_around(text) : std::string(text);
  try {
    return !corpus::parse_npz(archive).empty();
  } catch (const ir::InputError&) {
    return false;
  }
}

} // namespace tirade::fuzz
