#include "tests/unit.h"
#include "util/join.h"

#include <string.h>

static void opencl_names_at_file_scope_are_renamed(NO_STATE) {
    const char *source = "// expect: 1\n"
                         "#pragma OPENCL FP_CONTRACT OFF\n"
                         "typedef struct __attribute__((aligned(8))) {\n"
                         "    uint member;\n"
                         "} S0;\n"
                         "constant uint c0[2] = {1, 2};\n"
                         "uint f(uint a) { uchar p[2] __attribute__((aligned(2))); return a; }\n"
                         "__attribute__((noinline)) uint f_0(uint a) {\n"
                         "}\n"
                         "kernel void k(global uint *out) {\n"
                         "}\n";
    const char *renames = "#define S0 of0_S0\n#define c0 of0_c0\n#define f of0_f\n#define f_0 of0_f_0\n"
                          "#define k k_0\n// expect";
    Arena arena = {0};
    const char *joined = join_sources(&arena, LANG_OPENCL, (const char *[]){source, source}, 2);
    assert_memory_equal(joined, renames, strlen(renames));
    assert_non_null(strstr(joined, "#undef k\n#define S0 of1_S0\n"));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(opencl_names_at_file_scope_are_renamed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
