/* Programs of the caller, run beside sorts. */
#include "core/context.h"
