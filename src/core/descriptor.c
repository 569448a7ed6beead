#include "core/descriptor.h"

#include <string.h>

#include "core/error.h"

/* No version will come near this; a larger size is one that was never set. */
enum { MAX_DESCRIPTOR_BYTES = 4096 };

static unisort_status check_size(const size_t *size, size_t first_size, const char *type) {
    if (!size)
        return US_INVALID("the %s is NULL", type);
    if (*size < first_size || *size > MAX_DESCRIPTOR_BYTES)
        return US_INVALID("%s.size is %zu; set it to sizeof(%s)", type, *size, type);
    return UNISORT_OK;
}

/* `first_size` is the struct's size in the first release. */
static unisort_status import(const void *from, void *to, size_t known_size, size_t first_size,
                             const char *type) {
    const size_t *size = from;
    US_TRY(check_size(size, first_size, type));
    const unsigned char *bytes = from;
    for (size_t at = known_size; at < *size; at++) {
        if (bytes[at] != 0)
            return US_INVALID("the %s sets fields that unisort %s does not have; upgrade it", type,
                              unisort_version());
    }
    memset(to, 0, known_size);
    memcpy(to, from, *size < known_size ? *size : known_size);
    *(size_t *)to = known_size;
    return UNISORT_OK;
}

unisort_status us_import_problem(const unisort_problem *from, unisort_problem *to) {
    return import(from, to, sizeof *to, offsetof(unisort_problem, k), "unisort_problem");
}

unisort_status us_import_arrays(const unisort_arrays *from, unisort_arrays *to) {
    return import(from, to, sizeof *to, offsetof(unisort_arrays, counts), "unisort_arrays");
}

unisort_status us_import_buffers(const unisort_buffers *from, unisort_buffers *to) {
    return import(from, to, sizeof *to, offsetof(unisort_buffers, counts), "unisort_buffers");
}

unisort_status us_export_device_info(const unisort_device_info *from, unisort_device_info *to) {
    US_TRY(check_size((const size_t *)to, sizeof *to, "unisort_device_info"));
    size_t size = to->size;
    memset(to, 0, size);
    *to = *from;
    to->size = size;
    return UNISORT_OK;
}
