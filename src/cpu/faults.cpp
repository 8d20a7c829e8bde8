#include "cpu/faults.hpp"

#include "support/error.hpp"

#include <array>
#include <csetjmp>
#include <csignal>
#include <pthread.h>

namespace weft::cpu {
namespace {

constexpr std::array faultSignals = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP};

struct Catcher {
    sigjmp_buf landing;
    volatile int signal = 0;
    void* volatile address = nullptr;
};

std::array<struct sigaction, NSIG> hostActions;
/// Leads to the Catcher of a thread that is in a kernel. A thread_local might be allocated inside the handler.
pthread_key_t catcherKey;

void passToHost(int signal, siginfo_t* info, void* context) {
    const struct sigaction& host = hostActions[signal];
    // Unlike a fault, a breakpoint does not happen again.
    const bool isFault = info->si_code > 0 && signal != SIGTRAP;
    if (host.sa_handler == SIG_IGN && !isFault)
        return;
    if (host.sa_handler == SIG_DFL || host.sa_handler == SIG_IGN || (host.sa_flags & SA_RESETHAND) != 0) {
        // A fault happens again when this returns, and the system then does just what it would have done.
        sigaction(signal, &host, nullptr);
        if (!isFault)
            static_cast<void>(raise(signal));
        return;
    }
    sigset_t blocked = host.sa_mask;
    if ((host.sa_flags & SA_NODEFER) == 0)
        sigaddset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    if ((host.sa_flags & SA_SIGINFO) != 0)
        host.sa_sigaction(signal, info, context);
    else
        host.sa_handler(signal);
}

/// Does what returning from the handler would have. A handler of the host's that passed the signal on may have
/// blocked it, and every handler starts in the default floating-point mode.
void restoreThread(const ucontext_t& interrupted) {
    pthread_sigmask(SIG_SETMASK, &interrupted.uc_sigmask, nullptr);
#ifdef __x86_64__
    // Workspace::run() sees to the mode that kernels use. This is the x87's, which fegetround() reads.
    asm volatile("fldcw %0" : : "m"(interrupted.uc_mcontext.fpregs->cwd));
#endif
}

void onSignal(int signal, siginfo_t* info, void* context) {
    auto* catcher = static_cast<Catcher*>(pthread_getspecific(catcherKey));
    if (!catcher || info->si_code <= 0) {
        passToHost(signal, info, context);
        return;
    }
    catcher->signal = signal;
    catcher->address = info->si_addr;
    restoreThread(*static_cast<const ucontext_t*>(context));
    siglongjmp(catcher->landing, 1);
}

bool installHandlers() {
    require(pthread_key_create(&catcherKey, nullptr) == 0, CL_OUT_OF_RESOURCES, "the process has no thread keys left");
    struct sigaction action{};
    action.sa_sigaction = onSignal;
    // Nothing is blocked, so that passToHost() can block just what the host's handler asked for.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : faultSignals)
        sigaction(signal, &action, &hostActions[signal]);
    return true;
}

} // namespace

std::optional<Fault> catchFaults(FunctionRef<void()> kernel) {
    [[maybe_unused]] static const bool installed = installHandlers();
    Catcher catcher;
    if (sigsetjmp(catcher.landing, 0) == 0) {
        pthread_setspecific(catcherKey, &catcher);
        kernel();
    }
    pthread_setspecific(catcherKey, nullptr);
    return catcher.signal != 0 ? std::optional(Fault{.signal = catcher.signal, .address = catcher.address})
                               : std::nullopt;
}

void abandonKernel() {
    auto* catcher = static_cast<Catcher*>(pthread_getspecific(catcherKey));
    catcher->signal = SIGILL;
    siglongjmp(catcher->landing, 1);
}

SignalStack::SignalStack(std::span<std::byte> memory) : memory_(memory.data()) {
    stack_t present{};
    const stack_t own{.ss_sp = memory_, .ss_flags = 0, .ss_size = memory.size()};
    if (sigaltstack(nullptr, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0)
        sigaltstack(&own, nullptr);
    // Servers block all signals in their workers, and a fault whose signal is blocked kills the process.
    sigset_t faults;
    sigemptyset(&faults);
    for (const int signal : faultSignals)
        sigaddset(&faults, signal);
    pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

SignalStack::~SignalStack() {
    stack_t present{};
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (sigaltstack(nullptr, &present) == 0 && present.ss_sp == memory_)
        sigaltstack(&none, nullptr);
}

} // namespace weft::cpu
