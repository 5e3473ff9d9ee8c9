#include "gen/generate/policy.h"

#include "util/hash.h"

static const uint32_t feature_percents[NAMED_FEATURE_COUNT] = {
#define FEATURE(id, name, percent) [FEATURE_##id] = (percent),
#include "gen/features.def"
#undef FEATURE
};

// In their place for assembly. Its aggregates are long runs of plain moves, and an assembler goes wrong in
// its rules for single instructions, in branches that it turns into guards, and in loops.
static const uint32_t assembly_percents[NAMED_FEATURE_COUNT] = {
    [FEATURE_STRUCT] = 6,  [FEATURE_PUN] = 6,       [FEATURE_UNION] = 4,     [FEATURE_VECTOR] = 8,
    [FEATURE_POINTER] = 8, [FEATURE_CALL] = 15,     [FEATURE_DIVISION] = 12, [FEATURE_WIDEN] = 40,
    [FEATURE_BITS] = 45,   [FEATURE_SATURATE] = 25, [FEATURE_ROUNDING] = 12, [FEATURE_HALF] = 10,
    [FEATURE_VIDEO] = 4,   [FEATURE_BRANCH] = 80,   [FEATURE_LOOP] = 65,     [FEATURE_GOTO] = 30,
    [FEATURE_BOOL] = 30,   [FEATURE_ASM] = 60};

// A feature brings along, this often, another that gives it something to work on. Later rows build on earlier
// ones.
static const struct {
    Feature feature, companion;
    uint32_t percent;
} companions[] = {
    {FEATURE_WIDEN, FEATURE_INT64, 80},      {FEATURE_WIDEN, FEATURE_INT16, 50},
    {FEATURE_WIDEN, FEATURE_INT8, 30},       {FEATURE_WIDEN, FEATURE_LOOP, 60},
    {FEATURE_SHIFT, FEATURE_BITWISE, 90},    {FEATURE_SHIFT, FEATURE_TEXTURE, 15},
    {FEATURE_SHIFT, FEATURE_CONSTANT, 15},   {FEATURE_BITCAST, FEATURE_BITWISE, 90},
    {FEATURE_BITCAST, FEATURE_STRUCT, 30},   {FEATURE_BITCAST, FEATURE_INT64, 30},
    {FEATURE_STRUCT, FEATURE_CALL, 65},      {FEATURE_STRUCT, FEATURE_LOOP, 70},
    {FEATURE_STRUCT, FEATURE_BRANCH, 90},    {FEATURE_STRUCT, FEATURE_POINTER, 50},
    {FEATURE_PUN, FEATURE_UNION, 100},       {FEATURE_PUN, FEATURE_SHARED, 85},
    {FEATURE_PUN, FEATURE_VECTOR, 80},       {FEATURE_PUN, FEATURE_INT64, 50},
    {FEATURE_SUBGROUP, FEATURE_ATOMIC, 100}, {FEATURE_ATOMIC, FEATURE_SHARED, 70},
    {FEATURE_BARRIER, FEATURE_SHARED, 85},   {FEATURE_BARRIER, FEATURE_LOOP, 60},
    {FEATURE_SHARED, FEATURE_BARRIER, 80},   {FEATURE_GLOBAL, FEATURE_BARRIER, 50},
    {FEATURE_ROUNDING, FEATURE_FLOAT, 100},  {FEATURE_ROUNDING, FEATURE_ASM, 50},
    {FEATURE_HALF, FEATURE_ASM, 100},        {FEATURE_HALF, FEATURE_INT16, 80},
    {FEATURE_HALF, FEATURE_FLOAT, 50},       {FEATURE_VIDEO, FEATURE_ASM, 100},
    {FEATURE_JUMP, FEATURE_LOOP, 80},        {FEATURE_POINTER, FEATURE_CALL, 40},
    {FEATURE_ENDLESS, FEATURE_CALL, 30},     {FEATURE_ENDLESS, FEATURE_PRINTF, 20},
    {FEATURE_TRAP, FEATURE_PRINTF, 20},      {FEATURE_FETCH, FEATURE_BARRIER, 50},
    {FEATURE_MASK, FEATURE_FETCH, 20},       {FEATURE_FP16, FEATURE_FLOAT, 50},
    {FEATURE_MATRIX, FEATURE_ASYNC, 30},     {FEATURE_MBARRIER, FEATURE_ASYNC, 50},
    {FEATURE_ASYNC, FEATURE_BARRIER, 80},    {FEATURE_MATRIX, FEATURE_SHARED, 60},
    {FEATURE_MATRIX, FEATURE_BARRIER, 90},   {FEATURE_MATRIX, FEATURE_LOOP, 60},
    {FEATURE_MATRIX, FEATURE_FLOAT, 25},     {FEATURE_MATRIX, FEATURE_HALF, 20},
    {FEATURE_MATRIX, FEATURE_ASM, 50},
};

