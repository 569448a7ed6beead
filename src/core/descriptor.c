#include "core/descriptor.h"

#include <string.h>

#include "core/error.h"

/* No version will come near this; a larger size is one that was never set. */
enum { MAX_DESCRIPTOR_BYTES = 4096 };

static unisort_status check_size(const size_t *size, size_t known_size, const char *type) {
    if (!size)
        return US_INVALID("the %s is NULL", type);
    if (*size < known_size || *size > MAX_DESCRIPTOR_BYTES)
        return US_INVALID("%s.size is %zu; set it to sizeof(%s)", type, *size, type);
    return UNISORT_OK;
}

unisort_status us_check_descriptor(const void *descriptor, size_t known_size, const char *type) {
    const size_t *size = descriptor;
    US_TRY(check_size(size, known_size, type));
    const unsigned char *bytes = descriptor;
    for (size_t at = known_size; at < *size; at++) {
        if (bytes[at] != 0)
            return US_INVALID("the %s sets fields that unisort %s does not have; upgrade it", type,
                              unisort_version());
    }
    return UNISORT_OK;
}

unisort_status us_export_device_info(const unisort_device_info *from, unisort_device_info *to) {
    US_TRY(check_size((const size_t *)to, sizeof *to, "unisort_device_info"));
    size_t size = to->size;
    memset(to, 0, size);
    *to = *from;
    to->size = size;
    return UNISORT_OK;
}
