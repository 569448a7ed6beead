/* What the examples print: errors, JSON, and text that came from users. */
#ifndef UNISORT_EXAMPLES_REPORT_H
#define UNISORT_EXAMPLES_REPORT_H

#include "failure.h"

#ifdef HAVE_JSON
#include <json_object.h>
#endif

/* Prints "PROGRAM: FILE: CAUSE" on standard error. */
void report_failure(const Failure *failure);

/* Flushes standard output, and fails if any of it was lost. */
bool report_flush(Failure *failure);

/* A copy to free, in which control codes and bytes that are not UTF-8 are question marks. */
char *printable_copy(const char *text);

/* Fails in a build without json-c. Code that makes JSON goes under #ifdef HAVE_JSON. */
bool json_available(Failure *failure);

#ifdef HAVE_JSON
/* Bytes that are not UTF-8 become question marks. */
json_object *json_text(const char *text);

/* With the fewest digits that give the value back; null if it is not finite. */
json_object *json_number(double value);

/* Prints the object as one line, and frees it. */
void json_print(json_object *object);
#endif

#endif
