// Kernels with one bug each, which the checker must report once, and look-alikes that it must let pass.

#include "checker/fixture.hpp"

namespace conformance {
namespace {

struct Case {
    const char* name;
    const char* body;
    const char* fault = "";
    const char* detail = "";
};

void PrintTo(const Case& each, std::ostream* stream) { // NOLINT(readability-identifier-naming)
    *stream << each.body;
}

constexpr const char* badRead = "out-of-bounds read";
constexpr const char* badWrite = "out-of-bounds write";
constexpr const char* readOnly = "write to read-only memory";
constexpr const char* race = "data race in local memory";
constexpr const char* unwritten = "read of local memory that was never written";
constexpr const char* partial = "barrier that only part of a group reaches";

#define SYNC " barrier(CLK_LOCAL_MEM_FENCE); "
#define CLEAR " tile[l] = 0;" SYNC
#define LOCK " while (atomic_cmpxchg(tile, 0, 1) != 0) {} "
#define UNLOCK " atomic_xchg(tile, 0); "

const Case bugs[] = {
    {"PastABuffer", "out[i + 1] = 1;", badWrite, "offset 256 of the global argument 'out', which has 256 bytes"},
    {"BeforeABuffer", "out[i] = in[i - 1];", badRead, "offset -4 of the global argument 'in'"},
    {"FarAway", "out[i + (1L << 40)] = 1;", badWrite, "offset 4398046511104 of"},
    {"WrappedIndex", "out[i] = in[(uint)i - 1];", badRead, "offset 17179869180 of"},
    {"IntoAnotherBuffer", "out[i] = out[in - out + i];", badRead, "argument 'out'"},
    {"Straddling", "out[i] = vload4(0, in + i).w;", badRead, "work-item 61 (local id 29 of group 1) reads 16 bytes"},
    {"InALoop", "for (global int* p = in + i; p <= in + 64; p += 7) out[i] += *p;", badRead, "offset 256 of"},
    {"EitherBuffer", "out[i] = (i & 1 ? in : out)[i == 63 ? 64 : i];", badRead, "argument 'in'"},
    {"ThroughAnInteger", "*(global int*)((ulong)out + 4 * i + 4) = 1;", badWrite, "offset 256 of"},
    {"ThroughAPointerArray", "global int* p[2] = {out, in}; p[zero][i + 1] = 1;", badWrite, "argument 'out'"},
    {"InAHelper", "put(out, i + 1);", badWrite, "in put, called at <source>:10:"},
    {"Atomic", "atomic_inc(out + 64);", badWrite, "offset 256 of"},
    {"Swap", "while (atomic_cmpxchg(out + 64, 0, 1) != 0) {}", badWrite, "offset 256 of"},
    {"StructCopy", "if (i < 13) ((global Record*)out)[i] = given;", badWrite, "writes 20 bytes"},
    {"AsyncCopy", "event_t e = async_work_group_copy(tile, in + 33, 32, 0); wait_group_events(1, &e);", badRead,
     "'in'"},
    {"Null", "global int* p = i < 63 ? in : 0; out[i] = p[3];", badRead, "offset 12 of a null pointer"},
    {"Endless", "int n = 0; while (in[n] != 2) ++n; out[i] = n;", badRead, "cut short"},
    {"ConstantArgument", "out[i] = few[l];", badRead, "offset 16 of the constant argument 'few'"},
    {"ConstantVariable", "out[i] = table[l];", badRead, "the constant variable 'table', which has 16 bytes"},
    {"ConstantAtAFixedIndex", "out[i] = table[4];", badRead, "offset 16 of the constant variable 'table'"},
    {"ProgramVariable", "if (i < 5) counters[i] = 1;", badWrite, "the global variable 'counters'"},
    {"LocalVariable", "tile[l + 1] = 1;", badWrite, "offset 128 of the local variable 'tile'"},
    {"LocalArgument", "shared[l - 1] = 1;", badWrite, "offset -4 of the local argument 'shared'"},
    {"PrivateArray", "own[l] = 1; out[i] = own[zero];", badWrite, "offset 32 of the private variable 'own'"},
    {"PrivateAtAFixedIndex", "out[i] = own[8];", badRead, "offset 32 of the private variable 'own'"},
    {"PrivateScalar", "int x = 0; put(&x, 1); out[i] = x;", badWrite, "the private variable 'x', which has 4 bytes"},
    {"PrivateAcrossABarrier", "int* p = own + l;" SYNC "out[i] = *p;", badRead, "variable 'own'"},
    {"StructArgument", "out[i] = given.c[l];", badRead, "offset 20 of the private variable 'given'"},
    {"StructParameter", "out[i] = sum(given, l);", badRead, "offset 20 of the private variable 'r'"},
    {"MisalignedScalar", "out[i] = *(global int*)((global char*)in + 2);", "misaligned read", "aligned to 4 bytes"},
    {"MisalignedVector", "if (i == 1) *(global int4*)(out + i) = 1;", "misaligned write", "aligned to 16 bytes"},
    {"MisalignedLocal", "if (l == 1) *(local long*)(tile + l) = 1;", "misaligned write", "variable 'tile'"},
    {"MisalignedPrivate", "out[i] = *(short*)((char*)own + 1 + zero);", "misaligned read", "variable 'own'"},
    {"MisalignedConstant", "out[i] = *(constant long*)(few + 1);", "misaligned read", "argument 'few'"},
    {"ReadOnlyBuffer", "in[i] = 1;", readOnly, "offset 0 of the global argument 'in'"},
    {"ReadOnlyAtomic", "atomic_add(in, 1);", readOnly, "argument 'in'"},
    {"ConstantCastAway", "*(global int*)(ulong)few = 1;", readOnly, "argument 'few'"},
    {"MissingBarrier", "tile[l] = l; out[i] = tile[31 - l];", race, "variable 'tile'"},
    {"NeighbourInOneTile", "tile[l] = l; out[i] = tile[l ^ 1];", race, "with no barrier after the"},
    {"TwoWriters", "shared[l / 2] = l;", race, "after the write by work-item"},
    {"WriteAfterRead", "tile[l] = l;" SYNC "int x = tile[l ^ 1]; tile[l] = 0; out[i] = x;", race, "'tile'"},
    {"LastReaderWrites", "tile[l] = 0;" SYNC "if (l < 2) out[i] = tile[0]; if (l == 1) tile[0] = 1;", race,
     "the read by"},
    {"NextRound", "for (int n = 0; n < 2 + zero; ++n) { tile[l] = n + l;" SYNC "out[i] += tile[31 - l]; }", race,
     "'tile'"},
    {"WrongFence", "tile[l] = l; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = tile[31 - l];", race, "'tile'"},
    {"AtomicAndPlain", "tile[l] = 0;" SYNC "atomic_inc(tile); out[i] = tile[0];", race, "'tile'"},
    {"Lockstep", "volatile local int* v = tile; v[l] = l;" SYNC "if (l < 4) v[l] = v[l + 1];", race, "'tile'"},
    {"OverlappingSizes", "if (l == 0) tile[0] = 1; if (l == 9) ((local char*)tile)[3] = 2;", race, "'tile'"},
    {"GenericRace", "int* p = zero ? (int*)out : (int*)tile; *p = l;", race, "'tile'"},
    {"AcrossSubGroups", "tile[l] = l; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[l ^ 16];", race, "'tile'"},
    {"FenceForABarrier", "tile[l] = l; mem_fence(CLK_LOCAL_MEM_FENCE); out[i] = tile[31 - l];", race, "'tile'"},
    {"BeforeTheLock", CLEAR "tile[1] = l + 1;" LOCK UNLOCK, race, "offset 4 of"},
    {"AfterTheUnlock", CLEAR LOCK UNLOCK "tile[1] = l + 1;", race, "offset 4 of"},
    {"CounterForALock", CLEAR "out[i] = atomic_inc(tile); tile[1] = l + 1; atomic_dec(tile);", race, "offset 4 of"},
    {"NeverWritten", "out[i] = other[l];", unwritten, "offset 0 of the local variable 'other'"},
    {"HalfWritten", "if (l < 16) shared[l] = 1;" SYNC "out[i] = shared[l];", unwritten,
     "offset 64 of the local argument"},
    {"WrittenByTheLastGroup", "if (i < 32) tile[l] = 1;" SYNC "out[i] = tile[l];", unwritten, "work-item 32 "},
    {"UnzeroedCounter", "atomic_inc(tile + 3);", unwritten, "offset 12 of"},
    {"OtherComponent", "quads[l].xy = 1; " SYNC " out[i] = quads[l].z;", unwritten, "offset 8 of"},
    {"OneByteOfFour", "((local char*)tile)[4 * l] = 1;" SYNC "out[i] = tile[l];", unwritten, "reads 4 bytes"},
    {"ConditionalBarrier", "if (l < 16)" SYNC, partial, "returns"},
    {"EarlyReturn", "if (i == 40) return;" SYNC "out[i] = 1;", partial,
     "but work-item 40 (local id 8 of group 1) returns"},
    {"UnevenLoop", "for (int n = l; n < 40; n += 32)" SYNC, partial, "waits here"},
    {"TwoBarriers", "if (l & 1) { out[i] = 1;" SYNC "} else {" SYNC "out[i] = 2; }", partial, "waits at another"},
    {"PartialCollective", "if (l > 0) out[i] = work_group_any(l);", partial, "returns"},
};

const Case lookAlikes[] = {
    {"Edges", "out[63 - i] = in[i] + few[3] + table[l % 4] + own[7] + sum(given, 2) + vload3(20, in + 1).z;"},
    {"OutAndBackIn", "global int* p = out - 100; p[i + 100] = (in + 64)[-1];"},
    {"StoredEnds", "local int* p[2] = {tile + 32, other + 32}; p[zero][-1 - l] = 1; p[1 - zero][-1 - l] = 1;"},
    {"GuardedRead", "out[i] = i > 0 ? in[i - 1] : 0;"},
    {"Unaligned", "out[i] = vload4(0, in + 1).y + vload_half(1, (global half*)in);"},
    {"Packed",
     "struct __attribute__((packed)) P { char c; int n[2]; } p = {0}; out[i] = p.n[zero] + ((struct P*)own)->n[1];"},
    {"UnalignedType", "typedef int Loose __attribute__((aligned(1))); out[i] = *(Loose*)((char*)own + 1 + zero);"},
    {"Library", R"(float c; out[i] = sincos(i * 1e9f, &c) + c + pow(i, 1.5f); if (zero) printf("%s %d", "a", i);)"},
    {"Exchange", "tile[l] = l;" SYNC "out[i] = tile[31 - l];" SYNC "tile[l] = 0;"},
    {"SameValue", "tile[0] = 7;" SYNC "out[i] = tile[0];"},
    {"Atomics", "if (l == 0) tile[0] = 0;" SYNC "atomic_inc(tile);" SYNC "out[i] = tile[0];"},
    {"SwapLoop",
     "tile[l] = 0;" SYNC "volatile local int* p = tile; int x; do x = *p; while (atomic_cmpxchg(p, x, x + 1) != x);"},
    {"Lock", CLEAR LOCK "tile[1] += l;" UNLOCK SYNC "out[i] = tile[1];"},
    {"LockWithAVolatileUnlock", CLEAR LOCK "tile[1] += l; *(volatile local int*)tile = 0;"},
    {"LockInGlobalMemory", CLEAR "global atomic_flag* lock = (global atomic_flag*)out + i - l;"
                                 "while (atomic_flag_test_and_set(lock)) {} tile[1] += l; atomic_flag_clear(lock);"},
    {"LastOneReads", CLEAR "other[l] = l; mem_fence(CLK_LOCAL_MEM_FENCE);"
                           "if (atomic_inc(tile) == 31) for (int n = 0; n < 32; ++n) out[i] += other[n];"},
    {"AdjacentBytes", "((local char*)tile)[l] = l;" SYNC "out[i] = tile[l % 8];"},
    {"Components", "quads[l].x = 1; quads[l].zw = 2;" SYNC "out[i] = quads[31 - l].x + quads[0].wz.y;"},
    {"Padding", "records[l].a = 1; records[l].b = 2;" SYNC "Record r = records[31 - l]; out[i] = r.c[zero] * 0 + r.a;"},
    {"WithinSubGroups", "tile[l] = l; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[l ^ 1];"},
    {"Collectives",
     "out[i] = work_group_scan_inclusive_add(l) + sub_group_reduce_add(l) + work_group_broadcast(l, 3);"},
    {"AsyncCopy",
     "event_t e = async_work_group_copy(tile, in, 32, 0); wait_group_events(1, &e); out[i] = tile[31 - l];"},
    {"WholeGroupReturns", "if (get_group_id(0) == 1) return; for (int n = 0; n < in[l] + 2; ++n)" SYNC},
    {"Generic", "int* p = l & 1 ? (int*)tile + l : (int*)own; *p = 1; out[i] = *p + (to_local(p) != 0);"},
};

class PlantedBug : public Checker, public testing::WithParamInterface<Case> {};
class LookAlike : public Checker, public testing::WithParamInterface<Case> {};

TEST_P(PlantedBug, IsReportedOnce) {
    const std::string text = reportsOn(GetParam().body, CL_OUT_OF_RESOURCES);
    EXPECT_THAT(text, testing::StartsWith(fmt::format("weft: {}, in the kernel k\n", GetParam().fault)));
    EXPECT_THAT(text, testing::HasSubstr(GetParam().detail));
    EXPECT_THAT(text, testing::HasSubstr("<source>:10:"));
    EXPECT_EQ(countReports(text), 1) << text;
}

TEST_P(LookAlike, Passes) {
    EXPECT_EQ(reportsOn(GetParam().body, CL_COMPLETE), "");
}

const auto nameOf = [](const auto& each) { return each.param.name; };
INSTANTIATE_TEST_SUITE_P(Checker, PlantedBug, testing::ValuesIn(bugs), nameOf);
INSTANTIATE_TEST_SUITE_P(Checker, LookAlike, testing::ValuesIn(lookAlikes), nameOf);

} // namespace
} // namespace conformance
