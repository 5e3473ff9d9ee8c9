// What commands print. main.c checks standard output once at the end, so a plain printf needs no check.
// Text from a compiler or a user goes through util/text.h on its way to a terminal.
#pragma once

#include "util/base.h"

#include <jansson.h>

// Prints "lanesmith: MESSAGE" on standard error, made safe for a terminal.
void output_note(const char *format, ...) PRINTF_LIKE(1, 2);
// The same, and returns `status`: `return output_fail(STATUS_USAGE, "%s", error.message);`
ExitStatus output_fail(ExitStatus status, const char *format, ...) PRINTF_LIKE(2, 3);

// Prints the value and a newline on standard output, and releases it. NULL is a broken invariant.
void output_json(json_t *value);
// A JSON string of any bytes, even those that are not UTF-8; null for NULL.
json_t *output_json_text(const char *text);
