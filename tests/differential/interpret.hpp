// The independent result: runs a program's tree one work-item at a time, with no compiler involved.
#pragma once

#include "program.hpp"

namespace differential {

/// The program does something that OpenCL C leaves undefined: a race, an overflow, a divergent barrier and so on.
class Undefined : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The final contents of each array in global memory, by the array's number.
using Results = std::map<size_t, std::vector<Scalar>>;

/// A sub-group is a run of consecutive local linear ids. Throws Undefined.
Results interpret(const Program& program, size_t subGroupSize);

/// One component of an arithmetic operation or comparison on operands of `type`. Throws Undefined.
Scalar compute(Op op, Type type, Scalar a, Scalar b = 0, Scalar c = 0);
Scalar convertScalar(Type to, Type from, Scalar value);

} // namespace differential
