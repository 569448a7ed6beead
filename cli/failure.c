#include "failure.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void failure_set(Failure *failure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->cause, sizeof failure->cause, format, arguments);
    va_end(arguments);
    /* A cause may quote a damaged file. */
    for (char *letter = failure->cause; *letter; letter++) {
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    }
}
