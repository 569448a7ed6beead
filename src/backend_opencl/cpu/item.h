/* A key and its value travel side by side as one item, so that moving both touches one cache line.
 * Items that are plain integers are packed and unpacked by vector instructions. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_ITEM_H
#define UNISORT_BACKEND_OPENCL_CPU_ITEM_H

#include "backend_opencl/cpu/code_vectors.h"

#define MAY_BE_BARE (VALUE_BYTES == 0)
#define MAY_BE_INDEX (VALUE_BYTES == 4 || VALUE_BYTES == 8)

#if VALUE_BYTES == 1
typedef u8 Value;
#elif VALUE_BYTES == 2
typedef u16 Value;
#elif VALUE_BYTES == 4
typedef u32 Value;
#elif VALUE_BYTES == 8
typedef u64 Value;
#elif VALUE_BYTES > 0
typedef struct Value {
    u8 bytes[VALUE_BYTES];
} Value;
#endif

#if VALUE_BYTES == 0
typedef StoredKey Item;
#define ITEM(key, value) (key)
#define KEY_OF(item) (item)
#define ITEM_LOOP VECTOR_LOOP
#elif KEY_BYTES == 4 && VALUE_BYTES == 4
typedef u64 Item;
#define ITEM(key, value) ((u64)(value) << 32 | (key))
#define KEY_OF(item) ((u32)(item))
#define VALUE_OF(item) ((u32)((item) >> 32))
#define ITEM_LOOP VECTOR_LOOP
#else
typedef struct __attribute__((packed)) Item {
    StoredKey key;
    Value value;
} Item;
#define ITEM(key, value) ((Item){key, value})
#define KEY_OF(item) ((item).key)
#define VALUE_OF(item) ((item).value)
#define ITEM_LOOP SCALAR_LOOP
#endif

#endif
