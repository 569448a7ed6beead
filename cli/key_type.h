/* The library's name for the items of a .npy file. */
#ifndef UNISORT_CLI_KEY_TYPE_H
#define UNISORT_CLI_KEY_TYPE_H

#include <unisort/unisort.h>

#include "npy_header.h"

static inline unisort_type key_type_of(const NpyHeader *header) {
    static const unisort_type unsigned_types[] = {
        [1] = UNISORT_U8, [2] = UNISORT_U16, [4] = UNISORT_U32, [8] = UNISORT_U64};
    static const unisort_type signed_types[] = {
        [1] = UNISORT_I8, [2] = UNISORT_I16, [4] = UNISORT_I32, [8] = UNISORT_I64};
    static const unisort_type float_types[] = {
        [2] = UNISORT_F16, [4] = UNISORT_F32, [8] = UNISORT_F64};
    if (header->kind == NPY_FLOAT)
        return float_types[header->item_size];
    return (header->kind == NPY_SIGNED ? signed_types : unsigned_types)[header->item_size];
}

#endif
