// With no argument, prints each planted fault's name, harm and summary. Given PTX files, prints each one's
// path with the name of each fault that would strike it.
#include "tests/standin_nvrtc/plant.h"
#include "util/files.h"

#include <stdio.h>

static void print_faults(void) {
    static const char *const harms[] = {"wrong-code", "compiler-crash", "compiler-hang"};
    for (const Fault *fault = planted_faults; fault->name; fault++) {
        if (fault->summary)
            printf("%s\t%s\t%s\n", fault->name, harms[fault->harm], fault->summary);
    }
}

static bool print_strikes(const char *path, Error *error) {
    Buffer ptx = {0};
    bool was_read = file_read(path, PTX_MAX_TEXT, &ptx, error);
    for (const Fault *fault = planted_faults; was_read && fault->name; fault++) {
        Buffer planted = {0};
        if (fault->summary && faults_plant(buffer_text(&ptx), fault->name, &planted))
            printf("%s\t%s\n", path, fault->name);
        buffer_free(&planted);
    }
    buffer_free(&ptx);
    return was_read;
}

int main(int argc, char **argv) {
    if (argc == 1)
        print_faults();
    for (int i = 1; i < argc; i++) {
        Error error;
        if (!print_strikes(argv[i], &error)) {
            fprintf(stderr, "planted-faults: %s\n", error.message);
            return STATUS_USAGE;
        }
    }
    return STATUS_CLEAN;
}
