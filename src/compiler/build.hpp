// Building programs: OpenCL C to target-neutral bitcode, and linking. Nothing here exposes LLVM.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::compiler {

/// The language that a device accepts.
struct Dialect {
    /// Extensions and optional features, such as cl_khr_fp64 and __opencl_c_images.
    std::vector<std::string> features;
    /// Inline PTX and the -cl-nv-* options.
    bool nvidia = false;
    /// The device's version of OpenCL, as __OPENCL_VERSION__ gives it.
    unsigned version = 300;
};

/// A header given to clCompileProgram.
struct Header {
    std::string name;
    std::string text;
};

/// A path that a build read or only looked for, and what it found there.
struct Dependency {
    std::string path;
    /// Opaque text; empty if nothing was there.
    std::string fingerprint;
};

/// The outcome of compiling or linking. A clean build has an empty log.
struct Built {
    /// Neutral bitcode, before built-ins are linked; empty if the build failed.
    std::string bitcode;
    std::string log;
    std::vector<Dependency> dependencies;
};

/// Whether a build would find the same at every one of these paths today.
bool unchanged(std::span<const Dependency> dependencies);

/// Compiles one translation unit. Bad options throw CL_INVALID_COMPILER_OPTIONS.
Built compile(std::string_view source, std::string_view options, std::span<const Header> headers,
              const Dialect& dialect);

/// Whether link options ask for a library. Bad options throw CL_INVALID_LINKER_OPTIONS.
bool createsLibrary(std::string_view linkOptions);

/// Links compiled objects and libraries into one module.
Built link(std::span<const std::string_view> bitcodes, std::string_view linkOptions);

} // namespace weft::compiler
