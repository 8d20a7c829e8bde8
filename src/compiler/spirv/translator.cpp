// Finds and runs llvm-spirv. It aborts on input that it dislikes, so it never runs inside the host.
#include "compiler/spirv/translator.hpp"

#include "compiler/spirv.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <array>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace weft::compiler {
namespace {

constexpr unsigned oldestRelease = 15;

/// Releases are named after the LLVM that they write for, which ends the file's name.
SpirvTranslator describe(const std::string& path) {
    llvm::SmallString<128> file;
    if (llvm::sys::fs::real_path(path, file) || !llvm::sys::fs::can_execute(file))
        return {};
    unsigned release = oldestRelease;
    for (const llvm::StringRef name : {llvm::StringRef(path), file.str()})
        if (!name.rsplit('-').second.getAsInteger(10, release))
            break;
    return {std::string(file), release >= 19 ? 7U : 4U};
}

/// Where one may be installed for Weft alone: beside the library.
std::string ownFolder() {
    Dl_info library{};
    dladdr(&oldestRelease, &library);
    return (llvm::sys::path::parent_path(library.dli_fname ? library.dli_fname : "/") + "/weft-translator/bin").str();
}

SpirvTranslator findTranslator() {
    if (const std::string& chosen = settings().spirvTranslator; !chosen.empty())
        return chosen == "off" ? SpirvTranslator() : describe(chosen);
    // A newer release would write bitcode that this LLVM cannot read.
    const std::string own = ownFolder();
    for (unsigned release = LLVM_VERSION_MAJOR; release >= oldestRelease; --release) {
        const std::string name = "llvm-spirv-" + std::to_string(release);
        if (const auto path = llvm::sys::findProgramByName(name, {own}))
            return describe(*path);
        if (const auto path = llvm::sys::findProgramByName(name))
            return describe(*path);
    }
    return {};
}

/// A file with no name, so that no temporary folder is needed. It is never one of the three standard descriptors,
/// even in a host that has closed those.
class MemoryFile {
public:
    explicit MemoryFile(std::string_view contents = {}) {
        const int first = memfd_create("weft", MFD_CLOEXEC);
        descriptor_ = fcntl(first, F_DUPFD_CLOEXEC, 3); // NOLINT(*-prefer-member-initializer)
        close(first);
        require(descriptor_ >= 0, CL_OUT_OF_RESOURCES, "no file descriptor is free for the SPIR-V translator");
        // A short write leaves a damaged module, which the translator reports.
        llvm::sys::RetryAfterSignal(-1, ::write, descriptor_, contents.data(), contents.size());
    }
    ~MemoryFile() { close(descriptor_); }
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;

    [[nodiscard]] int descriptor() const { return descriptor_; }

    [[nodiscard]] std::string contents() const {
        const auto buffer = llvm::MemoryBuffer::getOpenFile(descriptor_, "", -1, false);
        return buffer ? (*buffer)->getBuffer().str() : "";
    }

private:
    int descriptor_ = -1;
};

} // namespace

const SpirvTranslator& spirvTranslator() {
    static const auto* const translator = new SpirvTranslator(findTranslator());
    return *translator;
}

std::string runTranslator(std::string_view spirv) {
    const std::array<MemoryFile, 3> streams{MemoryFile(spirv), MemoryFile(), MemoryFile()};
    const std::string& path = spirvTranslator().path;
    const std::array<const char*, 9> arguments{path.c_str(),
                                               "-r",
                                               "--spirv-target-env=CL2.0",
                                               "--spirv-ext=+all",
                                               "--spirv-gen-kernel-arg-name-md",
                                               "-o",
                                               "-",
                                               "/proc/self/fd/0",
                                               nullptr};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < 3; ++stream)
        posix_spawn_file_actions_adddup2(&actions, streams.at(stream).descriptor(), stream);
    pid_t child = 0;
    const int error =
        posix_spawn(&child, path.c_str(), &actions, nullptr, const_cast<char**>(arguments.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    require(error == 0, CL_BUILD_PROGRAM_FAILURE, "error: cannot run {}: {}", path, llvm::sys::StrError(error));

    // A host that reaps all its children takes the status first; then the output alone tells.
    int status = 0;
    llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
    std::string bitcode = streams[1].contents();
    require(status == 0 && !bitcode.empty(), CL_BUILD_PROGRAM_FAILURE, "error: {} cannot translate the module\n{}",
            path, streams[2].contents());
    return bitcode;
}

} // namespace weft::compiler
