#include "mpi/placement.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const unisort_problem any_problem = {.size = sizeof any_problem, .key_type = UNISORT_U32};

/* ---- GPUs ---- */

static bool is_of_backend(const unisort_device_info *device, const char *backend) {
    return strncmp(device->id, backend, strlen(backend)) == 0;
}

/* NVIDIA's driver gives a card the same name under CUDA and OpenCL. */
static bool is_also_cuda(const unisort_device_info *devices, size_t count, size_t index) {
    for (size_t i = 0; i < count; i++) {
        if (is_of_backend(&devices[i], "cuda") && strcmp(devices[i].name, devices[index].name) == 0)
            return !is_of_backend(&devices[index], "cuda");
    }
    return false;
}

static bool is_dealt(const unisort_device_info *devices, size_t count, const char *backend,
                     size_t index) {
    return devices[index].kind == UNISORT_DEVICE_GPU && is_of_backend(&devices[index], backend) &&
           (*backend || !is_also_cuda(devices, count, index));
}

const unisort_device_info *us_deal_gpu(const unisort_device_info *devices, size_t count,
                                       const char *backend, size_t turn) {
    size_t cards = 0;
    for (size_t i = 0; i < count; i++)
        cards += is_dealt(devices, count, backend, i);
    if (cards == 0)
        return NULL;
    turn %= cards;
    for (size_t i = 0;; i++) {
        if (is_dealt(devices, count, backend, i) && turn-- == 0)
            return &devices[i];
    }
}

/* Leaves `device` as it is if there is no GPU to deal. */
static unisort_status take_gpu(const char *backend, size_t turn, unisort_device_info *device) {
    size_t count;
    US_TRY(us_from_core(unisort_device_count(&count)));
    unisort_device_info *devices = calloc(count, sizeof *devices);
    if (!devices)
        return US_NO_HOST_MEMORY();
    unisort_status status = UNISORT_OK;
    for (size_t i = 0; i < count && status == UNISORT_OK; i++) {
        devices[i].size = sizeof *devices;
        status = us_from_core(unisort_device_get(i, &devices[i]));
    }
    const unisort_device_info *gpu = us_deal_gpu(devices, count, backend, turn);
    if (gpu)
        *device = *gpu;
    free(devices);
    return status;
}

/* ---- Cores ---- */

uint32_t us_fair_threads(const cpu_set_t *cores, const int sharers[CPU_SETSIZE]) {
    double share = 0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        share += CPU_ISSET(core, cores) ? 1.0 / sharers[core] : 0;
    return share < 1 ? 1 : (uint32_t)(share + 0.5);
}

/* 0 if the system does not tell this rank's cores. */
static uint32_t share_cores(MPI_Comm host) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        CPU_ZERO(&cores);
    int sharers[CPU_SETSIZE];
    for (int core = 0; core < CPU_SETSIZE; core++)
        sharers[core] = CPU_ISSET(core, &cores) != 0;
    MPI_Allreduce(MPI_IN_PLACE, sharers, CPU_SETSIZE, MPI_INT, MPI_SUM, host);
    return CPU_COUNT(&cores) > 0 ? us_fair_threads(&cores, sharers) : 0;
}

/* PoCL would start a thread for every core of the host in each rank. Its only controls are two
 * variables, which it reads as it starts, and all versions know the first. The environment is the
 * application's, and its children's, so the variable stays there no longer than that. */
static void start_pocl(uint32_t threads) {
    static const char variable[] = "POCL_MAX_PTHREAD_COUNT";
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&has_started) || threads == 0 ||
        threads == sysconf(_SC_NPROCESSORS_ONLN) || getenv(variable) ||
        getenv("POCL_CPU_MAX_CU_COUNT"))
        return;
    char number[16];
    snprintf(number, sizeof number, "%u", threads);
    setenv(variable, number, false);
    unisort_host_device(&any_problem, "cpu",
                        &(unisort_device_info){.size = sizeof(unisort_device_info)});
    unsetenv(variable);
}

/* ---- Both ---- */

unisort_status us_place(const Team *team, const char *name, Placement *placement) {
    MPI_Comm host;
    int turn;
    MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &turn);
    uint32_t threads = share_cores(host);
    MPI_Comm_free(&host);

    const char *wanted = name ? name : getenv("UNISORT_DEVICE");
    wanted = wanted && *wanted ? wanted : "auto";
    if (strncmp(wanted, "cuda:", strlen("cuda:")) != 0) /* which needs no OpenCL */
        start_pocl(threads);

    /* This checks the name, and settles all that a GPU does not replace below. */
    *placement = (Placement){.device.size = sizeof placement->device};
    US_TRY(us_from_core(unisort_host_device(&any_problem, name, &placement->device)));

    placement->is_auto = strcmp(wanted, "auto") == 0;
    if (placement->is_auto)
        return take_gpu("", (size_t)turn, &placement->device);
    bool names_backend = strcmp(wanted, "cuda") == 0 || strcmp(wanted, "opencl") == 0;
    return names_backend ? take_gpu(wanted, (size_t)turn, &placement->device) : UNISORT_OK;
}
