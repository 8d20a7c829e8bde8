#include "tool/run.hpp"

#include "support/log.hpp"
#include "support/temporary_folder.hpp"
#include "support/trace_file.hpp"
#include "support/whole_files.hpp"
#include "tool/exit_status.hpp"
#include "tool/installation.hpp"
#include "tool/profile.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <optional>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace weft::tool {
namespace {

namespace fs = std::filesystem;

/// A folder of .icd files is the one choice that every ICD loader understands.
void selectWeft(const fs::path& vendors) {
    writeFile(vendors / "weft.icd", libraryPath().native() + '\n');
    setenv("OCL_ICD_VENDORS", (vendors / "").c_str(), 1);
    unsetenv("OCL_ICD_FILENAMES");
    if (const fs::path loader = spareLoaderFolder(); !loader.empty()) {
        const char* others = std::getenv("LD_LIBRARY_PATH");
        setenv("LD_LIBRARY_PATH", ((others && *others != 0 ? others + std::string(":") : "") + loader.native()).c_str(),
               1);
    }
}

/// Passes on the signals that another process sends. Those from the terminal reach the child by themselves.
int awaitChild(pid_t child, const sigset_t& signals) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t signal{};
        if (sigwaitinfo(&signals, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code != SI_KERNEL)
            kill(child, signal.si_signo);
    }
    return status;
}

int execute(std::vector<std::string> command) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command)
        words.push_back(word.data());
    words.push_back(nullptr);

    sigset_t signals;
    sigset_t original;
    sigemptyset(&signals);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
        sigaddset(&signals, signal);
    // If it came ignored, the child's status would be discarded.
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    sigprocmask(SIG_BLOCK, &signals, &original);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &original);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int error = posix_spawnp(&child, words.front(), nullptr, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        warn("cannot run {}: {}", command.front(), std::strerror(error));
        return error == ENOENT ? NotFound : CannotExecute;
    }

    const int status = awaitChild(child, signals);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE)
        warn("{} ended with a signal: {}", command.front(), strsignal(WTERMSIG(status)));
    return Signalled + WTERMSIG(status);
}

} // namespace

int run(const RunRequest& request) {
    const TemporaryFolder folder;
    selectWeft(folder.path());

    const fs::path findings = folder.path() / "findings";
    if (request.check) {
        setenv("WEFT_CHECK", "1", 1);
        setenv("WEFT_CHECK_LOG", findings.c_str(), 1);
    }

    // While this process has the trace open, each of the program's processes adds to it.
    const fs::path tracePath = request.trace.empty() ? folder.path() / "trace.json" : fs::absolute(request.trace);
    std::optional<TraceFile> trace;
    if (request.profile || !request.trace.empty()) {
        try {
            trace.emplace(tracePath);
        } catch (const std::runtime_error& error) {
            throw std::runtime_error(fmt::format("cannot write {}: {}", tracePath.native(), error.what()));
        }
        setenv("WEFT_TRACE", tracePath.c_str(), 1);
    }

    const int status = execute(request.command);
    if (request.profile && status != NotFound && status != CannotExecute)
        fmt::print(stderr, "\n{}", profileOf(tracePath));
    if (fs::exists(findings) && !fs::is_empty(findings)) {
        warn("the check found faults in the kernels of {}", request.command.front());
        return Findings;
    }
    return status;
}

} // namespace weft::tool
