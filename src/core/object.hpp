// Reference counts, and the layout that makes an object an OpenCL handle.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::core {

/// What a handle points to.
struct HandleHeader {
    /// The ICD loader calls through this table.
    const void* dispatch = nullptr;
    /// Tells the kinds of object apart: it is the error code for an invalid handle of that kind.
    cl_int kind = 0;
};

/// The table that new objects get. The API layer sets it before it hands out the platform.
inline const void* dispatchTable = nullptr;

/// Counts the application's references apart from Weft's own, so that neither can release the other's.
class Counted {
public:
    Counted() = default;
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    virtual ~Counted() = default;

    void retain() const noexcept { counts_.fetch_add(1, std::memory_order_relaxed); }
    void release() const noexcept { drop(1); }
    /// False if the object is already being destroyed.
    [[nodiscard]] bool tryRetain() const noexcept {
        std::uint64_t counts = counts_.load(std::memory_order_relaxed);
        while (counts != 0 && !counts_.compare_exchange_weak(counts, counts + 1, std::memory_order_relaxed)) {
        }
        return counts != 0;
    }

    void retainForUser() const noexcept { counts_.fetch_add(oneUser, std::memory_order_relaxed); }
    void releaseForUser() const noexcept { drop(oneUser); }
    [[nodiscard]] cl_uint userReferences() const noexcept {
        return static_cast<cl_uint>(counts_.load(std::memory_order_relaxed) / oneUser);
    }

private:
    static constexpr std::uint64_t oneUser = std::uint64_t{1} << 32;

    void drop(std::uint64_t amount) const noexcept {
        if (counts_.fetch_sub(amount, std::memory_order_acq_rel) == amount)
            delete this;
    }

    mutable std::atomic<std::uint64_t> counts_ = 0;
};

/// One of Weft's own references.
template <typename T>
class Ref {
public:
    Ref() = default;
    Ref(T* object) noexcept : object_(object) {
        if (object_)
            object_->retain();
    }
    Ref(const Ref& other) noexcept : Ref(other.object_) {}
    Ref(Ref&& other) noexcept : object_(other.detach()) {}
    template <std::derived_from<T> Derived>
    Ref(Ref<Derived> other) noexcept : object_(other.detach()) {}
    Ref& operator=(Ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Ref() {
        if (object_)
            object_->release();
    }

    [[nodiscard]] T* get() const noexcept { return object_; }
    T* operator->() const noexcept { return object_; }
    T& operator*() const noexcept { return *object_; }
    explicit operator bool() const noexcept { return object_ != nullptr; }
    bool operator==(const Ref&) const = default;

    /// Takes over a reference that detach() gave up.
    static Ref adopt(T* object) noexcept {
        Ref ref;
        ref.object_ = object;
        return ref;
    }
    /// For an object found in a list that it leaves in its destructor.
    static Ref unlessDying(T* object) noexcept { return adopt(object->tryRetain() ? object : nullptr); }
    /// Gives up the reference without releasing it.
    T* detach() noexcept { return std::exchange(object_, nullptr); }

private:
    T* object_ = nullptr;
};

template <typename T, typename... Args>
Ref<T> make(Args&&... arguments) {
    return Ref<T>(new T(std::forward<Args>(arguments)...));
}

/// An object that the application knows as a `HandleType`.
template <typename HandleType, cl_int invalidCode>
class Object : public Counted, public HandleHeader {
public:
    using Handle = HandleType;
    /// The error code for a bad handle of this kind, which is also the `kind` of every good one.
    static constexpr cl_int invalid = invalidCode;

    Object() : HandleHeader{dispatchTable, invalid} {}
    /// Most uses of a released handle then fail cleanly. The store is volatile so that it is not dropped as dead.
    ~Object() override { *static_cast<volatile cl_int*>(&kind) = 0; }

    /// For an object that may be gone, to which Weft holds no reference. It can tell only until the memory is reused.
    [[nodiscard]] bool destroyed() const { return kind != invalid; }

    [[nodiscard]] Handle handle() const {
        return reinterpret_cast<Handle>(const_cast<HandleHeader*>(static_cast<const HandleHeader*>(this)));
    }
};

} // namespace weft::core
