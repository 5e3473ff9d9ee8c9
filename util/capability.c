#include "util/capability.h"

#include <string.h>

const char *capability_name(unsigned index) {
    static const char *const names[CAPABILITY_COUNT] = {
        "doubles",  "exact-floats", "images",       "subgroups", "sm80",           "sm90",   "exact-doubles",
        "language", "int64",        "float-values", "unfused",   "exact-division", "halves", "unrestricted",
        "cl1.2",    "sm50",         "sm61",         "sm70",      "sm72",           "sm75",   "ptx7.6",
        "ptx8.0",   "udot4",        "sdot4",        "ptx8.4"};
    REQUIRE(index < CAPABILITY_COUNT);
    return names[index];
}

uint32_t capabilities_extra(uint32_t mask) {
    return mask & ~(CAPABILITIES_USUAL | (mask & CAPABILITY_EXACT_FLOATS ? CAPABILITY_EXACT_DOUBLES : 0));
}

void capabilities_print(Buffer *text, uint32_t mask, const char *separator) {
    for (unsigned i = 0; i < CAPABILITY_COUNT; i++) {
        if (mask >> i & 1)
            buffer_printf(text, "%s%s", capability_name(i), mask >> i > 1 ? separator : "");
    }
}

bool capabilities_parse(const char *names, uint32_t *mask) {
    for (size_t length; *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        unsigned i = 0;
        while (strlen(capability_name(i)) != length || strncmp(capability_name(i), names, length) != 0) {
            if (++i == CAPABILITY_COUNT)
                return false;
        }
        *mask |= 1u << i;
    }
    return true;
}
