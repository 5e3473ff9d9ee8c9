#include "gen/features.h"

#include "util/text.h"

#include <stdio.h>

static const char *const names[NAMED_FEATURE_COUNT] = {
#define FEATURE(id, name, percent) name,
#include "gen/features.def"
#undef FEATURE
};

bool features_empty(const FeatureSet *set) {
    return memcmp(set, &(FeatureSet){0}, sizeof *set) == 0;
}

const char *feature_name(Feature feature) {
    return feature < NAMED_FEATURE_COUNT ? names[feature]
                                         : op_info((OpId)(feature - NAMED_FEATURE_COUNT))->name;
}

uint32_t feature_needs(Feature feature) {
    switch (feature) {
    case FEATURE_INT64: return CAPABILITY_INT64;
    case FEATURE_INT128: return CAPABILITY_INT64 | CAPABILITY_PTX76;
    case FEATURE_FP16: return CAPABILITY_HALVES | CAPABILITY_SM80 | CAPABILITY_PTX76;
    case FEATURE_HALF: return CAPABILITY_HALVES;
    case FEATURE_GLOBAL: return CAPABILITY_UNRESTRICTED;
    case FEATURE_PRINTF: return CAPABILITY_CL12;
    case FEATURE_MASK: return CAPABILITY_SM70;
    case FEATURE_MATRIX: return CAPABILITY_SM75;
    case FEATURE_ASYNC:
    case FEATURE_MBARRIER: return CAPABILITY_SM80 | CAPABILITY_PTX76;
    case FEATURE_TEXTURE: return CAPABILITY_IMAGES;
    case FEATURE_SUBGROUP: return CAPABILITY_SUBGROUPS;
    default: return 0;
    }
}

uint32_t feature_constructs(Feature feature) {
    switch (feature) {
    case FEATURE_WARP: return HAS_WARPS;
    case FEATURE_SUBGROUP: return HAS_SUBGROUPS;
    case FEATURE_TRAP: return HAS_TRAPS;
    case FEATURE_PRINTF: return HAS_PRINTF;
    case FEATURE_FETCH: return HAS_FETCH;
    case FEATURE_MASK: return HAS_WARP_MASKS;
    case FEATURE_VOTE: return HAS_BARRIER_VOTES;
    case FEATURE_GROUP: return HAS_GROUP_ALGORITHMS;
    case FEATURE_INT128: return HAS_INT128;
    case FEATURE_FP16: return HAS_FP16;
    case FEATURE_MATRIX:
    case FEATURE_ASYNC:
    case FEATURE_MBARRIER: return HAS_INSTRUCTIONS;
    default: return 0;
    }
}

uint32_t scalar_needs(Scalar scalar) {
    if (scalar_is_float(scalar))
        return CAPABILITY_FLOAT_VALUES | (scalar == SCALAR_F64 ? CAPABILITY_DOUBLES : 0);
    return scalar_bits(scalar) == 64 ? CAPABILITY_INT64 : 0;
}

static bool refuse_name(const char *name, size_t length, Error *error) {
    char typed[61];
    snprintf(typed, sizeof typed, "%.*s", (int)MIN_OF(length, sizeof typed - 1), name);
    const char *all[FEATURE_COUNT];
    for (int each = 0; each < FEATURE_COUNT; each++)
        all[each] = feature_name((Feature)each);
    const char *nearest = text_nearest(typed, all, FEATURE_COUNT);
    if (nearest)
        return FAIL(error, "unknown feature '%s'; did you mean '%s'?", typed, nearest);
    Buffer known = {0};
    for (Feature each = 0; each < NAMED_FEATURE_COUNT; each++)
        buffer_printf(&known, "%s, ", names[each]);
    error_set(error, "unknown feature '%s': use %sor the name of an operation, such as neg or mul_hi", typed,
              buffer_text(&known));
    buffer_free(&known);
    return false;
}

static bool is_named(int feature, const char *name, size_t length) {
    const char *own = feature_name((Feature)feature);
    return strlen(own) == length && strncasecmp(own, name, length) == 0;
}

bool features_parse(const char *list, FeatureSet *set, Error *error) {
    static const char separators[] = ", \t";
    for (const char *at = list + strspn(list, separators); *at; at += strspn(at, separators)) {
        size_t length = strcspn(at, separators);
        int feature = 0;
        while (feature < FEATURE_COUNT && !is_named(feature, at, length))
            feature++;
        if (feature == FEATURE_COUNT)
            return refuse_name(at, length, error);
        features_add(set, (Feature)feature);
        at += length;
    }
    return true;
}

void features_print(Buffer *text, const FeatureSet *set) {
    const char *separator = "";
    for (int each = 0; each < FEATURE_COUNT; each++) {
        if (features_has(set, (Feature)each)) {
            buffer_printf(text, "%s%s", separator, feature_name((Feature)each));
            separator = ",";
        }
    }
}
