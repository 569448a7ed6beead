// NumPy as a peer, in an embedded interpreter that works on the benchmark's own arrays.
#include "cpu_peers.hpp"

#ifdef BENCH_HAVE_PYTHON
#include <stdexcept>

#include <Python.h>

namespace {

// NumPy lets go of the interpreter's lock while it sorts, so the threads run side by side.
const char *const source = R"(
from concurrent.futures import ThreadPoolExecutor
import numpy as np

version = np.__version__
pool = ThreadPoolExecutor()

def share_out(work, rows, threads):
    return [work(rows)] if len(rows) == 1 else list(pool.map(work, np.array_split(rows, threads)))

def run_lengths(keys, with_inverse):
    starts = np.append(True, keys[1:] != keys[:-1])
    at = np.flatnonzero(starts)
    inverse = [np.cumsum(starts) - 1] if with_inverse else []
    return keys[at], *inverse, np.diff(at, append=len(keys))

def count_distinct(rows):
    rows.sort()
    return np.count_nonzero(rows[:, 1:] != rows[:, :-1], axis=1) + 1

# Each operation returns a function that gives its keys, indices and counts, and is not timed.
def sort(rows, threads, kind, **_):
    share_out(lambda part: part.sort(kind=kind), rows, threads)
    return lambda: (None, None, None)

def argsort(rows, threads, kind, **_):
    parts = share_out(lambda part: part.argsort(kind=kind), rows, threads)
    return lambda: (None, np.concatenate(parts), None)

def topk(rows, threads, k, largest, **_):
    kth, kept = (-k, np.s_[:, -k:]) if largest else (k - 1, np.s_[:, :k])
    parts = share_out(lambda part: part.argpartition(kth)[kept], rows, threads)
    best = lambda: np.sort(np.take_along_axis(rows, np.concatenate(parts), 1), kind="stable")
    return lambda: (best()[:, ::-1] if largest else best(), None, None)

def name_parts(found, inverse, counts):
    found = found if inverse or counts else [found]
    return lambda: (found[0], found[1] if inverse else None, found[-1] if counts else None)

def unique(rows, inverse, counts, **_):
    return name_parts(np.unique(rows[0], return_inverse=inverse, return_counts=counts), inverse, counts)

def runs(rows, inverse, **_):
    return name_parts(run_lengths(rows[0], inverse), inverse, True)

def distinct(rows, threads, **_):
    parts = share_out(count_distinct, rows, threads)
    return lambda: (None, None, np.concatenate(parts))

def run(operation, keys, dtype, row_length, options):
    global outputs
    outputs = globals()[operation](np.frombuffer(keys, dtype).reshape(-1, row_length), **options)

# Returns the number of keys.
def fetch(*places):
    global outputs
    arrays, outputs = outputs(), None
    for place, array in zip(places, arrays):
        if array is not None:
            np.frombuffer(place, array.dtype)[: array.size] = array.ravel()
    return 0 if arrays[0] is None else arrays[0].size
)";

PyObject *checked(PyObject *result) {
    if (!result) {
        PyErr_Print();
        throw std::runtime_error(
            "the NumPy peer failed; configure with -Dnumpy=disabled to skip it");
    }
    return result;
}

PyObject *module() {
    static PyObject *const loaded = [] {
        Py_InitializeEx(0);
        PyObject *code = checked(Py_CompileString(source, "peer", Py_file_input));
        return checked(PyImport_ExecCodeModule("peer", code));
    }();
    return loaded;
}

template <class Item> PyObject *view_of(std::vector<Item> &items) {
    static char nothing = 0;
    return PyMemoryView_FromMemory(items.empty() ? &nothing
                                                 : reinterpret_cast<char *>(items.data()),
                                   Py_ssize_t(items.size() * sizeof(Item)), PyBUF_WRITE);
}

void run(Workload &load, const char *kind, unsigned threads) {
    const Case &c = load.what;
    const std::string dtype = *unisort_type_name(c.type) + std::to_string(load.key_bytes);
    Py_DecRef(checked(PyObject_CallMethod(
        module(), "run", "sNsn{sI,ss,sn,si,si,si}", operation_name(c.operation), view_of(load.keys),
        dtype.c_str(), Py_ssize_t(load.row_length), "threads", threads, "kind", kind, "k",
        Py_ssize_t(c.k), "largest", int(c.largest), "inverse", int(c.payload_size != 0), "counts",
        int(c.count_size != 0))));
}

void fetch(Workload &load) {
    PyObject *keys = checked(PyObject_CallMethod(module(), "fetch", "NNN", view_of(load.keys_out),
                                                 view_of(load.indices), view_of(load.counts)));
    load.run_count = PyLong_AsSize_t(keys);
    Py_DecRef(keys);
}

} // namespace

// It has no bf16, and no way to sort segments but a loop in Python. Its default argsort is not
// stable and its argpartition is not even sorted, and they count as peers all the same.
void add_numpy(std::vector<Contender> &contenders, Workload &load, unsigned threads) {
    if (load.what.type == UNISORT_BF16 || !load.row_length)
        return;
    auto add = [&](const char *name, const char *kind, bool stable) {
        contenders.push_back({name, stable, [&load, kind, threads] { run(load, kind, threads); },
                              [&load] { fetch(load); }});
    };
    add("numpy", "quicksort", load.what.finds_runs());
    if (load.what.is_sort())
        add("numpy-stable", "stable", true);
}

std::string numpy_version() {
    PyObject *version = checked(PyObject_GetAttrString(module(), "version"));
    return std::string("NumPy ") + PyUnicode_AsUTF8(version);
}
#else
void add_numpy(std::vector<Contender> & /*contenders*/, Workload & /*load*/, unsigned /*threads*/) {
}

std::string numpy_version() {
    return "no NumPy in this build";
}
#endif
