#include "core/devices.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/descriptor.h"
#include "core/error.h"
#include "core/fork_guard.h"

enum { CUDA, OPENCL, BACKEND_COUNT }; /* best first */

static const char *const backend_names[BACKEND_COUNT] = {"cuda", "opencl"};

static const Backend *const backends[BACKEND_COUNT + 1] = {
#ifdef UNISORT_HAVE_CUDA
    [CUDA] = &us_backend_cuda,
#endif
#ifdef UNISORT_HAVE_OPENCL
    [OPENCL] = &us_backend_opencl,
#endif
    [BACKEND_COUNT] = NULL,
};

static atomic_bool was_found[UNISORT_DEVICE_CPU + 1];

typedef struct DeviceList {
    const Backend *backend;
    const unisort_device_info *devices;
    size_t count;
} DeviceList;

unisort_status us_backend_find(const char *name, const Backend **backend) {
    for (const Backend *const *at = backends; at < backends + BACKEND_COUNT; at++) {
        if (*at && strcmp((*at)->name, name) == 0) {
            *backend = *at;
            return UNISORT_OK;
        }
    }
    return US_FAIL(UNISORT_ERROR_NO_DEVICE,
                   "this build has no %s backend; rebuild unisort with -D%s=enabled", name, name);
}

static unisort_status list_devices(int backend, DeviceList *list) {
    *list = (DeviceList){0};
    US_TRY(us_backend_find(backend_names[backend], &list->backend));
    US_TRY(us_claim_drivers());
    return list->backend->enumerate(&list->devices, &list->count);
}

/* A backend without devices gets an empty list, and is no failure. */
static size_t try_listing(int backend, DeviceList *list) {
    us_mute_messages(true);
    list_devices(backend, list);
    us_mute_messages(false);
    return list->count;
}

/* The devices of the best backend that has any. With none at all, OpenCL names the cure. */
static unisort_status list_best_devices(DeviceList *list) {
    US_TRY(us_claim_drivers());
    return try_listing(CUDA, list) > 0 ? UNISORT_OK : list_devices(OPENCL, list);
}

/* "cuda" and "cuda:3" are CUDA's names. */
static bool belongs_to(const char *name, int backend) {
    size_t length = strlen(backend_names[backend]);
    if (strncmp(name, backend_names[backend], length) != 0)
        return false;
    const char *rest = name + length;
    if (rest[0] != ':')
        return rest[0] == '\0';
    size_t digits = strspn(rest + 1, "0123456789");
    return digits > 0 && rest[1 + digits] == '\0';
}

static unisort_status list_candidates(const char *name, DeviceList *list) {
    if (strcmp(name, "auto") == 0)
        return list_best_devices(list);
    if (strcmp(name, "cpu") == 0 || belongs_to(name, OPENCL))
        return list_devices(OPENCL, list);
    if (belongs_to(name, CUDA))
        return list_devices(CUDA, list);
    return US_INVALID(
        "\"%s\" is not a device name; use auto, cpu, cuda, cuda:N, opencl or opencl:N", name);
}

static bool answers_to(const unisort_device_info *device, const char *name) {
    if (strcmp(name, "cpu") == 0)
        return device->kind == UNISORT_DEVICE_CPU;
    return !strchr(name, ':') || strcmp(device->id, name) == 0;
}

static unisort_status find_named(const char *name, FoundDevice *found) {
    DeviceList list;
    US_TRY(list_candidates(name, &list));
    for (size_t index = 0; index < list.count; index++) {
        if (answers_to(&list.devices[index], name)) {
            *found = (FoundDevice){list.backend, index, &list.devices[index]};
            was_found[found->info->kind] = true;
            return UNISORT_OK;
        }
    }
    if (strcmp(name, "cpu") == 0)
        return US_FAIL(UNISORT_ERROR_NO_DEVICE, "OpenCL has no CPU device; install the package "
                                                "pocl-opencl-icd (Debian, Ubuntu)");
    return US_FAIL(UNISORT_ERROR_NO_DEVICE, "there is no device %s; `unisort devices` lists them",
                   name);
}

static const char *default_name(void) {
    const char *variable = getenv("UNISORT_DEVICE");
    return variable && *variable ? variable : "auto";
}

bool us_device_is_auto(const char *name) {
    return strcmp(name ? name : default_name(), "auto") == 0;
}

bool us_device_was_found(unisort_device_kind kind) {
    return was_found[kind];
}

unisort_status us_device_lookup(const char *name, FoundDevice *found) {
    unisort_status status = find_named(name ? name : default_name(), found);
    if (status != UNISORT_OK && !name && !us_device_is_auto(name))
        us_set_message("UNISORT_DEVICE=%s: %s", default_name(), unisort_last_error());
    return status;
}

unisort_status us_device_find(const char *name, const Backend **backend, size_t *index) {
    FoundDevice found;
    US_TRY(us_device_lookup(name, &found));
    *backend = found.backend;
    *index = found.index;
    return UNISORT_OK;
}

bool us_device_try(const char *name, FoundDevice *found) {
    us_mute_messages(true);
    unisort_status status = find_named(name, found);
    us_mute_messages(false);
    return status == UNISORT_OK;
}

static unisort_status list_all(DeviceList lists[BACKEND_COUNT], size_t *total) {
    *total = 0;
    for (int backend = 0; backend < BACKEND_COUNT; backend++)
        *total += try_listing(backend, &lists[backend]);
    return *total > 0 ? UNISORT_OK : list_best_devices(&lists[0]);
}

unisort_status unisort_device_count(size_t *count) {
    if (!count)
        return US_INVALID("count is NULL");
    DeviceList lists[BACKEND_COUNT];
    return list_all(lists, count);
}

unisort_status unisort_device_get(size_t index, unisort_device_info *info) {
    DeviceList lists[BACKEND_COUNT];
    size_t total;
    US_TRY(list_all(lists, &total));
    size_t first = 0;
    for (int backend = 0; backend < BACKEND_COUNT; backend++) {
        if (index - first < lists[backend].count)
            return us_export_device_info(&lists[backend].devices[index - first], info);
        first += lists[backend].count;
    }
    return US_FAIL(UNISORT_ERROR_NO_DEVICE, "there is no device at index %zu; the last is at %zu",
                   index, total - 1);
}
