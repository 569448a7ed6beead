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

unisort_status us_import_source(const unisort_source *from, unisort_source *to) {
    return import(from, to, sizeof *to, sizeof *to, "unisort_source");
}

unisort_status us_import_launch(const unisort_launch *from, unisort_launch *to) {
    return import(from, to, sizeof *to, sizeof *to, "unisort_launch");
}

static unisort_status fill_in(const void *from, void *to, size_t known_size, const char *type) {
    US_TRY(check_size(to, known_size, type));
    size_t size = *(size_t *)to;
    memset(to, 0, size);
    memcpy(to, from, known_size);
    *(size_t *)to = size;
    return UNISORT_OK;
}

unisort_status us_export_device_info(const unisort_device_info *from, unisort_device_info *to) {
    return fill_in(from, to, sizeof *to, "unisort_device_info");
}

unisort_status us_export_limits(const unisort_limits *from, unisort_limits *to) {
    return fill_in(from, to, sizeof *to, "unisort_limits");
}
