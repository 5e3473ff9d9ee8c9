#include "exec/backend/capabilities.h"

#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint32_t lost_to_arch(unsigned arch) {
    return (arch < 35 ? CAPABILITY_LANGUAGE : 0) | (arch < 50 ? CAPABILITY_SM50 : 0) |
           (arch < 61 ? CAPABILITY_SM61 : 0) | (arch < 70 ? CAPABILITY_SM70 : 0) |
           (arch < 72 ? CAPABILITY_SM72 : 0) | (arch < 75 ? CAPABILITY_SM75 : 0) |
           (arch < 80 ? CAPABILITY_SM80 : 0) | (arch < 90 ? CAPABILITY_SM90 : 0);
}

uint32_t lost_to_toolkit(unsigned version) {
    return (version < 1106 ? CAPABILITY_PTX76 : 0) | (version < 1200 ? CAPABILITY_PTX80 : 0) |
           (version < 1204 ? CAPABILITY_PTX84 : 0);
}

enum {
    FLUSHED_FLOATS = CAPABILITY_EXACT_FLOATS,
    INEXACT = CAPABILITIES_EXACT,
    // Even a move may then lose a NaN, an infinity or the sign of a zero.
    NO_FLOATS = CAPABILITIES_EXACT | CAPABILITY_DOUBLES | CAPABILITY_FLOAT_VALUES,
    OLD_OPENCL = CAPABILITY_CL12 | CAPABILITY_IMAGES,
};

// Each list has spaces between its words. The first row that fits an option decides.
static const struct {
    const char *names;  // without their dashes
    const char *values; // NULL for any, or none
    uint32_t lost;
} rules[] = {
    {"use_fast_math", NULL, FLUSHED_FLOATS | CAPABILITY_EXACT_DIVISION | CAPABILITY_UNFUSED},
    {"ftz", "false 0", 0},
    {"ftz fgpu-flush-denormals-to-zero fcuda-flush-denormals-to-zero", NULL, FLUSHED_FLOATS},
    {"fdenormal-fp-math fdenormal-fp-math-f32", "ieee", 0},
    {"fdenormal-fp-math-f32", NULL, FLUSHED_FLOATS},
    {"cl-denorms-are-zero fdenormal-fp-math", NULL, INEXACT},
    {"prec-div prec-sqrt", "true 1", 0},
    {"prec-div prec-sqrt nvptx-prec-divf32 nvptx-prec-sqrtf32 fno-hip-fp32-correctly-rounded-divide-sqrt",
     NULL, CAPABILITY_EXACT_DIVISION},
    {"fmad fma ffp-contract", "false 0 off", 0},
    {"fmad fma ffp-contract cl-mad-enable", NULL, CAPABILITY_UNFUSED},
    {"freciprocal-math fassociative-math fapprox-func fgpu-approx-transcendentals "
     "fcuda-approx-transcendentals",
     NULL, INEXACT},
    {"ffp-model fp-model", "strict", 0},
    {"ffp-model fp-model", "precise", CAPABILITY_UNFUSED},
    {"cl-fast-relaxed-math cl-unsafe-math-optimizations cl-finite-math-only cl-no-signed-zeros ffast-math "
     "Ofast "
     "funsafe-math-optimizations ffinite-math-only fno-signed-zeros fno-honor-nans fno-honor-infinities "
     "ffp-model fp-model",
     NULL, NO_FLOATS},
    {"cl-single-precision-constant fsingle-precision-constant", NULL, CAPABILITY_DOUBLES},
    {"std", "c++11 c++14", NO_FLOATS}, // these have no hexadecimal float literals
    {"restrict", NULL, CAPABILITY_UNRESTRICTED},
    // A kernel with sub-groups asks for 3.0 itself.
    {"cl-std std", "CL3.0", 0},
    {"cl-std std", "CL1.2 CL2.0", CAPABILITY_SUBGROUPS},
    {"cl-std std", "CL1.1", CAPABILITY_SUBGROUPS | OLD_OPENCL},
    {"cl-std std", "CL CL1.0 CLC++ CLC++1.0 CLC++2021 c++98 c++03 gnu++98 gnu++03", CAPABILITY_LANGUAGE},
};

// -gencode has arch= and code= inside it.
static const char arch_options[] =
    "arch code gpu-architecture gpu-code gpu-name cuda-gpu-arch offload-arch march mcpu cl-nv-arch";

static bool is_among(const char *word, const char *list) {
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (strlen(word) == length && strncasecmp(word, list, length) == 0)
            return true;
    }
    return false;
}

uint32_t lost_to_amd_arch(const char *arch) {
    static const char without_dots[] =
        "gfx900 gfx902 gfx904 gfx909 gfx90c gfx9-generic gfx1010 gfx1013 gfx10-1-generic";
    static const char *const without_images[] = {"gfx94", "gfx95", "gfx9-4", "gfx125", "gfx12-5"};
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(arch, ":"), arch); // features follow the colon
    bool is_named = text_starts_with(name, "gfx");
    uint32_t lost = is_named ? 0 : CAPABILITY_IMAGES;
    if (!is_named || is_among(name, without_dots))
        lost |= CAPABILITY_UDOT4 | CAPABILITY_SDOT4;
    else if (name[3] != '9' && name[3] != '1')
        lost |= CAPABILITY_LANGUAGE;
    else if (name[3] == '1' && name[4] != '0')
        lost |= CAPABILITY_SDOT4;
    for (size_t i = 0; i < COUNT_OF(without_images); i++)
        lost |= text_starts_with(name, without_images[i]) ? CAPABILITY_IMAGES : 0;
    return lost;
}

static uint32_t lost_to_option(const char *word, const char *value) {
    const char *name = word + strspn(word, "-");
    if (is_among(name, arch_options) &&
        (text_starts_with(value, "sm_") || text_starts_with(value, "compute_")))
        return lost_to_arch((unsigned)strtoul(strchr(value, '_') + 1, NULL, 10));
    if (is_among(name, arch_options) && text_starts_with(value, "gfx"))
        return lost_to_amd_arch(value) & ~CAPABILITY_LANGUAGE; // OpenCL C runs on any
    for (size_t i = 0; name != word && i < COUNT_OF(rules); i++) {
        if (is_among(name, rules[i].names) && (!rules[i].values || is_among(value, rules[i].values)))
            return rules[i].lost;
    }
    return 0;
}

uint32_t lost_to_options(const char *options) {
    static const char separators[] = " \t\r\n=,\"'[]";
    char *words = checked_strdup(options ? options : ""), *rest;
    uint32_t lost = 0;
    for (const char *word = strtok_r(words, separators, &rest), *next; word; word = next) {
        next = strtok_r(NULL, separators, &rest);
        lost |= lost_to_option(word, next ? next : "");
    }
    free(words);
    return lost;
}
