/* Reading DLPack capsules of both versions. A capsule is only looked at, never consumed, so it
 * keeps the array alive for as long as the caller holds it. */
#ifndef UNISORT_PYTHON_DLPACK_H
#define UNISORT_PYTHON_DLPACK_H

#include <Python.h>
#include <stdbool.h>

enum { ON_HOST = -1, ELSEWHERE = -2 };

typedef struct Tensor {
    void *first_item;
    int gpu; /* CUDA's number for its device, ON_HOST or ELSEWHERE */
    bool is_contiguous;
    bool is_read_only;
} Tensor;

/* Sets a Python exception if it fails. */
bool read_dlpack(PyObject *capsule, Tensor *tensor);

#endif
