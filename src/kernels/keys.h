/* Keys of KEY_BYTES and their codes, which sort as unsigned integers (see key_order.h). */
#ifndef UNISORT_KERNELS_KEYS_H
#define UNISORT_KERNELS_KEYS_H

#include "kernels/dialect.h"
#include "kernels/key_order.h"

/* StoredKey is a key in memory; Key holds a key or a code in a register. */
#if KEY_BYTES == 8
typedef u64 StoredKey;
typedef u64 Key;
typedef i64 SignedKey;
#else
#if KEY_BYTES == 4
typedef u32 StoredKey;
#elif KEY_BYTES == 2
typedef u16 StoredKey;
#else
typedef u8 StoredKey;
#endif
typedef u32 Key;
typedef i32 SignedKey;
#endif

INLINE Key flip_negative(KeyOrder order, Key key) {
    SignedKey at_top = (SignedKey)(key << (8 * (sizeof(Key) - KEY_BYTES)));
    return key ^ ((Key)(at_top >> (8 * sizeof(Key) - 1)) & (Key)order.negative_flip);
}

INLINE Key ascending_code(KeyOrder order, Key key) {
    /* Adding the top bit flips it, so one addition also rotates. */
    return (StoredKey)(flip_negative(order, key) + (Key)(order.sign_flip - order.rotation));
}

/* The code of a key in any job. */
INLINE Key order_code(KeyOrder order, Key key) {
    Key code = min(ascending_code(order, key), (Key)order.ceiling);
    code = code == (Key)order.minus_zero ? (Key)(order.minus_zero + order.ties_zeros) : code;
    return (code ^ (Key)order.reverse) & (Key)order.mask;
}

/* The same, in fewer steps, for a bare job. */
INLINE Key bare_code(KeyOrder order, Key key) {
    return (StoredKey)(ascending_code(order, key) ^ (Key)order.reverse);
}

/* Undoes bare_code(). */
INLINE Key key_of_code(KeyOrder order, Key code) {
    Key flipped = (code ^ (Key)order.reverse) - (Key)(order.sign_flip - order.rotation);
    return (StoredKey)flip_negative(order, flipped);
}

/* A key's order_code() is at most `limit` just when its bare_code(), masked, is at most this. The
 * limit is no lower than first_code(). */
INLINE Key bare_limit(KeyOrder order, Key limit) {
    Key ascending = limit ^ (Key)order.reverse;
    if (order.reverse == 0 && ascending >= (Key)order.ceiling)
        return ~(Key)0;
    bool parts_zeros = ascending == (Key)order.minus_zero + (order.reverse != 0);
    return (ascending - (parts_zeros ? (Key)order.ties_zeros : 0)) ^ (Key)order.reverse;
}

/* The lowest order_code() that any key has. */
INLINE Key first_code(KeyOrder order) {
    return order.reverse != 0 ? (Key)(order.ceiling ^ order.reverse) : 0;
}

/* How many bits it takes to write `value`. */
INLINE u32 bit_width(Key value) {
    return KEY_BYTES == 8 ? 64 - leading_zeros_64(value) : 32 - leading_zeros((u32)value);
}

#endif
