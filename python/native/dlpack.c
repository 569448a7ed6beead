#include "dlpack.h"

#include <stdint.h>

/* The layouts and numbers that DLPack 1.x fixes. */

enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_CUDA_MANAGED = 13 };
enum { DL_MAJOR_VERSION = 1, DL_READ_ONLY = 1 };

/* What a capsule without a version starts with. */
typedef struct DlTensor {
    void *data;
    int32_t device_type;
    int32_t device_id;
    int32_t rank;
    uint32_t item_type;
    const int64_t *shape;
    const int64_t *strides; /* in items; NULL means C order */
    uint64_t byte_offset;
} DlTensor;

typedef struct DlVersioned {
    uint32_t major_version;
    uint32_t minor_version;
    void *owner;
    void (*deleter)(struct DlVersioned *self);
    uint64_t flags;
    DlTensor tensor;
} DlVersioned;

static int gpu_of(const DlTensor *tensor) {
    switch (tensor->device_type) {
    case DL_CPU:
    case DL_CUDA_HOST:
        return ON_HOST;
    case DL_CUDA:
    case DL_CUDA_MANAGED:
        return tensor->device_id;
    default:
        return ELSEWHERE;
    }
}

/* The strides of an empty array, and of an axis of length 1, mean nothing. */
static bool is_contiguous(const DlTensor *tensor) {
    bool is_dense = true;
    int64_t items = 1;
    for (int32_t axis = tensor->rank - 1; tensor->strides && axis >= 0; axis--) {
        is_dense &= tensor->shape[axis] == 1 || tensor->strides[axis] == items;
        items *= tensor->shape[axis];
    }
    return is_dense || items == 0;
}

static Tensor describe(const DlTensor *tensor, uint64_t flags) {
    return (Tensor){
        .first_item = (void *)((uintptr_t)tensor->data + (uintptr_t)tensor->byte_offset),
        .gpu = gpu_of(tensor),
        .is_contiguous = is_contiguous(tensor),
        .is_read_only = flags & DL_READ_ONLY,
    };
}

bool read_dlpack(PyObject *capsule, Tensor *tensor) {
    if (PyCapsule_IsValid(capsule, "dltensor")) {
        *tensor = describe(PyCapsule_GetPointer(capsule, "dltensor"), 0);
        return true;
    }
    const DlVersioned *versioned = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (!versioned)
        return false;
    if (versioned->major_version != DL_MAJOR_VERSION) {
        PyErr_Format(PyExc_BufferError, "DLPack version %u is unknown; upgrade unisort",
                     versioned->major_version);
        return false;
    }
    *tensor = describe(&versioned->tensor, versioned->flags);
    return true;
}
