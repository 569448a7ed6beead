/* Host arrays that grow. */
#ifndef UNISORT_KPATHS_ARRAYS_H
#define UNISORT_KPATHS_ARRAYS_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Gives an array, which may be NULL, room for `count` items. If that fails, it stays as it was. */
#define RESIZE(array, count) resize_array((void *)&(array), count, sizeof *(array))

#define NO_MEMORY(failure) FAIL(failure, "out of memory")

static inline bool resize_array(void *address, size_t count, size_t item_bytes) {
    void *array;
    memcpy(&array, address, sizeof array);
    array = reallocarray(array, count > 0 ? count : 1, item_bytes);
    if (array)
        memcpy(address, &array, sizeof array);
    return array != NULL;
}

#endif
