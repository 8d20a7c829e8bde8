#include "support/sleeper.hpp"

#include "support/threads.hpp"

#include <unistd.h>

namespace weft {

Sleeper::Sleeper() : thread_(gettid()), cpu_(sched_getcpu()) {}

void Sleeper::sleep() {
    while (woken_.load() == 0)
        sleepOn(woken_, 0);
    if (allowed_)
        sched_setaffinity(0, sizeof *allowed_, &*allowed_);
}

void Sleeper::wake() {
    if (cpu_set_t allowed; cpu_ == sched_getcpu() && sched_getaffinity(thread_, sizeof allowed, &allowed) == 0) {
        cpu_set_t others = allowed;
        CPU_CLR(cpu_, &others);
        if (CPU_COUNT(&others) > 0 && sched_setaffinity(thread_, sizeof others, &others) == 0)
            allowed_ = allowed;
    }
    std::atomic<std::int32_t>& word = woken_;
    word.store(1);
    wakeOn(word);
}

} // namespace weft
