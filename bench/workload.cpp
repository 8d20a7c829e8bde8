#include "workload.hpp"

namespace bench {

Workload::Workload(std::string fullName, Sizes allSizes, std::string kernels, SetUp prepare)
    : name(std::move(fullName)), sizes(allSizes), source(std::move(kernels)), setUp(std::move(prepare)) {
    all().push_back(*this);
}

std::vector<Workload>& Workload::all() {
    static std::vector<Workload> workloads;
    return workloads;
}

Digest Digest::of(const void* data, size_t bytes) {
    return {.hash = std::hash<std::string_view>()({static_cast<const char*>(data), bytes})};
}

Digest Digest::of(size_t count, double tolerance, double (*element)(const void*, size_t), const void* data) {
    const size_t slices = std::min<size_t>(count, 32);
    Digest digest{.tolerance = tolerance};
    host::Random signs(count);
    for (size_t slice = 0; slice < slices; ++slice) {
        double sum = 0;
        double squares = 0;
        for (size_t i = slice * count / slices, end = (slice + 1) * count / slices; i < end; ++i) {
            const double value = element(data, i);
            sum += value * (static_cast<double>(signs.bits() & 2) - 1);
            squares += value * value;
        }
        if (!std::isfinite(squares))
            throw std::runtime_error("an output is not finite");
        digest.sums.push_back(sum);
        digest.norms.push_back(std::sqrt(squares));
    }
    return digest;
}

bool Digest::matches(const Digest& other) const {
    if (hash != other.hash || sums.size() != other.sums.size())
        return false;
    for (size_t i = 0; i < sums.size(); ++i)
        if (std::abs(sums[i] - other.sums[i]) > tolerance * std::min(norms[i], other.norms[i]))
            return false;
    return true;
}

void Job::require(const std::string& feature) const {
    if (!device_.supports(feature))
        throw Unsupported("no " + feature);
}

host::Memory Job::inputImage(cl_image_format format, size_t width, size_t height, size_t depth) {
    require("__opencl_c_images");
    cl_image_desc shape{};
    shape.image_type = depth == 0 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
    shape.image_width = width;
    shape.image_height = height;
    shape.image_depth = depth;
    const size_t channels = width * height * std::max<size_t>(depth, 1) * (format.image_channel_order == CL_R ? 1 : 4);
    if (format.image_channel_data_type == CL_FLOAT)
        return keep(device_.image(format, shape, random_.values(channels, 0.0F, 1.0F).data(), CL_MEM_READ_ONLY));
    return keep(device_.image(format, shape, random_.values<cl_uchar>(channels).data(), CL_MEM_READ_ONLY));
}

host::Memory Job::outputImage(size_t width, size_t height, double tolerance) {
    require("__opencl_c_images");
    const host::Memory image = device_.image2D({CL_RGBA, CL_UNORM_INT8}, width, height);
    result([=, this] {
        std::vector<cl_uchar> pixels(width * height * 4);
        const size_t origin[3] = {};
        const size_t region[3] = {width, height, 1};
        check(clEnqueueReadImage(queue(), image, CL_TRUE, origin, region, 0, 0, pixels.data(), 0, nullptr, nullptr));
        return Digest::of(pixels, tolerance);
    });
    return image;
}

host::Kernel Job::createKernel(const std::string& name) {
    const auto start = std::chrono::steady_clock::now();
    if (!program_)
        program_ = device_.build(source_, options_);
    host::Kernel made = device_.kernel(program_, name);
    buildTime_ += std::chrono::steady_clock::now() - start;
    return made;
}

void Job::launch(const host::Kernel& kernel, const Range& range) {
    step([=] { kernel.enqueue(range); });
}

void Job::clear(cl_mem buffer) const {
    const cl_uchar zero = 0;
    const auto bytes = host::info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    check(clEnqueueFillBuffer(queue(), buffer, &zero, 1, 0, bytes, 0, nullptr, nullptr));
}

void Job::run() const {
    for (const auto& action : steps_)
        action();
    device_.finish();
}

void Job::runAfresh() const {
    for (const host::Memory& buffer : outputs_)
        clear(buffer);
    device_.finish();
    run();
}

std::vector<Digest> Job::results() const {
    std::vector<Digest> all;
    all.reserve(results_.size());
    for (const auto& digest : results_)
        all.push_back(digest());
    return all;
}

} // namespace bench
