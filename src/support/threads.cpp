#include "support/threads.hpp"

#include "support/machine.hpp"

#include <csignal>
#include <linux/futex.h>
#include <memory>
#include <pthread.h>
#include <sys/syscall.h>
#include <system_error>
#include <unistd.h>

namespace weft {
namespace {

/// Native kernels and callbacks run on these threads, so their stacks must not follow a small RLIMIT_STACK.
constexpr std::size_t stackBytes = std::size_t{8} << 20;

struct Start {
    const char* name;
    std::function<void()> body;
};

void* threadMain(void* argument) {
    const std::unique_ptr<Start> start(static_cast<Start*>(argument));
    pthread_setname_np(pthread_self(), start->name);
    sched_setaffinity(0, sizeof(cpu_set_t), &usableCpus());
    start->body();
    return nullptr;
}

sigset_t asynchronousSignals() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int synchronous : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGPROF})
        sigdelset(&signals, synchronous);
    return signals;
}

} // namespace

void startThread(const char* name, std::function<void()> body) {
    auto start = std::make_unique<Start>(Start{name, std::move(body)});
    const sigset_t blocked = asynchronousSignals();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, stackBytes);
    pthread_attr_setsigmask_np(&attributes, &blocked);
    pthread_t thread{};
    const int error = pthread_create(&thread, &attributes, threadMain, start.get());
    pthread_attr_destroy(&attributes);
    if (error != 0)
        throw std::system_error(error, std::generic_category(), "cannot start a thread");
    [[maybe_unused]] const Start* ownedByThread = start.release();
}

void sleepOn(const std::atomic<std::int32_t>& word, std::int32_t expected) {
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, nullptr, nullptr, 0);
}

void wakeOn(const std::atomic<std::int32_t>& word, int threads) {
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, threads, nullptr, nullptr, 0);
}

} // namespace weft
