/* Copying a strided host array into C order. Sorting along any axis but the last needs this twice,
 * and NumPy's own copy would take most of the time. */
#ifndef UNISORT_PYTHON_COPY_H
#define UNISORT_PYTHON_COPY_H

#include <Python.h>

enum { MAX_ITEM_BYTES = 16 };

/* `from` has strides and at least one item, and `to` has room for all. Needs no GIL. */
void copy_to_c_order(void *to, const Py_buffer *from);

#endif
