// From IR to an object file, and from an object file to code that runs in this process.
#pragma once

#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace weft::cpu {

/// A code generator for the host, on loan: making one takes a millisecond or two, and only one thread may use it.
class Generator {
public:
    explicit Generator(bool tuned);
    Generator(const Generator&) = delete;
    Generator& operator=(const Generator&) = delete;
    ~Generator();

    [[nodiscard]] llvm::TargetMachine* machine() const { return machine_.get(); }
    /// Turns a spir64 module into one for the host. All its address spaces are the host's memory.
    void adopt(llvm::Module& module) const;
    static void tuneForHost(llvm::Module& module);
    /// Leaves out the scheduling of instructions.
    void keepOrder() { keepsOrder_ = true; }
    [[nodiscard]] std::string emitObject(llvm::Module& module, llvm::StringRef kernel) const;

private:
    [[nodiscard]] std::string emit(llvm::Module& module, llvm::CodeGenFileType type) const;

    std::unique_ptr<llvm::TargetMachine> machine_;
    bool keepsOrder_ = false;
};

/// An object file, linked into executable memory for as long as this lives.
class LoadedObject {
public:
    LoadedObject(llvm::StringRef object, llvm::StringRef entry);

    [[nodiscard]] void* entry() const { return entry_; }

private:
    llvm::SectionMemoryManager memory_{nullptr, /*ReserveAlloc=*/true};
    void* entry_ = nullptr;
    std::shared_ptr<void> announcement_;
};

} // namespace weft::cpu
