// Pipes, under the names that Clang and the SPIR-V translator call. Each call also passes its packet's size and
// alignment.
//
// No work-item ever waits for another's commit, which under a mask or across a barrier might never come. The usual path
// has only atomic sums and maxima, which the tiler combines into one for all its lanes.
#include "group/lanes.h"
#include "pipe/abi.h"

typedef global struct WeftPipe* Pipe;
typedef global struct WeftPipeEnd* End;
/// A reserve_id_t: the number of packets, then 32 bits of the first one's position.
typedef private void* Reservation;

#define NO_RESERVATION ((Reservation)ULONG_MAX)

INLINE uint packetsIn(Reservation reservation) {
    return reservation == NO_RESERVATION ? 0 : (ulong)reservation >> 32;
}

INLINE ulong add(global ulong* counter, ulong amount) {
    return __atomic_fetch_add(counter, amount, __ATOMIC_SEQ_CST);
}

INLINE long availableAt(End end) {
    return __atomic_load_n(&end->available, __ATOMIC_RELAXED);
}

/// Another's failure must not make this one fail. It is undone at once, so it can be waited out.
static __attribute__((noinline, cold)) bool claimExactly(End end, uint packets) {
    for (;;) {
        ulong seen = availableAt(end);
        if (seen < packets)
            return false;
        if ((long)seen > 0 && __atomic_compare_exchange_n(&end->available, &seen, seen - packets, true,
                                                          __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
            return true;
    }
}

INLINE bool claim(End end, uint packets) {
    if (availableAt(end) >= packets) {
        if ((long)add(&end->available, -(ulong)packets) >= packets)
            return true;
        add(&end->available, packets);
    }
    return claimExactly(end, packets);
}

INLINE Reservation reserve(Pipe ring, End end, uint packets, uint bytes) {
    if (packets == 0 || bytes > ring->packet_bytes || !claim(end, packets))
        return NO_RESERVATION;
    return (Reservation)((ulong)packets << 32 | (uint)add(&end->reserved, packets));
}

/// The commit that leaves no reservation open hands over all that has been committed.
INLINE void commit(End end, End other, uint packets) {
    const ulong committed = add(&end->committed, packets) + packets;
    if (committed != __atomic_load_n(&end->reserved, __ATOMIC_SEQ_CST))
        return;
    const ulong before = __atomic_fetch_max(&end->handed_over, committed, __ATOMIC_SEQ_CST);
    if (before < committed)
        add(&other->available, committed - before);
}

INLINE global uchar* slotOf(Pipe ring, Reservation reservation, uint index) {
    const uint slot = ((uint)(ulong)reservation + index) & ring->slot_mask;
    return (global uchar*)(ring + 1) + (ulong)slot * ring->packet_bytes;
}

#define COPY_read(slot) __builtin_memcpy(packet, slot, bytes)
#define COPY_write(slot) __builtin_memcpy(slot, packet, bytes)

/// One work-item acts for its whole work-group or sub-group.
#define COLLECTIVE(group, leads, verb)                                                                                 \
    Reservation __##group##_reserve_##verb##_pipe(Pipe ring, uint packets, uint bytes, uint alignment) {               \
        const Reservation own = leads ? __reserve_##verb##_pipe(ring, packets, bytes, alignment) : NO_RESERVATION;     \
        return (Reservation)group##_broadcast((ulong)own, 0);                                                          \
    }                                                                                                                  \
    void __##group##_commit_##verb##_pipe(Pipe ring, Reservation reservation, uint bytes, uint alignment) {            \
        group##_barrier(CLK_GLOBAL_MEM_FENCE);                                                                         \
        if (leads)                                                                                                     \
            __commit_##verb##_pipe(ring, reservation, bytes, alignment);                                               \
    }

#define END(verb, own, other)                                                                                          \
    Reservation __reserve_##verb##_pipe(Pipe ring, uint packets, uint bytes, uint) {                                   \
        return reserve(ring, &ring->own, packets, bytes);                                                              \
    }                                                                                                                  \
    void __commit_##verb##_pipe(Pipe ring, Reservation reservation, uint, uint) {                                      \
        commit(&ring->own, &ring->other, packetsIn(reservation));                                                      \
    }                                                                                                                  \
    int __##verb##_pipe_4(Pipe ring, Reservation reservation, uint index, void* packet, uint bytes, uint) {            \
        if (index >= packetsIn(reservation))                                                                           \
            return -1;                                                                                                 \
        COPY_##verb(slotOf(ring, reservation, index));                                                                 \
        return 0;                                                                                                      \
    }                                                                                                                  \
    int __##verb##_pipe_2(Pipe ring, void* packet, uint bytes, uint) {                                                 \
        const Reservation reservation = reserve(ring, &ring->own, 1, bytes);                                           \
        if (reservation == NO_RESERVATION)                                                                             \
            return -1;                                                                                                 \
        COPY_##verb(slotOf(ring, reservation, 0));                                                                     \
        commit(&ring->own, &ring->other, 1);                                                                           \
        return 0;                                                                                                      \
    }                                                                                                                  \
    COLLECTIVE(work_group, get_local_linear_id() == 0, verb) COLLECTIVE(sub_group, ownLane() == 0, verb)

END(read, readers, writers)
END(write, writers, readers)

#define QUERIES(access)                                                                                                \
    uint __get_pipe_num_packets_##access(Pipe ring, uint, uint) {                                                      \
        return max(availableAt(&ring->readers), 0L);                                                                   \
    }                                                                                                                  \
    uint __get_pipe_max_packets_##access(Pipe ring, uint, uint) {                                                      \
        return ring->max_packets;                                                                                      \
    }

QUERIES(ro)
QUERIES(wo)

BUILTIN bool is_valid_reserve_id(reserve_id_t reservation) {
    return *(private Reservation*)&reservation != NO_RESERVATION;
}