// Features that only change how other code is written, and the code that shows them.
static const Feature focus_needs[][2] = {
    {FEATURE_UNROLL, FEATURE_LOOP},     {FEATURE_JUMP, FEATURE_LOOP},   {FEATURE_CXX, FEATURE_CALL},
    {FEATURE_CXX, FEATURE_STRUCT},      {FEATURE_CXX, FEATURE_POINTER}, {FEATURE_RESTRICT, FEATURE_POINTER},
    {FEATURE_RESTRICT, FEATURE_CALL},   {FEATURE_PUN, FEATURE_SHARED},  {FEATURE_WIDEN, FEATURE_INT64},
    {FEATURE_SUBGROUP, FEATURE_SHARED}, {FEATURE_HALF, FEATURE_FLOAT},  {FEATURE_FP16, FEATURE_FLOAT},
};

// Features that are a part of another, and so come with it or not at all.
static const Feature parts[][2] = {
    {FEATURE_ENDLESS, FEATURE_BRANCH},   {FEATURE_TRAP, FEATURE_BRANCH},
    {FEATURE_PRINTF, FEATURE_BRANCH},    {FEATURE_FETCH, FEATURE_ATOMIC},
    {FEATURE_MASK, FEATURE_WARP},        {FEATURE_VOTE, FEATURE_BARRIER},
    {FEATURE_UNCOUNTED, FEATURE_LOOP},   {FEATURE_INT128, FEATURE_INT64},
    {FEATURE_FP16, FEATURE_INT16},       {FEATURE_DYNAMIC, FEATURE_SHARED},
    {FEATURE_GROUP, FEATURE_BARRIER},    {FEATURE_MATRIX, FEATURE_WARP},
    {FEATURE_ASYNC, FEATURE_SHARED},     {FEATURE_MBARRIER, FEATURE_SHARED},
    {FEATURE_MBARRIER, FEATURE_BARRIER}, {FEATURE_MBARRIER, FEATURE_BRANCH},
};

static bool has_capabilities(const Recipe *recipe, uint32_t needs) {
    return !(needs & ~recipe->capabilities);
}

bool recipe_avoids(const Recipe *recipe, Feature feature) {
    return features_has(&recipe->avoid, feature) || !has_capabilities(recipe, feature_needs(feature));
}

static bool is_possible(const Recipe *recipe, Feature feature) {
    if (recipe_avoids(recipe, feature) || !recipe_has(recipe, feature_constructs(feature)))
        return false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i][0] == feature && !is_possible(recipe, parts[i][1]))
            return false;
    }
    switch (feature) {
    case FEATURE_PACKED: return recipe_has(recipe, HAS_PACKED);
    case FEATURE_VIDEO:
    case FEATURE_ASM: return recipe_has(recipe, HAS_ASM);
    case FEATURE_LDG: return recipe->languages & languages_with(HAS_LDG);
    case FEATURE_DYNAMIC: return recipe->languages & languages_with(HAS_DYNAMIC_SHARED);
    case FEATURE_CXX: return recipe->languages & languages_with(HAS_CXX);
    case FEATURE_FP16:
    case FEATURE_HALF: return has_capabilities(recipe, CAPABILITY_FLOAT_VALUES | CAPABILITY_EXACT_FLOATS);
    case FEATURE_ROUNDING:
    case FEATURE_FLOAT:
        return has_capabilities(recipe, CAPABILITY_FLOAT_VALUES | CAPABILITY_EXACT_FLOATS) ||
               (has_capabilities(recipe,
                                 CAPABILITY_FLOAT_VALUES | CAPABILITY_DOUBLES | CAPABILITY_EXACT_DOUBLES) &&
                !recipe_avoids(recipe, FEATURE_INT64));
    // An instruction is assembly, and its operands are what these name.
    case FEATURE_MATRIX:
    case FEATURE_ASYNC:
    case FEATURE_MBARRIER:
        return !recipe_avoids(recipe, FEATURE_ASM) && !recipe_avoids(recipe, FEATURE_POINTER) &&
               !recipe_avoids(recipe, feature == FEATURE_MBARRIER ? FEATURE_INT64 : FEATURE_VECTOR) &&
               MIN_OF(recipe->threads, recipe->extent[0]) >= WARP_SIZE;
    case FEATURE_UNION: return !features_has(&recipe->avoid, FEATURE_PUN);
    case FEATURE_ENDLESS: return !recipe_avoids(recipe, FEATURE_LOOP);
    case FEATURE_FETCH:
        return !recipe_avoids(recipe, FEATURE_POINTER) && !recipe_avoids(recipe, FEATURE_LOOP);
    default: return true;
    }
}

