// The library's static objects, LLVM's among them, are never destroyed. A kernel or a background build may still be
// running when the process exits, and the host's own exit handlers may still call OpenCL.
//
// The linker sends the library's registrations of destructors here. The host's are not affected.

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) {
    return 0;
}
