#include "compiler/compiler_stack.hpp"

#include "support/error.hpp"
#include "support/fork.hpp"

#include <clang/Basic/Stack.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/ErrorHandling.h>

#include <cfenv>
#include <exception>
#include <sys/mman.h>
#include <ucontext.h>

namespace weft::compiler {
namespace {

constexpr std::size_t stackBytes = std::size_t{512} << 20;
constexpr std::size_t guardBytes = std::size_t{1} << 20;

/// Address space only: a build pays for the pages that it touches, and gives them back.
class Stack {
public:
    Stack()
        : base_(mmap(nullptr, stackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
        require(base_ != MAP_FAILED, CL_OUT_OF_HOST_MEMORY, "no address space for the compiler's stack");
        mprotect(base_, guardBytes, PROT_NONE);
        madvise(base_, stackBytes, MADV_NOHUGEPAGE);
    }
    ~Stack() { munmap(base_, stackBytes); }
    Stack(const Stack&) = delete;
    Stack& operator=(const Stack&) = delete;

    [[nodiscard]] void* base() const { return base_; }

private:
    void* base_;
};

struct Job {
    const std::function<void()>& work;
    Stack stack;
    std::exception_ptr failure;
};

thread_local Job* currentJob = nullptr;

void runCurrentJob() {
    try {
        currentJob->work();
    } catch (...) {
        currentJob->failure = std::current_exception();
    }
}

bool installErrorHandlers() {
    llvm::install_fatal_error_handler(
        [](void*, const char* reason, bool) { fail(CL_BUILD_PROGRAM_FAILURE, "error: {}", reason); });
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
    return true;
}

} // namespace

void withCompilerStack(const std::function<void()>& work) {
    if (currentJob != nullptr) {
        work();
        return;
    }
    [[maybe_unused]] static const bool installed = installErrorHandlers();

    // LLVM has global locks, which a child must not inherit locked.
    const ForkGuard guard;
    Job job{work, {}, {}};
    std::fenv_t callerMode;
    std::fegetenv(&callerMode);
    std::fesetenv(FE_DFL_ENV);

    // Clang moves to a small stack of its own near DesiredStackSize from this point, and never once it is farther
    // away. The unused top of our stack keeps it farther.
    clang::noteBottomOfStack(true);
    ucontext_t caller;
    ucontext_t callee;
    getcontext(&callee);
    callee.uc_stack.ss_sp = job.stack.base();
    callee.uc_stack.ss_size = stackBytes - clang::DesiredStackSize;
    callee.uc_link = &caller;
    makecontext(&callee, runCurrentJob, 0);
    currentJob = &job;
    swapcontext(&caller, &callee);
    currentJob = nullptr;

    std::fesetenv(&callerMode);
    if (job.failure)
        std::rethrow_exception(job.failure);
}

bool compilerStackIsLow() {
    // Later walks over what the parser built need several times the parser's own depth.
    const auto* top = static_cast<const char*>(currentJob->stack.base()) + stackBytes;
    return static_cast<std::size_t>(top - static_cast<const char*>(__builtin_frame_address(0))) > stackBytes / 4;
}

void throwDiagnostics(llvm::LLVMContext& context) {
    context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo* info, void*) {
        if (info->getSeverity() != llvm::DS_Error)
            return;
        std::string text;
        llvm::raw_string_ostream stream(text);
        llvm::DiagnosticPrinterRawOStream printer(stream);
        info->print(printer);
        fail(CL_BUILD_PROGRAM_FAILURE, "error: {}", text);
    });
}

} // namespace weft::compiler