static void enable(const Recipe *recipe, Policy *policy, Feature feature) {
    if (!is_possible(recipe, feature))
        return;
    features_add(&policy->features, feature);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i][0] == feature)
            enable(recipe, policy, parts[i][1]);
    }
}

static bool is_on(const Policy *policy, Feature feature) {
    return features_has(&policy->features, feature);
}

// Where only doubles are exact, a kernel that computes with floats has no others.
static bool has_only_doubles(const Recipe *recipe, const Policy *policy) {
    return is_on(policy, FEATURE_FLOAT) && !has_capabilities(recipe, CAPABILITY_EXACT_FLOATS);
}

static bool is_about_expressions(Feature feature) {
    return feature == FEATURE_WIDEN || feature == FEATURE_SHIFT ||
           (feature >= FEATURE_ARITHMETIC && feature <= FEATURE_INT64);
}

static void enable_focus(const Recipe *recipe, Policy *policy) {
    for (Feature feature = 0; feature < NAMED_FEATURE_COUNT; feature++) {
        if (features_has(&recipe->focus, feature))
            enable(recipe, policy, feature);
    }
    for (size_t i = 0; i < COUNT_OF(focus_needs); i++) {
        if (features_has(&recipe->focus, focus_needs[i][0]))
            enable(recipe, policy, focus_needs[i][1]);
    }
    for (OpId op = 0; op < OP_COUNT; op++) {
        if (!features_has(&recipe->focus, FEATURE_OF_OP(op)))
            continue;
        enable(recipe, policy, op_info(op)->family);
        if (op_info(op)->family == FEATURE_HALF || op_info(op)->family == FEATURE_FP16)
            enable(recipe, policy, FEATURE_FLOAT);
        if (op_info(op)->spellings[0].form == FORM_ASM)
            enable(recipe, policy, FEATURE_ASM);
    }
}

// The features after `grid` draw from a stream of their own, so a kernel with none of them is the same
// however many there are.
static Pcg *stream_of(Feature feature, Pcg *random, Pcg *aside) {
    return feature <= FEATURE_GRID ? random : aside;
}

static void draw_features(Pcg *random, const Recipe *recipe, Policy *policy) {
    Pcg aside = pcg_seed(hash_mix(random->state), random->increment);
    bool focused = !features_empty(&recipe->focus);
    // GPU back ends go wrong most in their peephole rules, which dense scalar code reaches best. CPU
    // runtimes share their arithmetic with every C compiler, and go wrong in how they run a group.
    bool dense = pcg_percent(random, recipe_has(recipe, HAS_CPU_RUNTIMES) ? 15 : 45);
    bool cooperative = pcg_percent(random, recipe_has(recipe, HAS_CPU_RUNTIMES) ? 40 : 10);
    for (Feature feature = 0; feature < NAMED_FEATURE_COUNT; feature++) {
        uint32_t percent = recipe_has(recipe, HAS_ONLY_ASM) && assembly_percents[feature]
                               ? assembly_percents[feature]
                               : feature_percents[feature];
        if (focused && percent < 50 && feature != FEATURE_INT16 && feature != FEATURE_INT64)
            percent /= feature <= FEATURE_PUN ? 100 : 4;
        else if (dense && !focused)
            percent = is_about_expressions(feature)                          ? percent + percent / 3
                      : feature == FEATURE_BRANCH || feature == FEATURE_LOOP ? percent * 3 / 4
                                                                             : percent / 6;
        if (pcg_percent(stream_of(feature, random, &aside), percent))
            enable(recipe, policy, feature);
    }
    if (cooperative && !dense && !focused)
        enable(recipe, policy, FEATURE_BARRIER);
    // They cut a kernel into regions between barriers, and a path that never returns belongs to none.
    if (recipe_has(recipe, HAS_CPU_RUNTIMES) && is_on(policy, FEATURE_BARRIER) && !focused &&
        pcg_percent(&aside, 25))
        enable(recipe, policy, FEATURE_ENDLESS);
    enable_focus(recipe, policy);
    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        if (pcg_percent(stream_of(companions[i].feature, random, &aside), companions[i].percent) &&
            is_on(policy, companions[i].feature))
            enable(recipe, policy, companions[i].companion);
    }
    if (has_only_doubles(recipe, policy))
        enable(recipe, policy, FEATURE_INT64);
    for (Feature feature = 0; feature < NAMED_FEATURE_COUNT; feature++) {
        uint32_t emphasis = 1u << pcg_below(stream_of(feature, random, &aside), 3);
        if (is_on(policy, feature))
            policy->emphasis[feature] = features_has(&recipe->focus, feature) ? 4 + 2 * emphasis : emphasis;
    }
}

