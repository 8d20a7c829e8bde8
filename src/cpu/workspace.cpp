#include "cpu/workspace.hpp"

#include "cpu/codegen/backend.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <csignal>
#include <cstdint>
#include <memory>
#include <pthread.h>
#include <sys/mman.h>
#include <utility>

/// Calls function(argument) with the stack pointer at `top`. swapcontext() would add two system calls.
extern "C" void weftCallOnStack(void* argument, void (*function)(void*), void* top);

namespace weft::cpu {
namespace {

// Each architecture supplies that call, with unwind information for debuggers, and its floating-point control register.
#ifdef __x86_64__

asm(R"(
    .pushsection .text
    .hidden weftCallOnStack
    .type weftCallOnStack, @function
weftCallOnStack:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .popsection
)");

/// Round to nearest, keep denormals, mask every exception.
constexpr std::uint64_t defaultMode = 0x1f80;
/// The exception flags, which kernels may set but never read.
constexpr std::uint64_t statusBits = 0x3f;

std::uint64_t floatingPointMode() {
    return __builtin_ia32_stmxcsr();
}

void setFloatingPointMode(std::uint64_t mode) {
    __builtin_ia32_ldmxcsr(static_cast<unsigned>(mode));
}

#else

asm(R"(
    .pushsection .text
    .hidden weftCallOnStack
    .type weftCallOnStack, %function
weftCallOnStack:
    .cfi_startproc
    stp x29, x30, [sp, -16]!
    mov x29, sp
    .cfi_def_cfa x29, 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov sp, x2
    blr x1
    mov sp, x29
    ldp x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    ret
    .cfi_endproc
    .popsection
)");

constexpr std::uint64_t defaultMode = 0;
constexpr std::uint64_t statusBits = 0;

std::uint64_t floatingPointMode() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

void setFloatingPointMode(std::uint64_t mode) {
    asm volatile("msr fpcr, %0" : : "r"(mode));
}

#endif

/// A multiple of every page size.
constexpr std::size_t guardBytes = std::size_t{64} << 10;

/// The host's own handlers run on this too.
constexpr std::size_t signalStackBytes = std::size_t{1} << 20;

thread_local Workspace* current = nullptr;

} // namespace

Workspace::Pages::Pages(std::size_t bytes) : size_(roundUp(bytes, guardBytes)) {
    void* mapping = mmap(nullptr, size_ + 2 * guardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    begin_ = static_cast<std::byte*>(mapping) + guardBytes;
    if (mapping != MAP_FAILED && mprotect(begin_, size_, PROT_READ | PROT_WRITE) == 0)
        return;
    if (mapping != MAP_FAILED)
        munmap(mapping, size_ + 2 * guardBytes);
    fail(CL_OUT_OF_RESOURCES, "there is no room for a kernel's {} bytes of working memory", bytes);
}

Workspace::Pages& Workspace::Pages::operator=(Pages&& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(size_, other.size_);
    return *this;
}

Workspace::Pages::~Pages() {
    if (begin_)
        munmap(begin_ - guardBytes, size_ + 2 * guardBytes);
}

Workspace::Workspace()
    : stack_(kernelStackBytes + guardBytes), scratch_(guardBytes), signalPages_(signalStackBytes),
      signalStack_({signalPages_.begin(), signalPages_.size()}) {}

PendingSums& Workspace::sums() {
    if (!sums_.begin())
        sums_ = Pages(sizeof(PendingSums));
    return *reinterpret_cast<PendingSums*>(sums_.begin());
}

Workspace& Workspace::ofThisThread() {
    if (current) [[likely]]
        return *current;
    // A thread_local object would be destroyed before the host's exit handlers, which may still run kernels.
    static const pthread_key_t key = [] {
        pthread_key_t created{};
        const auto destroy = [](void*) { delete std::exchange(current, nullptr); };
        require(pthread_key_create(&created, destroy) == 0, CL_OUT_OF_RESOURCES, "the process has no thread keys left");
        return created;
    }();
    current = new Workspace;
    pthread_setspecific(key, current);
    return *current;
}

void Workspace::run(FunctionRef<void()> kernel) {
    // Writing the register is slow, and rarely needed.
    const std::uint64_t callers = floatingPointMode();
    if ((callers & ~statusBits) != defaultMode)
        setFloatingPointMode(defaultMode);
    const std::optional<Fault> fault = catchFaults([&] {
        weftCallOnStack(
            &kernel, [](void* erased) { (*static_cast<FunctionRef<void()>*>(erased))(); },
            stack_.begin() + stack_.size());
    });
    if (floatingPointMode() != callers)
        setFloatingPointMode(callers);
    if (!fault) [[likely]]
        return;

    sums_ = Pages();
    const bool overflowed = fault->address < stack_.begin() && fault->address >= stack_.begin() - guardBytes;
    require(!overflowed, CL_OUT_OF_RESOURCES, "it overflowed its stack of {} bytes", kernelStackBytes);
    require(fault->signal != SIGTRAP, CL_OUT_OF_RESOURCES, "it trapped at a breakpoint");
    fail(CL_OUT_OF_RESOURCES, "it {} {}", fault->signal == SIGILL ? "trapped at" : "accessed the invalid address",
         fault->address);
}

} // namespace weft::cpu
