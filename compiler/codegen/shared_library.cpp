#include "compiler/codegen/shared_library.h"

#include "compiler/codegen/loader.h"
#include "compiler/ir/error.h"

#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace tirade::codegen {
namespace {

/// Each thread runs an equal share of the iterations. The first failure to arrive is kept.
constexpr std::string_view kOpenMpParallelFor = R"(
%job = type { ptr, ptr, i64, ptr } ; body, captures, count, failure

declare void @GOMP_parallel(ptr, ptr, i32, i32) nounwind
declare i32 @omp_get_thread_num() nounwind
declare i32 @omp_get_num_threads() nounwind

define internal void @run_share(ptr %shared) nounwind {
  %body = load ptr, ptr %shared
  %captures.at = getelementptr %job, ptr %shared, i32 0, i32 1
  %captures = load ptr, ptr %captures.at
  %count.at = getelementptr %job, ptr %shared, i32 0, i32 2
  %count = load i64, ptr %count.at, align 8
  %thread.32 = call i32 @omp_get_thread_num()
  %threads.32 = call i32 @omp_get_num_threads()
  %thread = zext i32 %thread.32 to i64
  %threads = zext i32 %threads.32 to i64
  %next = add i64 %thread, 1
  %begin.scaled = mul i64 %count, %thread
  %end.scaled = mul i64 %count, %next
  %begin = udiv i64 %begin.scaled, %threads
  %end = udiv i64 %end.scaled, %threads
  %failure = call ptr %body(ptr %captures, i64 %begin, i64 %end)
  %failure.at = getelementptr %job, ptr %shared, i32 0, i32 3
  cmpxchg ptr %failure.at, ptr null, ptr %failure monotonic monotonic
  ret void
}

define ptr @tirade.parallel_for(ptr %body, ptr %captures, i64 %count) nounwind {
  %shared = alloca %job
  %with.body = insertvalue %job zeroinitializer, ptr %body, 0
  %with.captures = insertvalue %job %with.body, ptr %captures, 1
  %with.count = insertvalue %job %with.captures, i64 %count, 2
  store %job %with.count, ptr %shared
  call void @GOMP_parallel(ptr @run_share, ptr %shared, i32 0, i32 0)
  %failure.at = getelementptr %job, ptr %shared, i32 0, i32 3
  %failure = load ptr, ptr %failure.at
  ret ptr %failure
}
)";

constexpr char kLinkerDriver[] = "clang-19";

template <class Result> Result or_decline(llvm::ErrorOr<Result> result, const std::string& doing) {
  if (!result) {
    throw ir::Unsupported("a shared library: cannot " + doing + ": " + result.getError().message());
  }
  return std::move(*result);
}

/// A file that is removed with the object.
class TemporaryFile {
public:
  explicit TemporaryFile(std::string_view suffix, std::string_view content = {}) {
    int descriptor = -1;
    std::error_code error = llvm::sys::fs::createTemporaryFile("tirade", suffix, descriptor, path_);
    if (!error) {
      remover_.setFile(path_);
      llvm::raw_fd_ostream stream(descriptor, true);
      stream << content;
      stream.close();
      error = stream.error();
      stream.clear_error();
    }
    if (error) {
      throw ir::Unsupported("a shared library: cannot write a temporary file: " + error.message());
    }
  }

  llvm::StringRef path() const { return path_; }

  std::string read() const {
    return or_decline(llvm::MemoryBuffer::getFile(path_), "read " + path().str())
        ->getBuffer()
        .str();
  }

private:
  llvm::SmallString<128> path_;
  llvm::FileRemover remover_;
};

} // namespace

void define_parallel_for(Module& module) {
  if (!LLVMGetNamedFunction(module.get(), kParallelForSymbol)) {
    return;
  }
  LLVMMemoryBufferRef text = LLVMCreateMemoryBufferWithMemoryRangeCopy(
      kOpenMpParallelFor.data(), kOpenMpParallelFor.size(), "parallel_for");
  LLVMModuleRef pool = nullptr;
  ir::ensure(!LLVMParseIRInContext(module.context(), text, &pool, nullptr), "codegen-pool-text");
  LLVMSetDataLayout(pool, LLVMGetDataLayoutStr(module.get()));
  ir::ensure(!LLVMLinkModules2(module.get(), pool), "codegen-pool-link");
  LLVMSetLinkage(LLVMGetNamedFunction(module.get(), kParallelForSymbol), LLVMInternalLinkage);
}

std::string link_shared_library(std::string_view object_file) {
  const std::string driver =
      or_decline(llvm::sys::findProgramByName(kLinkerDriver), std::string("find ") + kLinkerDriver);
  const TemporaryFile object("o", object_file);
  const TemporaryFile library("so");
  const TemporaryFile log("log");
  // Unloading OpenMP under its idle threads would crash the program, hence `nodelete`.
  const int status = llvm::sys::ExecuteAndWait(
      driver,
      {driver, "-shared", "-fuse-ld=lld", "-Wl,--as-needed,-z,defs,-z,nodelete", "-o",
       library.path(), object.path(), "-lm", "-l:libgomp.so.1"},
      std::nullopt, {std::nullopt, log.path(), log.path()});
  if (status != 0) {
    throw ir::Unsupported("a shared library: the linker failed: " + log.read());
  }
  return library.read();
}

} // namespace tirade::codegen