static void draw_scalars(Pcg *random, const Recipe *recipe, Policy *policy) {
    uint32_t *weights = policy->palette.scalars;
    static const Feature widths[] = {FEATURE_INT8, FEATURE_INT16, NAMED_FEATURE_COUNT, FEATURE_INT64};
    for (Scalar scalar = 0; scalar < SCALAR_F32; scalar++) {
        Feature width = widths[scalar / 2];
        uint32_t weight = pcg_between(random, 1, 4);
        weights[scalar] = weight * weight * (width == NAMED_FEATURE_COUNT ? 4 : policy->emphasis[width]);
    }
    uint32_t floats = 6 * policy->emphasis[FEATURE_FLOAT] + 2 * policy->emphasis[FEATURE_BITCAST];
    if (!has_capabilities(recipe, CAPABILITY_FLOAT_VALUES))
        floats = 0;
    weights[SCALAR_F32] = floats * pcg_between(random, 1, 4);
    uint32_t doubles = floats * pcg_below(random, 3);
    weights[SCALAR_F64] =
        recipe->capabilities & CAPABILITY_DOUBLES && is_on(policy, FEATURE_INT64) ? doubles : 0;
    if (has_only_doubles(recipe, policy)) {
        weights[SCALAR_F64] += weights[SCALAR_F32];
        weights[SCALAR_F32] = 0;
    }
}

bool recipe_can_spell(const Recipe *recipe, const Policy *policy, OpId op, size_t spelling, const Type *t,
                      const Type *result, bool guarded) {
    for (Language language = 0; language < LANG_COUNT; language++) {
        if (!(recipe->languages >> language & 1))
            continue;
        const Spelling *used = op_spelling(op, spelling, language, t, result, guarded);
        if (!used || used->needs & ~recipe->capabilities ||
            (used->form == FORM_ASM && !is_on(policy, FEATURE_ASM)))
            return false;
    }
    return has_capabilities(recipe, op_needs(op, t, result));
}

bool recipe_reaches(const Recipe *recipe, Feature feature) {
    if (feature < NAMED_FEATURE_COUNT)
        return is_possible(recipe, feature);
    OpId op = (OpId)(feature - NAMED_FEATURE_COUNT);
    Policy policy = {0};
    enable(recipe, &policy, FEATURE_ASM);
    for (Scalar t = 0; t < SCALAR_COUNT; t++) {
        for (Scalar result = 0; result < SCALAR_COUNT; result++) {
            if (op_accepts(op, type_scalar(t), type_scalar(result)) &&
                has_capabilities(recipe, scalar_needs(t) | scalar_needs(result)) &&
                recipe_can_spell(recipe, &policy, op, 0, type_scalar(t), type_scalar(result), false))
                return is_possible(recipe, op_info(op)->family);
        }
    }
    return false;
}

static bool is_usable(const Recipe *recipe, const Policy *policy, OpId op) {
    const OpInfo *info = op_info(op);
    if (!is_on(policy, info->family) || features_has(&recipe->avoid, FEATURE_OF_OP(op)) ||
        info->flags & OP_NOT_GENERATED)
        return false;
    // These take their result's type from their user.
    if (info->result == 'A' || info->result == 'B')
        return true;
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++) {
        const Type *t = type_scalar(scalar);
        if (info->types >> scalar & 1 && policy->palette.scalars[scalar] &&
            recipe_can_spell(recipe, policy, op, 0, t, op_letter_type(info->result, t), false))
            return true;
    }
    return false;
}

