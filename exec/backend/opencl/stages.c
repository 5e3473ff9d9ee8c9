#include "exec/backend/opencl/stages.h"

Stage *opencl_set_stages(Arena *arena, Target *target) {
    const Stage stages[] = {
        {"optimiser", "the optimiser", arena_format(arena, "%s optimiser", target->title), target->version,
         .off_level = OPENCL_OFF_LEVEL},
        {"codegen", "the code generator", target->title, target->version, .off_level = NULL},
    };
    Stage *copy = arena_copy(arena, stages, COUNT_OF(stages), sizeof *stages);
    target->stages = copy;
    target->stage_count = COUNT_OF(stages);
    return copy;
}
