/* unisort._native: the C API, with arrays given as buffers or DLPack capsules. _native.pyi lists
 * the functions. The module has no state, and the GIL is released whenever a driver may be called.
 */
#include <Python.h>
#include <stdbool.h>

#include <unisort/unisort.h>

#include "copy.h"
#include "dlpack.h"

static const char CONTEXT_NAME[] = "unisort.context";
static const char PLAN_NAME[] = "unisort.plan";

static PyObject *raise_status(unisort_status status) {
    PyObject *type = status == UNISORT_ERROR_INVALID         ? PyExc_ValueError
                     : status == UNISORT_ERROR_OUT_OF_MEMORY ? PyExc_MemoryError
                                                             : PyExc_RuntimeError;
    return PyErr_Format(type, "%s", unisort_last_error());
}

static PyObject *none_or_raise(unisort_status status) {
    return status == UNISORT_OK ? Py_NewRef(Py_None) : raise_status(status);
}

/* For "O&". The fields are those of _native.Problem. */
static int parse_problem(PyObject *fields, void *result) {
    unisort_problem *problem = result;
    *problem = (unisort_problem){.size = sizeof *problem};
    return PyArg_ParseTuple(fields, "iiiiKKKIKKK", &problem->operation, &problem->key_type,
                            &problem->direction, &problem->algorithm, &problem->count,
                            &problem->row_length, &problem->segment_count, &problem->value_size,
                            &problem->k, &problem->extras, &problem->memory_limit);
}

/* ---- The arrays of a call, in the order of _native.Arrays ---- */

enum { KEYS_IN, VALUES_IN, OFFSETS, KEYS_OUT, VALUES_OUT, INDICES, COUNTS, RUN_COUNT, WORKSPACE };
enum { FIRST_OUTPUT = KEYS_OUT, ARRAY_COUNT = WORKSPACE + 1 };

typedef struct Arrays {
    void *at[ARRAY_COUNT];
    Py_buffer views[ARRAY_COUNT];
} Arrays;

static bool refuse(const char *cause) {
    PyErr_SetString(PyExc_BufferError, cause);
    return false;
}

static bool locate_tensor(PyObject *capsule, int gpu, bool is_written, void **address) {
    Tensor tensor;
    if (!read_dlpack(capsule, &tensor))
        return false;
    if (tensor.gpu != gpu)
        return refuse("an array's memory is not on the device that its framework names");
    if (!tensor.is_contiguous)
        return refuse("an array is not in C order");
    if (is_written && tensor.is_read_only)
        return refuse("an output is read-only");
    *address = tensor.first_item;
    return true;
}

static bool locate(PyObject *object, int gpu, int role, Arrays *arrays) {
    bool is_written = role >= FIRST_OUTPUT;
    if (gpu != ON_HOST || PyCapsule_CheckExact(object))
        return locate_tensor(object, gpu, is_written, &arrays->at[role]);
    int flags = PyBUF_C_CONTIGUOUS | (is_written ? PyBUF_WRITABLE : 0);
    if (PyObject_GetBuffer(object, &arrays->views[role], flags) != 0)
        return false;
    arrays->at[role] = arrays->views[role].buf;
    return true;
}

static void release_arrays(Arrays *arrays) {
    for (int role = 0; role < ARRAY_COUNT; role++)
        PyBuffer_Release(&arrays->views[role]);
}

static bool acquire_arrays(PyObject *list, int gpu, Arrays *arrays) {
    *arrays = (Arrays){0};
    for (int role = 0; role < ARRAY_COUNT; role++) {
        PyObject *object = PyList_GetItem(list, role);
        if (!object || (object != Py_None && !locate(object, gpu, role, arrays))) {
            release_arrays(arrays);
            return false;
        }
    }
    return true;
}

/* ---- Host arrays ---- */

static PyObject *parse_memory_limit(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text;
    if (!PyArg_ParseTuple(arguments, "s", &text))
        return NULL;
    uint64_t bytes;
    unisort_status status = unisort_parse_memory_limit(text, &bytes);
    return status == UNISORT_OK ? PyLong_FromUnsignedLongLong(bytes) : raise_status(status);
}

/* Lets Ctrl-C end a call in chunks. */
static int check_signals(void *thread, double Py_UNUSED(done)) {
    PyEval_RestoreThread(thread);
    bool has_raised = PyErr_Occurred() || PyErr_CheckSignals() != 0;
    PyEval_SaveThread();
    return has_raised;
}

static PyObject *run_host(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unisort_problem problem;
    PyObject *list;
    const char *device;
    Arrays given;
    if (!PyArg_ParseTuple(arguments, "O&Oz", parse_problem, &problem, &list, &device) ||
        !acquire_arrays(list, ON_HOST, &given))
        return NULL;
    unisort_arrays arrays = {
        .size = sizeof arrays,
        .keys_in = given.at[KEYS_IN],
        .keys_out = given.at[KEYS_OUT],
        .values_in = given.at[VALUES_IN],
        .values_out = given.at[VALUES_OUT],
        .indices = given.at[INDICES],
        .offsets = given.at[OFFSETS],
        .counts = given.at[COUNTS],
        .run_count = given.at[RUN_COUNT],
        .progress = check_signals,
    };
    PyThreadState *thread = arrays.progress_context = PyEval_SaveThread();
    unisort_status status = unisort_run_host(&problem, &arrays, device);
    PyEval_RestoreThread(thread);
    release_arrays(&given);
    return PyErr_Occurred() ? NULL : none_or_raise(status);
}

