// For tests that measure or restrict their own process.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace conformance {

/// Runs `body` in a forked child, which exits in the usual way. Returns its wait status.
template <typename Body>
int inChild(Body body) {
    static_cast<void>(std::fflush(nullptr));
    const pid_t child = fork();
    if (child == 0) {
        alarm(100);
        std::exit(body() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

struct MemoryUse {
    MemoryUse() {
        std::ifstream("/proc/self/statm") >> mapped >> resident;
        mapped *= getpagesize();
        resident *= getpagesize();
    }

    size_t mapped = 0;
    size_t resident = 0;
};

/// Lets the process map only so many more bytes.
inline void capMemory(size_t moreBytes) {
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = MemoryUse().mapped + moreBytes;
    setrlimit(RLIMIT_AS, &limit);
}

} // namespace conformance
