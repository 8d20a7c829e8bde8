// The sanitizers call these functions for their settings.

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

/// The compiler's libraries are not instrumented, so they do not annotate containers.
const char* __asan_default_options() {
    return "detect_container_overflow=0:allocator_may_return_null=1";
}

const char* __ubsan_default_options() {
    return "print_stacktrace=1";
}

const char* __tsan_default_options() {
    return "allocator_may_return_null=1";
}

/// Nor do they show their atomics or the guards of their statics, so what they share would seem to be raced for.
const char* __tsan_default_suppressions() {
    return "race:^weft::compiler::\n";
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
