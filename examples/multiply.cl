// Two ways to multiply square matrices. To see what Weft makes of them:
//     weft compile --explain --arg n=1024 multiply.cl

kernel void multiply(global float* c, global const float* a, global const float* b, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

kernel void multiply_transposed(global float* c, global const float* a, global const float* b, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[column * n + k];
    c[row * n + column] = sum;
}
