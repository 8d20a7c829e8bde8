#include "support/machine.hpp"

#include "support/control_group.hpp"
#include "support/settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <unistd.h>

namespace weft {
namespace {

namespace fs = std::filesystem;

/// How many processes an MPI launcher has started on this machine: Open MPI's, or that of MPICH and Intel MPI.
std::int64_t ranksOnMachine() {
    for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"})
        if (const char* value = secure_getenv(variable))
            return std::max(std::strtol(value, nullptr, 10), 1L);
    return 1;
}

/// Ranks often have one mask between them, so each takes at most its share of the machine.
std::int64_t fairThreads() {
    const std::int64_t ranks = ranksOnMachine();
    const std::int64_t machine = ranks > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : control_group::unlimited;
    return std::clamp<std::int64_t>(std::min(machine, control_group::cores()) / ranks, 1, CPU_COUNT(&usableCpus()));
}

} // namespace

const cpu_set_t& usableCpus() {
    static const cpu_set_t cpus = [] {
        cpu_set_t mask{};
        // The main thread's mask, as the calling one may be pinned.
        if (sched_getaffinity(getpid(), sizeof mask, &mask) != 0)
            for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
                CPU_SET(cpu, &mask);
        return mask;
    }();
    return cpus;
}

unsigned usableThreads() {
    static const auto threads =
        static_cast<unsigned>(numberSetting(&Settings::threads, 1, CPU_SETSIZE).value_or(fairThreads()));
    return threads;
}

std::uint64_t usableMemoryBytes() {
    static const std::uint64_t bytes =
        std::min(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), control_group::memoryBytes());
    return bytes;
}

std::uint64_t lastCacheBytes() {
    static const std::uint64_t bytes = [] {
        for (const char* index : {"index3", "index2"})
            if (const auto kibibytes = numberIn(fs::path("/sys/devices/system/cpu/cpu0/cache") / index / "size"))
                return kibibytes << 10;
        return std::int64_t{8} << 20;
    }();
    return bytes;
}

} // namespace weft