static bool copy_views(const Py_buffer *to, const Py_buffer *from) {
    if (to->len != from->len || from->itemsize > MAX_ITEM_BYTES)
        return refuse("the arrays differ in size, or their items are too large");
    if (from->len > 0) {
        PyThreadState *thread = PyEval_SaveThread();
        copy_to_c_order(to->buf, from);
        PyEval_RestoreThread(thread);
    }
    return true;
}

static PyObject *copy(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *target;
    PyObject *source;
    Py_buffer to = {0};
    Py_buffer from = {0};
    bool copied = PyArg_ParseTuple(arguments, "OO", &target, &source) &&
                  PyObject_GetBuffer(target, &to, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE) == 0 &&
                  PyObject_GetBuffer(source, &from, PyBUF_STRIDES) == 0 && copy_views(&to, &from);
    PyBuffer_Release(&to);
    PyBuffer_Release(&from);
    return copied ? Py_NewRef(Py_None) : NULL;
}

/* ---- Devices ---- */

static PyObject *describe_device(size_t index) {
    unisort_device_info info = {.size = sizeof info};
    unisort_status status = unisort_device_get(index, &info);
    if (status != UNISORT_OK)
        return raise_status(status);
    return Py_BuildValue("sNsIK", info.id, PyUnicode_FromFormat("%s", info.name),
                         info.kind == UNISORT_DEVICE_GPU ? "gpu" : "cpu", info.compute_units,
                         (unsigned long long)info.memory_bytes);
}

static PyObject *devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    size_t count;
    PyThreadState *thread = PyEval_SaveThread();
    unisort_status status = unisort_device_count(&count);
    PyEval_RestoreThread(thread);
    if (status != UNISORT_OK)
        return raise_status(status);

    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *device = describe_device(i);
        if (!device || PyList_SetItem(list, (Py_ssize_t)i, device) != 0)
            Py_CLEAR(list);
    }
    return list;
}

/* A context is never destroyed: its kernels may still be running when the interpreter ends. */
static PyObject *open_context(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *device;
    if (!PyArg_ParseTuple(arguments, "s", &device))
        return NULL;
    unisort_context *context;
    PyThreadState *thread = PyEval_SaveThread();
    unisort_status status = unisort_context_create(device, &context);
    PyEval_RestoreThread(thread);
    return status == UNISORT_OK ? PyCapsule_New(context, CONTEXT_NAME, NULL) : raise_status(status);
}

/* ---- Device arrays ---- */

static int parse_context(PyObject *capsule, void *result) {
    return (*(void **)result = PyCapsule_GetPointer(capsule, CONTEXT_NAME)) != NULL;
}

static int parse_plan(PyObject *capsule, void *result) {
    return (*(void **)result = PyCapsule_GetPointer(capsule, PLAN_NAME)) != NULL;
}

static void destroy_plan(PyObject *capsule) {
    unisort_plan_destroy(PyCapsule_GetPointer(capsule, PLAN_NAME));
}

static PyObject *make_plan(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unisort_context *context;
    unisort_problem problem;
    if (!PyArg_ParseTuple(arguments, "O&O&", parse_context, &context, parse_problem, &problem))
        return NULL;
    unisort_plan *plan;
    PyThreadState *thread = PyEval_SaveThread();
    unisort_status status = unisort_plan_create(context, &problem, &plan);
    PyEval_RestoreThread(thread);
    if (status != UNISORT_OK)
        return raise_status(status);

    PyObject *capsule = PyCapsule_New(plan, PLAN_NAME, destroy_plan);
    if (capsule)
        return Py_BuildValue("NK", capsule, (unsigned long long)unisort_plan_workspace_bytes(plan));
    unisort_plan_destroy(plan);
    return NULL;
}

static PyObject *run_plan(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unisort_plan *plan;
    PyObject *list;
    int gpu;
    unsigned long long stream;
    Arrays given;
    if (!PyArg_ParseTuple(arguments, "O&OiK", parse_plan, &plan, &list, &gpu, &stream) ||
        !acquire_arrays(list, gpu, &given))
        return NULL;
    unisort_buffers buffers = {
        .size = sizeof buffers,
        .keys_in.memory = given.at[KEYS_IN],
        .keys_out.memory = given.at[KEYS_OUT],
        .values_in.memory = given.at[VALUES_IN],
        .values_out.memory = given.at[VALUES_OUT],
        .indices.memory = given.at[INDICES],
        .offsets.memory = given.at[OFFSETS],
        .counts.memory = given.at[COUNTS],
        .run_count.memory = given.at[RUN_COUNT],
        .workspace.memory = given.at[WORKSPACE],
        .workspace_bytes = unisort_plan_workspace_bytes(plan),
    };
    PyThreadState *thread = PyEval_SaveThread();
    unisort_status status = unisort_plan_run(plan, &buffers, (unisort_stream)(uintptr_t)stream);
    PyEval_RestoreThread(thread);
    release_arrays(&given);
    return none_or_raise(status);
}

/* ---- The module ---- */

static PyObject *version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    return PyUnicode_FromString(unisort_version());
}

static PyMethodDef functions[] = {
    {"copy", copy, METH_VARARGS, NULL},
    {"devices", devices, METH_NOARGS, NULL},
    {"make_plan", make_plan, METH_VARARGS, NULL},
    {"open_context", open_context, METH_VARARGS, NULL},
    {"parse_memory_limit", parse_memory_limit, METH_VARARGS, NULL},
    {"run_host", run_host, METH_VARARGS, NULL},
    {"run_plan", run_plan, METH_VARARGS, NULL},
    {"version", version, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "unisort._native",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void) {
    return PyModuleDef_Init(&definition);
}
