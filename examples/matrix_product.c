// Multiplies two matrices on each device of the first platform, checks the result, and times it.
// The kernel is the plain one from any OpenCL tutorial.

#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { Size = 768, MaxDevices = 16 };

static const char* source =
    "kernel void multiply(global float* c, global const float* a, global const float* b, int n) {\n"
    "    int column = get_global_id(0), row = get_global_id(1);\n"
    "    float sum = 0;\n"
    "    for (int k = 0; k < n; ++k)\n"
    "        sum += a[row * n + k] * b[k * n + column];\n"
    "    c[row * n + column] = sum;\n"
    "}\n";

static float a[Size][Size];
static float b[Size][Size];
static float expected[Size][Size];
static float actual[Size][Size];

static void check(cl_int status, const char* what) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with OpenCL error %d\n", what, status);
        exit(EXIT_FAILURE);
    }
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/// Small whole numbers make every sum exact.
static void makeMatrices(void) {
    for (int i = 0; i < Size; ++i)
        for (int j = 0; j < Size; ++j) {
            a[i][j] = (float)((i + 3 * j) % 11 - 5);
            b[i][j] = (float)((5 * i + j) % 13 - 6);
        }
    for (int i = 0; i < Size; ++i)
        for (int k = 0; k < Size; ++k)
            for (int j = 0; j < Size; ++j)
                expected[i][j] += a[i][k] * b[k][j];
}

static int countWrongElements(void) {
    int wrong = 0;
    for (int i = 0; i < Size; ++i)
        for (int j = 0; j < Size; ++j)
            wrong += actual[i][j] != expected[i][j];
    return wrong;
}

static double timeLaunch(cl_command_queue queue, cl_kernel kernel) {
    const size_t range[2] = {Size, Size};
    const double start = milliseconds();
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, range, NULL, 0, NULL, NULL), "Launching");
    check(clFinish(queue), "Waiting");
    return milliseconds() - start;
}

/// Returns how many elements were wrong.
static int runOn(cl_device_id device) {
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "Creating a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "Creating a queue");

    const double start = milliseconds();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "Creating a program");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "Building");
    cl_kernel kernel = clCreateKernel(program, "multiply", &status);
    check(status, "Creating a kernel");

    void* contents[3] = {NULL, a, b};
    cl_mem buffers[3];
    for (cl_uint i = 0; i < 3; ++i) {
        buffers[i] = clCreateBuffer(context, contents[i] ? CL_MEM_COPY_HOST_PTR : 0, sizeof a, contents[i], &status);
        check(status, "Creating a buffer");
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void*)&buffers[i]), "Setting an argument");
    }
    const cl_int size = Size;
    check(clSetKernelArg(kernel, 3, sizeof size, &size), "Setting an argument");

    double best = timeLaunch(queue, kernel);
    const double firstResult = milliseconds() - start;
    while (milliseconds() - start < firstResult + 1000) {
        const double time = timeLaunch(queue, kernel);
        best = time < best ? time : best;
    }
    check(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof actual, actual, 0, NULL, NULL), "Reading");
    const int wrong = countWrongElements();

    char name[256];
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "Asking for the device's name");
    printf("%s: the product of two %d x %d matrices is %s\n", name, Size, Size, wrong == 0 ? "correct" : "WRONG");
    printf("  source to first result  %8.2f ms\n", firstResult);
    printf("  best launch             %8.2f ms, %.0f GFLOPS\n", best, 2e-6 * Size * Size * Size / best);

    for (int i = 0; i < 3; ++i)
        clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return wrong;
}

int main(void) {
    cl_platform_id platform = NULL;
    cl_device_id devices[MaxDevices];
    cl_uint count = 0;
    check(clGetPlatformIDs(1, &platform, NULL), "Finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MaxDevices, devices, &count), "Finding devices");

    makeMatrices();
    int wrong = 0;
    for (cl_uint i = 0; i < count && i < MaxDevices; ++i)
        wrong += runOn(devices[i]);
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
