#pragma once

#include "core/context.hpp"
#include "core/storage.hpp"

#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace weft::core {

class Memory;

/// A box within a memory object, or with no object, within the host's memory.
struct Place {
    Memory* memory = nullptr;
    /// Its address is an offset into the object, if there is one.
    Layout layout;

    /// The bytes from the box's first to its last, for a box that is not empty.
    [[nodiscard]] std::size_t reach(const Extent& extent) const;
};

/// A buffer, a sub-buffer, or the base of an image.
class Memory : public ContextObject<cl_mem, CL_INVALID_MEM_OBJECT> {
public:
    /// A range that the host has mapped.
    struct Mapping {
        std::byte* pointer = nullptr;
        ByteRange range;
        Access access = Access::Read;
    };

    /// With storage of its own, which is at `hostPointer` under CL_MEM_USE_HOST_PTR.
    Memory(Context& context, cl_mem_object_type type, cl_mem_flags flags, std::size_t bytes, void* hostPointer);
    /// A view of part of `parent`.
    Memory(Memory& parent, cl_mem_object_type type, cl_mem_flags flags, std::size_t offset, std::size_t bytes);
    ~Memory() override;

    [[nodiscard]] cl_mem_object_type type() const { return type_; }
    [[nodiscard]] bool isBuffer() const { return type_ == CL_MEM_OBJECT_BUFFER; }
    [[nodiscard]] cl_mem_flags flags() const { return flags_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }
    [[nodiscard]] Memory* parent() const { return parent_ && !parent_->hidden_ ? parent_.get() : nullptr; }
    /// Makes it the buffer behind a shared allocation, of which the application knows only the address.
    void hide() { hidden_ = true; }
    /// The application's memory, under CL_MEM_USE_HOST_PTR.
    [[nodiscard]] void* hostPointer() const;

    [[nodiscard]] Storage& storage() const { return storage_; }
    /// Where the object starts in its storage.
    [[nodiscard]] std::size_t offset() const { return offset_; }
    /// A null device stands for the host. Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
    [[nodiscard]] Address address(Device* device) const { return storage_.address(device) + offset_; }

    /// Gives a new object its first contents, at once.
    void initialize(const Layout& to, const Layout& from, const Extent& extent);

    /// Fixes the buffer's address on every device, and lets launches find it by those.
    void exposeAddresses();
    /// Whether it, or the buffer that it is a part of, has done so.
    [[nodiscard]] bool exposed() const { return parent_ ? parent_->exposed() : !exposedAddresses_.empty(); }

    void addMapping(const Mapping& mapping);
    std::optional<Mapping> takeMapping(const void* pointer);
    [[nodiscard]] std::size_t mappingCount();

    [[nodiscard]] std::span<const cl_mem_properties> properties() const { return properties_; }
    void setProperties(std::vector<cl_mem_properties> properties) { properties_ = std::move(properties); }
    DestructorCallbacks<cl_mem>& destructorCallbacks() { return destructorCallbacks_; }

private:
    cl_mem_object_type type_;
    cl_mem_flags flags_;
    std::size_t offset_ = 0;
    std::size_t bytes_;
    Ref<Memory> parent_;
    bool hidden_ = false;
    std::optional<Storage> ownStorage_;
    Storage& storage_;

    std::vector<cl_mem_properties> properties_;
    std::vector<Address> exposedAddresses_;
    std::mutex mappingMutex_;
    std::vector<Mapping> mappings_;
    DestructorCallbacks<cl_mem> destructorCallbacks_;
};

/// Joins rows and slices that follow one another on both sides into longer rows.
void joinRows(Layout& a, Layout& b, Extent& extent);

/// Whether two boxes of one extent, in memory objects, share a byte.
bool overlap(const Place& a, const Place& b, const Extent& extent);

} // namespace weft::core
