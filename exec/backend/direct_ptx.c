#include "exec/backend/direct_ptx.h"

#include "exec/backend/harness/harness.h"
#include "exec/backend/ptx.h"

// A level is offered where NVRTC has the one that `with` names. Each option is one of ptxas.
static const struct {
    Level level;
    const char *with;
} levels[] = {
    {{"default", "", .is_default = true}, "default"},
    {{"ptxas-O0", " -Xptxas=-O0", .is_late = true}, "default"},
    {{"ptxas-O1", " -Xptxas=-O1", .is_late = true}, "default"},
    {{"ptxas-O2", " -Xptxas=-O2", .is_late = true}, "default"},
    {{"fast-min", .options = " -Xptxas=-Ofc=min"}, "fast-min"},
    {{"fast-mid", .options = " -Xptxas=-Ofc=mid"}, "fast-mid"},
    {{"maxreg16", .options = " -Xptxas=--maxrregcount=16"}, "maxreg16"},
    {{"reg-usage-0", .options = " -Xptxas=-regUsageLevel=0"}, "fast-min"},
    {{"reg-usage-10", .options = " -Xptxas=-regUsageLevel=10"}, "fast-min"},
};

static void set_levels(Arena *arena, Target *target, const Target *cuda) {
    LIST_OF(Level) offered = {0};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        Level level = levels[i].level;
        level.options = arena_format(arena, "%s%s", cuda->levels->options, level.options);
        if (target_find_level(cuda, levels[i].with))
            LIST_PUSH(arena, &offered, level);
    }
    target->levels = offered.items;
    target->level_count = offered.count;
}

Target direct_ptx_target(Arena *arena, Target *cuda, bool is_checked) {
    Target target = *cuda;
    target.name = arena_format(arena, "%s:ptx", cuda->name);
    target.language = LANG_PTX;
    target.batch = 16;
    target.kind = arena_format(arena, "%s:ptx", cuda->kind);
    target.weight = cuda->is_gpu ? 50 : 4;
    set_levels(arena, &target, cuda);
    const Stage stages[] = {
        {"printer", "Lanesmith's printer", "Lanesmith", "", .output = "PTX", .is_ours = true},
        cuda->stages[1],
    };
    target.stages = arena_copy(arena, stages, COUNT_OF(stages), sizeof *stages);
    // NVVM has nothing to optimise, and takes 4 ms to see that.
    const Level *unoptimised = target_find_level(cuda, "nvvm-O0");
    if (unoptimised)
        target.cheap_options =
            arena_format(arena, "%s %s", cuda->cheap_options, strrchr(unoptimised->options, ' ') + 1);
    target.checker = ptx_checker("default");
    if (cuda->interpreted && !is_checked) {
        target.interpreted = false;
        target.only_compiles = true;
        target.device = NO_DEVICE;
    }
    target.twin = arena_copy(arena, cuda, 1, sizeof *cuda);
    cuda->twin = arena_copy(arena, &target, 1, sizeof target);
    return target;
}

// NVRTC takes no PTX, but it pastes inline assembly into its output as it is. So PTX that closes one function
// and opens another reaches NVRTC's own ptxas, which may have other bugs than the driver's, and knows newer
// instructions. It drops those two functions unseen, where an empty kernel would cost it 4 ms.
const char *direct_ptx_wrapped(Arena *arena, const char *ptx) {
    const char *header = strstr(ptx, ".address_size");
    Buffer source = {0};
    buffer_puts(&source,
                "extern \"C\" __device__ __attribute__((used)) void before_ptx() { asm volatile(\"ret; }");
    for (const char *at = header ? strchrnul(header, '\n') : ptx; *at; at++) {
        if (strchr("\n\"\\", *at))
            buffer_putc(&source, '\\');
        buffer_putc(&source, *at == '\n' ? 'n' : *at);
    }
    buffer_puts(&source, "\\n.func after_ptx() {\"); }\n");
    return buffer_take(&source, arena);
}
