// A report is a line at the margin, and then indented lines up to the next such line:
//
//     Invalid write of size 4 at global memory address 0x2000000000010
//         Kernel: k
//         Entity: Global(4,0,0) Local(4,0,0) Group(0,0,0)
//           store i32 ...
//         At line 5 (column 12) of input.cl:
#include "exec/pool/oclgrind.h"

#include "util/text.h"

#include <stdlib.h>

// The kinds are named as the PTX interpreter names them.
static const char *report_kind(const char *line) {
    static const char *const kinds[][2] = {
        {"data race", "race"},
        {"Invalid read", "out-of-bounds"},
        {"Invalid write", "out-of-bounds"},
        {"exceeds static array size", "out-of-bounds"},
        {"naligned", "misaligned"},
        {"not aligned", "misaligned"},
        {"divergence detected", "divergent-barrier"},
        {"ninitialized", "uninitialised"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds) && line[0] != '\t'; i++)
        if (strstr(line, kinds[i][0]))
            return kinds[i][1];
    return NULL;
}

static void add_place(const char *line, Buffer *summary) {
    const char *thread = strstr(line, "Global("), *group = strstr(line, "Work-group: ");
    if (thread) {
        thread += strlen("Global");
        buffer_printf(summary, "; thread %.*s)", (int)strcspn(thread, ")"), thread);
    } else if (group) {
        buffer_printf(summary, "; group %s", group + strlen("Work-group: "));
    } else if (text_starts_with(line, "\tAt line ")) {
        buffer_printf(summary, " at line %ld", strtol(line + strlen("\tAt line "), NULL, 10));
    } else if (text_starts_with(line, "\tOnly ")) {
        buffer_printf(summary, "; only %s", line + strlen("\tOnly "));
    }
}

bool oclgrind_find_report(const char *log, Buffer *summary) {
    char *copy = checked_strdup(log), *rest = NULL;
    const char *kind = NULL;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (kind && line[0] != '\t' && line[0] != ' ')
            break;
        if (kind) {
            add_place(line, summary);
            continue;
        }
        kind = report_kind(line);
        const char *address = strstr(line, " address 0x"); // it means nothing to a reader
        if (kind)
            buffer_printf(summary, "%s: %.*s", kind, (int)(address ? (size_t)(address - line) : strlen(line)),
                          line);
    }
    free(copy);
    return kind != NULL;
}

bool oclgrind_gave_up(const char *log) {
    return strstr(log, "OCLGRIND FATAL ERROR") != NULL;
}