// A family's weight is shared by a few of its operations, so that a large family does not crowd out a small
// one.
static void draw_family(Pcg *random, const Recipe *recipe, Policy *policy, Feature family) {
    OpId members[OP_COUNT];
    uint32_t count = 0;
    for (OpId op = 0; op < OP_COUNT; op++) {
        if (op_info(op)->family == family && is_usable(recipe, policy, op))
            members[count++] = op;
    }
    if (count == 0)
        return;
    uint32_t picks = pcg_between(random, 2, 6), *weights = policy->palette.ops;
    uint32_t share = (feature_percents[family] + 40) * policy->emphasis[family];
    for (uint32_t i = 0; i < picks; i++) {
        // The earlier rows of a family are its more fundamental operations.
        uint32_t limit = pcg_percent(random, 35) ? pcg_between(random, 1, count) : count;
        weights[members[pcg_below(random, limit)]] += share / picks;
    }
    for (uint32_t i = 0; i < count; i++)
        weights[members[i]] += features_has(&recipe->focus, FEATURE_OF_OP(members[i])) ? 400 : 0;
}

// One of the values, each as likely.
#define ONE_OF(random, ...)                                                                                  \
    ((const uint32_t[]){__VA_ARGS__})[pcg_below(random, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))]

Policy policy_draw(Pcg *random, const Recipe *recipe) {
    Policy policy = {0};
    draw_features(random, recipe, &policy);
    draw_scalars(random, recipe, &policy);
    for (Feature family = 0; family < NAMED_FEATURE_COUNT; family++)
        draw_family(random, recipe, &policy, family);
    policy.statements = 1 + pcg_between(random, 16, 56) * recipe->size / DEFAULT_SIZE;
    policy.expression_depth = ONE_OF(random, 1, 2, 2, 3, 3, 3, 4);
    policy.nesting = ONE_OF(random, 1, 2, 2, 3, 3, 4);
    policy.inputs = pcg_between(random, 3, 7);
    policy.variables = pcg_between(random, 2, 6);
    policy.constants = ONE_OF(random, 10, 25, 25, 40, 55);
    policy.repeats = ONE_OF(random, 0, 4, 10, 20);
    policy.chains = ONE_OF(random, 0, 10, 25, 45);
    policy.negations = ONE_OF(random, 0, 3, 10, 20);
    policy.tails = ONE_OF(random, 0, 8, 20, 35);
    policy.idioms = ONE_OF(random, 4, 10, 25);
    policy.mixing = ONE_OF(random, 3, 10, 20, 35);
    policy.guards = ONE_OF(random, 0, 0, 20, 100);
    policy.assembly = ONE_OF(random, 15, 35, 70, 100);
    policy.observed = ONE_OF(random, 15, 35, 60);
    policy.regions = ONE_OF(random, 0, 10, 25);
    policy.literals = ONE_OF(random, 0, 0, 0, 30);
    policy.folds = ONE_OF(random, 0, 0, 3, 8, 20);
    policy.ids = ONE_OF(random, 2, 2, 8, 20);
    policy.loads = ONE_OF(random, 8, 15, 25);
    policy.collapses = ONE_OF(random, 3, 3, 15, 40);
    policy.carries = ONE_OF(random, 15, 60, 60);
    if (!features_empty(&recipe->focus))
        policy.neighbours = ONE_OF(random, 0, 20, 35, 50);
    // No optimiser comes before an assembler to fold its constants, as one usually has.
    if (recipe_has(recipe, HAS_ONLY_ASM) && pcg_percent(random, 40)) {
        policy.folds += 10;
        policy.collapses += 25;
    }
    // Shallow statements are cheap to compile, so there can be more of them.
    if (policy.expression_depth == 1)
        policy.statements += policy.statements / 2;
    return policy;
}

void palette_narrow(Pcg *random, Palette *palette) {
    if (pcg_percent(random, 40)) {
        unsigned bits = scalar_bits((Scalar)pcg_weighted(random, palette->scalars, SCALAR_F32));
        for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
            palette->scalars[scalar] *= scalar_bits(scalar) == bits ? 32 : 1;
        return;
    }
    uint32_t kept[OP_COUNT] = {0}, total = 0;
    for (OpId op = 0; op < OP_COUNT; op++)
        total += palette->ops[op];
    for (uint32_t picks = pcg_between(random, 2, 4); total && picks > 0; picks--)
        kept[pcg_weighted(random, palette->ops, OP_COUNT)] = 1;
    memcpy(palette->ops, kept, sizeof kept);
}
