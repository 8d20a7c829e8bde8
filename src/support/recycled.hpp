#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace weft {

/// Gives the final class T a free list on each thread. malloc is slow for bursts of large objects: it hands their
/// pages back to the system after each burst, and faults them in again for the next.
template <typename T>
class Recycled {
public:
    static void* operator new(std::size_t bytes) {
        Spares& own = spares;
        if (own.first) {
            ++own.room;
            return std::exchange(own.first, own.first->next);
        }
        // A thread keeps no more than it has had in use itself, so workers keep none.
        if (own.earned < limit) {
            [[maybe_unused]] thread_local const Closer closer;
            ++own.earned;
            ++own.room;
        }
        return ::operator new(bytes);
    }

    static void operator delete(void* block) {
        Spares& own = spares;
        if (own.room == 0)
            return ::operator delete(block);
        --own.room;
        own.first = new (block) Link{own.first};
    }

private:
    friend T;
    Recycled() = default;

    static constexpr unsigned limit = 2048;

    struct Link {
        Link* next;
    };

    /// It has no destructor, so that it stays valid for the host's exit handlers.
    struct Spares {
        Link* first;
        unsigned room;
        unsigned earned;
    };

    /// Empties the thread's list when the thread ends, and leaves no room in it.
    struct Closer {
        ~Closer() {
            while (spares.first)
                ::operator delete(std::exchange(spares.first, spares.first->next));
            spares = {.first = nullptr, .room = 0, .earned = limit};
        }
    };

    static constinit inline thread_local Spares spares{};
};

} // namespace weft
