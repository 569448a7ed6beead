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

def run(keys, dtype, row_length, argsort, kind, threads):
    rows = np.frombuffer(keys, dtype).reshape(-1, row_length)
    work = lambda part: part.argsort(kind=kind) if argsort else part.sort(kind=kind)
    global parts
    parts = [work(rows)] if len(rows) == 1 else list(pool.map(work, np.array_split(rows, threads)))

def fetch(indices):
    np.concatenate([part.ravel() for part in parts], out=np.frombuffer(indices, np.int64))
    parts.clear()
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
    return PyMemoryView_FromMemory(reinterpret_cast<char *>(items.data()),
                                   Py_ssize_t(items.size() * sizeof(Item)), PyBUF_WRITE);
}

} // namespace

// It has no bf16, and no way to sort segments but a loop in Python. Its default argsort is not
// stable, and counts as a peer all the same.
void add_numpy(std::vector<Contender> &contenders, Workload &load, unsigned threads) {
    if (load.what.type == UNISORT_BF16 || !load.row_length)
        return;
    std::string dtype = *unisort_type_name(load.what.type) + std::to_string(load.key_bytes);
    for (bool stable : {false, true}) {
        auto run = [&load, peer = module(), dtype, stable, threads] {
            Py_DecRef(checked(PyObject_CallMethod(peer, "run", "NsnisI", view_of(load.keys),
                                                  dtype.c_str(), Py_ssize_t(load.row_length),
                                                  int(load.argsort),
                                                  stable ? "stable" : "quicksort", threads)));
        };
        auto fetch = [&load] {
            if (load.argsort)
                Py_DecRef(
                    checked(PyObject_CallMethod(module(), "fetch", "N", view_of(load.indices))));
        };
        contenders.push_back({stable ? "numpy-stable" : "numpy", stable, run, fetch});
    }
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
