/* The API's structs start with their size, so that later versions can add fields. */
#ifndef UNISORT_CORE_DESCRIPTOR_H
#define UNISORT_CORE_DESCRIPTOR_H

#include "unisort/unisort.h"

/* Accepts a struct from a newer header as long as the fields past `known_size` are zero. */
unisort_status us_check_descriptor(const void *descriptor, size_t known_size, const char *type);

/* Fills the caller's struct, and zeroes the fields that only a newer header knows. */
unisort_status us_export_device_info(const unisort_device_info *from, unisort_device_info *to);

#endif
