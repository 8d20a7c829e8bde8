#include "cuda/exit_gate.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <thread>
#include <unistd.h>

namespace weft::cuda {
namespace {

using namespace std::chrono_literals;

constexpr auto longestWait = 2s;

std::atomic<int> holders;
std::atomic<bool> closed;
/// The application's own exit handlers may still call OpenCL.
thread_local bool exiting;
/// A forked child inherits the count, but not the threads.
std::atomic<pid_t> owner;

void closeGate(int /*status*/, void* /*unused*/) {
    exiting = true;
    if (closed.exchange(true) || getpid() != owner)
        return;
    const auto deadline = std::chrono::steady_clock::now() + longestWait;
    while (holders > 0 && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(1ms);
}

} // namespace

ExitPass::ExitPass() noexcept : granted_((++holders, !closed || exiting)) {}

ExitPass::~ExitPass() {
    --holders;
}

void ExitPass::outrankDriver() {
    // Handlers are never removed, and the driver has loaded all its parts after the first few builds.
    static std::atomic<std::uint64_t> registered;
    owner = getpid();
    // The library's own atexit() registrations are dropped when it is linked.
    if (registered.fetch_add(1) < 16)
        on_exit(closeGate, nullptr);
}

} // namespace weft::cuda
