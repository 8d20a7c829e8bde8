// Finds pi on several MPI ranks, each with its own CPU device:  mpirun -n 4 example-mpi-ranks
// The ranks of one machine divide its cores between them, and share one cache of compiled kernels.

#include <CL/cl.h>

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { Items = 4096, StepsPerItem = 20000 };

static const char* source = "kernel void integrate(global double* sums, int steps, int ranks) {\n"
                            "    double width = 1.0 / steps / get_global_size(0) / ranks, sum = 0;\n"
                            "    for (int i = 0; i < steps; ++i) {\n"
                            "        double x = ((double)get_global_id(0) * steps + i + 0.5) * width;\n"
                            "        sum += 4 / (1 + x * x);\n"
                            "    }\n"
                            "    sums[get_global_id(0) - get_global_offset(0)] = sum * width;\n"
                            "}\n";

static void check(cl_int status, const char* what) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with OpenCL error %d\n", what, status);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static double integrateShare(cl_device_id device, int rank, int ranks) {
    static double sums[Items];
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "Creating a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check(status, "Creating a queue");
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof sums, NULL, &status);
    check(status, "Creating a buffer");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "Building");
    cl_kernel kernel = clCreateKernel(program, "integrate", &status);
    check(status, "Creating a kernel");

    const int steps = StepsPerItem;
    const size_t items = Items;
    const size_t first = rank * items;
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "Setting an argument");
    check(clSetKernelArg(kernel, 1, sizeof steps, &steps), "Setting an argument");
    check(clSetKernelArg(kernel, 2, sizeof ranks, &ranks), "Setting an argument");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, &first, &items, NULL, 0, NULL, NULL), "Launching");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL), "Reading");

    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    double share = 0;
    for (int i = 0; i < Items; ++i)
        share += sums[i];
    return share;
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_uint threads = 0;
    check(clGetPlatformIDs(1, &platform, NULL), "Finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "Finding the CPU");
    check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, NULL), "Counting threads");

    double pi = integrateShare(device, rank, ranks);
    printf("rank %d of %d: %u thread(s)\n", rank, ranks, threads);
    MPI_Allreduce(MPI_IN_PLACE, &pi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("pi is %.12f\n", pi);
    MPI_Finalize();
    return pi > 3.14159265358 && pi < 3.14159265360 ? EXIT_SUCCESS : EXIT_FAILURE;
}
