#pragma once

#include <cstdint>
#include <iterator>
#include <type_traits>
#include <vector>

namespace host {

/// SplitMix64. Unlike the standard distributions, it gives the same values with every library.
class Random {
public:
    explicit Random(uint64_t seed) : state_(seed) {}

    uint64_t bits() {
        uint64_t value = state_ += 0x9e3779b97f4a7c15;
        value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
        value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
        return value ^ (value >> 31);
    }

    /// Uniform from low to high, both included.
    template <typename T>
    T between(T low, std::type_identity_t<T> high) {
        if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(low + ((high - low) * (static_cast<double>(bits() >> 11) * 0x1p-53)));
        } else {
            const uint64_t span = static_cast<uint64_t>(high) - static_cast<uint64_t>(low) + 1;
            return static_cast<T>(static_cast<uint64_t>(low) + (span == 0 ? bits() : bits() % span));
        }
    }

    bool chance(double probability) { return between(0.0, 1.0) < probability; }

    template <typename Choices>
    auto pick(const Choices& choices) {
        return *std::next(std::begin(choices), between<std::ptrdiff_t>(0, std::ssize(choices) - 1));
    }
    template <typename T>
    T pick(std::initializer_list<T> choices) {
        return pick<std::initializer_list<T>>(choices);
    }

    template <typename T>
    std::vector<T> values(size_t count, T low, T high) {
        std::vector<T> result(count);
        for (T& value : result)
            value = between(low, high);
        return result;
    }

    /// Any bit patterns, so floats include NaNs, infinities and denormals.
    template <typename T>
    std::vector<T> values(size_t count) {
        std::vector<T> result(count);
        fill(result.data(), count * sizeof(T));
        return result;
    }

    void fill(void* data, size_t bytes);

private:
    uint64_t state_;
};

} // namespace host
