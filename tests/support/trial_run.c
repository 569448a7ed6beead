/* Hands a trial's arrays to the library. */
#include "support/trial.h"

unisort_arrays trial_arrays(const Trial *trial) {
    return (unisort_arrays){.size = sizeof(unisort_arrays),
                            .keys_in = trial_items(trial, SLOT_KEYS_IN),
                            .keys_out = trial_items(trial, SLOT_KEYS_OUT),
                            .values_in = trial_items(trial, SLOT_VALUES_IN),
                            .values_out = trial_items(trial, SLOT_VALUES_OUT),
                            .indices = trial_items(trial, SLOT_INDICES),
                            .offsets = trial_items(trial, SLOT_OFFSETS),
                            .counts = trial_items(trial, SLOT_COUNTS),
                            .run_count = trial_items(trial, SLOT_RUN_COUNT)};
}

static unisort_buffer device_items(const Trial *trial, Slot slot) {
    const Array *array = &trial->arrays[home_of(trial, slot)];
    return (unisort_buffer){array->on_device.memory, array->on_device.offset + array->lead};
}

unisort_buffers trial_buffers(const Trial *trial) {
    return (unisort_buffers){.size = sizeof(unisort_buffers),
                             .keys_in = device_items(trial, SLOT_KEYS_IN),
                             .keys_out = device_items(trial, SLOT_KEYS_OUT),
                             .values_in = device_items(trial, SLOT_VALUES_IN),
                             .values_out = device_items(trial, SLOT_VALUES_OUT),
                             .indices = device_items(trial, SLOT_INDICES),
                             .offsets = device_items(trial, SLOT_OFFSETS),
                             .workspace = device_items(trial, SLOT_WORKSPACE),
                             .workspace_bytes = trial->arrays[SLOT_WORKSPACE].bytes,
                             .counts = device_items(trial, SLOT_COUNTS),
                             .run_count = device_items(trial, SLOT_RUN_COUNT)};
}

unisort_status trial_upload(Trial *trial, unisort_context *context, unisort_stream stream) {
    unisort_status status = UNISORT_OK;
    for (Array *array = trial->arrays; array < trial->arrays + SLOT_COUNT && !status; array++) {
        if (array->block && !array->on_device.memory)
            status = unisort_buffer_alloc(context, array_block_bytes(array), &array->on_device);
        if (array->block && !status)
            status = unisort_buffer_write(context, array->on_device, array->block,
                                          array_block_bytes(array), stream);
    }
    return status;
}

unisort_status trial_download(Trial *trial, unisort_context *context, unisort_stream stream) {
    unisort_status status = UNISORT_OK;
    for (Array *array = trial->arrays; array < trial->arrays + SLOT_COUNT && !status; array++)
        if (array->block)
            status = unisort_buffer_read(context, array->block, array->on_device,
                                         array_block_bytes(array), stream);
    return status;
}

void trial_free_buffers(Trial *trial, unisort_context *context) {
    for (Array *array = trial->arrays; array < trial->arrays + SLOT_COUNT; array++) {
        if (array->on_device.memory)
            unisort_buffer_free(context, array->on_device);
        array->on_device = (unisort_buffer){0};
    }
}

bool trial_passes(Trial *trial, unisort_context *context, const unisort_plan *plan,
                  unisort_stream stream) {
    if (!succeeded(trial_upload(trial, context, stream)))
        return false;
    const unisort_buffers buffers = trial_buffers(trial);
    return succeeded(unisort_plan_run(plan, &buffers, stream)) &&
           succeeded(trial_download(trial, context, stream)) && trial_is_right(trial);
}
