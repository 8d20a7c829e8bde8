#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

namespace weft {

/// A list that only grows, and allocates only past `inlineCount` elements. LLVM's is out of the runtime's reach.
template <typename T, std::size_t inlineCount>
class SmallVector {
public:
    SmallVector() {} // NOLINT(modernize-use-equals-default): the elements start unconstructed
    SmallVector(const SmallVector&) = delete;
    SmallVector& operator=(const SmallVector&) = delete;
    ~SmallVector() { discard(); }

    /// The arguments must not refer to its own elements.
    template <typename... Args>
    T& add(Args&&... arguments) {
        if (size_ == capacity_) [[unlikely]]
            grow();
        std::construct_at(data_ + size_, std::forward<Args>(arguments)...);
        return data_[size_++];
    }

    [[nodiscard]] T* begin() const { return data_; }
    [[nodiscard]] T* end() const { return data_ + size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }

private:
    void grow() {
        T* larger = std::allocator<T>().allocate(2 * capacity_);
        std::uninitialized_move(begin(), end(), larger);
        discard();
        data_ = larger;
        capacity_ *= 2;
    }

    void discard() {
        std::destroy(begin(), end());
        if (capacity_ != inlineCount)
            std::allocator<T>().deallocate(data_, capacity_);
    }

    T* data_ = room;
    unsigned size_ = 0;
    unsigned capacity_ = inlineCount;
    union {
        T room[inlineCount];
    };
};

} // namespace weft
