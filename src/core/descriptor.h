/* The API's structs start with their size, so that later versions can add fields. */
#ifndef UNISORT_CORE_DESCRIPTOR_H
#define UNISORT_CORE_DESCRIPTOR_H

#include "unisort/kernels.h"

/* Each copies the caller's struct into one of this version. Fields that an older header lacks
 * become zero, and those that only a newer header has must be zero. */
unisort_status us_import_problem(const unisort_problem *from, unisort_problem *to);
unisort_status us_import_arrays(const unisort_arrays *from, unisort_arrays *to);
unisort_status us_import_buffers(const unisort_buffers *from, unisort_buffers *to);
unisort_status us_import_source(const unisort_source *from, unisort_source *to);
unisort_status us_import_launch(const unisort_launch *from, unisort_launch *to);

/* Each fills the caller's struct, and zeroes the fields that only a newer header knows. */
unisort_status us_export_device_info(const unisort_device_info *from, unisort_device_info *to);
unisort_status us_export_limits(const unisort_limits *from, unisort_limits *to);

#endif
