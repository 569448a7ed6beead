#include "core/types.h"

static const KeyType key_types[] = {
    [UNISORT_U8] = {"u8", 1, false, 0},   [UNISORT_U16] = {"u16", 2, false, 0},
    [UNISORT_U32] = {"u32", 4, false, 0}, [UNISORT_U64] = {"u64", 8, false, 0},
    [UNISORT_I8] = {"i8", 1, true, 0},    [UNISORT_I16] = {"i16", 2, true, 0},
    [UNISORT_I32] = {"i32", 4, true, 0},  [UNISORT_I64] = {"i64", 8, true, 0},
    [UNISORT_F16] = {"f16", 2, true, 10}, [UNISORT_BF16] = {"bf16", 2, true, 7},
    [UNISORT_F32] = {"f32", 4, true, 23}, [UNISORT_F64] = {"f64", 8, true, 52},
};

const KeyType *us_key_type(unisort_type type) {
    return type >= UNISORT_U8 && type <= UNISORT_F64 ? &key_types[type] : NULL;
}

size_t unisort_type_size(unisort_type type) {
    const KeyType *key = us_key_type(type);
    return key ? key->bytes : 0;
}

const char *unisort_type_name(unisort_type type) {
    const KeyType *key = us_key_type(type);
    return key ? key->name : NULL;
}
