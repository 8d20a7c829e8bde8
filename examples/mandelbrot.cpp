// Draws the Mandelbrot set into mandelbrot.pgm, with Khronos's C++ bindings.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

#include <fstream>
#include <iostream>

namespace {

constexpr size_t width = 1200;
constexpr size_t height = 800;

constexpr const char* source = R"(
    kernel void draw(global uchar* picture) {
        int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
        float2 c = (float2)(x - 2 * width / 3, y - height / 2) * (3.2f / width), z = 0;
        int steps = 0;
        for (; steps < 255 && dot(z, z) < 4; ++steps)
            z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        picture[y * width + x] = steps == 255 ? 0 : 16 * sqrt((float)steps);
    })";

} // namespace

int main() try {
    cl::KernelFunctor<cl::Buffer> draw(cl::Program(source, true), "draw");
    std::string pixels(width * height, '\0');
    const cl::Buffer picture(CL_MEM_WRITE_ONLY, pixels.size());
    draw(cl::EnqueueArgs(cl::NDRange(width, height)), picture);
    cl::copy(picture, pixels.begin(), pixels.end());

    // The origin is in the set, and the top left corner leaves it after one step.
    if (pixels[(height / 2 * width) + (2 * width / 3)] != 0 || pixels[0] != 16)
        throw std::runtime_error("the picture is wrong");

    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open("mandelbrot.pgm", std::ios::binary);
    file << "P5 " << width << ' ' << height << " 255\n" << pixels << std::flush;
    std::cout << "Drew mandelbrot.pgm on " << cl::Device::getDefault().getInfo<CL_DEVICE_NAME>() << '\n';
} catch (const std::exception& error) {
    std::cerr << "Failed: " << error.what() << '\n';
    return EXIT_FAILURE;
}
