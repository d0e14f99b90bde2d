#include "compiler/codegen/loader.h"

#include "compiler/ir/error.h"
#include "compiler/runtime/parallel.h"

#include <dlfcn.h>
#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <sys/mman.h>

// LLVM's linker without a JIT session around it: one object needs no symbol tables, and nothing
// outlives its one mapping.
namespace tirade::codegen {
namespace {

/// Generated code calls the C library and the thread pool.
class ProcessSymbols : public llvm::LegacyJITSymbolResolver {
public:
  llvm::JITSymbol findSymbolInLogicalDylib(const std::string&) override { return nullptr; }

  llvm::JITSymbol findSymbol(const std::string& name) override {
    void* address = name == kParallelForSymbol ? reinterpret_cast<void*>(&runtime::parallel_for)
                                               : dlsym(RTLD_DEFAULT, name.c_str());
    return {reinterpret_cast<uintptr_t>(address), llvm::JITSymbolFlags::Exported};
  }
};

} // namespace

/// Generated code has no writable globals, so all sections share one mapping.
class LoadedObject::Memory : public llvm::RuntimeDyld::MemoryManager {
public:
  ~Memory() override {
    if (start_) {
      munmap(start_, size_);
    }
  }

  bool needsToReserveAllocationSpace() override { return true; }

  void reserveAllocationSpace(uintptr_t code, llvm::Align code_alignment, uintptr_t constants,
                              llvm::Align constant_alignment, uintptr_t data,
                              llvm::Align data_alignment) override {
    size_ = code + code_alignment.value() + constants + constant_alignment.value() + data +
            data_alignment.value();
    void* mapping = mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    start_ = next_ = mapping == MAP_FAILED ? nullptr : static_cast<uint8_t*>(mapping);
  }

  uint8_t* allocateCodeSection(uintptr_t size, unsigned alignment, unsigned,
                               llvm::StringRef) override {
    return take(size, alignment);
  }

  uint8_t* allocateDataSection(uintptr_t size, unsigned alignment, unsigned, llvm::StringRef,
                               bool) override {
    return take(size, alignment);
  }

  void registerEHFrames(uint8_t*, uint64_t, size_t) override {}
  void deregisterEHFrames() override {}

  /// Returns true on failure.
  bool finalizeMemory(std::string*) override {
    __builtin___clear_cache(reinterpret_cast<char*>(start_), reinterpret_cast<char*>(next_));
    return mprotect(start_, size_, PROT_READ | PROT_EXEC) != 0;
  }

private:
  uint8_t* take(size_t size, size_t alignment) {
    void* section = next_;
    size_t left = start_ + size_ - next_;
    if (!start_ || !std::align(std::max<size_t>(alignment, 1), size, section, left)) {
      return nullptr;
    }
    next_ = static_cast<uint8_t*>(section) + size;
    return static_cast<uint8_t*>(section);
  }

  uint8_t* start_ = nullptr;
  uint8_t* next_ = nullptr;
  size_t size_ = 0;
};

LoadedObject::LoadedObject(std::string_view object_file, std::string_view entry_symbol)
    : memory_(std::make_unique<Memory>()) {
  auto object = llvm::object::ObjectFile::createObjectFile({object_file, "kernel"});
  if (!object) {
    throw ir::InternalError("codegen-object-file", llvm::toString(object.takeError()));
  }
  ProcessSymbols symbols;
  llvm::RuntimeDyld linker(*memory_, symbols);
  linker.loadObject(**object);
  if (!linker.hasError()) {
    linker.resolveRelocations();
  }
  if (linker.hasError()) {
    throw ir::InternalError("codegen-link", linker.getErrorString().str());
  }
  entry_ = linker.getSymbolLocalAddress(entry_symbol);
  ir::ensure(entry_ != nullptr && !memory_->finalizeMemory(nullptr), "codegen-load");
}

LoadedObject::~LoadedObject() = default;

} // namespace tirade::codegen
