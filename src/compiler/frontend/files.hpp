// The files that a build sees.
#pragma once

#include "compiler/build.hpp"

#include <llvm/Support/VirtualFileSystem.h>

namespace weft::compiler {

/// Imaginary places for Clang's own OpenCL header, and for the headers given to clCompileProgram.
inline constexpr const char* baseHeaderPath = "/<builtin>/opencl-c-base.h";
inline constexpr const char* headerFolder = "/<headers>";

/// Those places over the real file system. Each real path that is asked about is added to `dependencies`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeFileSystem(std::string_view baseHeader, std::span<const Header> headers, std::vector<Dependency>& dependencies);

/// Source text without what editors and hosts leave in it: the byte-order marks of files that were joined, and
/// terminators counted in the length.
std::unique_ptr<llvm::MemoryBuffer> sourceBuffer(std::string_view text, llvm::StringRef name);

} // namespace weft::compiler
