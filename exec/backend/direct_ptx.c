#include "exec/backend/direct_ptx.h"

#include "exec/backend/harness/harness.h"
#include "exec/backend/ptx.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>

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
    target.weight = cuda->is_gpu ? 40 : 4;
    set_levels(arena, &target, cuda);
    const Stage stages[] = {
        {"printer", "Lanesmith's printer", "Lanesmith", "", .output = "PTX", .is_ours = true},
        cuda->stages[1],
    };
    target.stages = arena_copy(arena, stages, COUNT_OF(stages), sizeof *stages);
    // NVVM has nothing to optimise, and takes 4 ms to see that. It refuses this beside options such as -G.
    const Level *unoptimised = target_find_level(cuda, "nvvm-O0");
    if (unoptimised)
        target.minimal_options =
            arena_format(arena, "%s %s", cuda->minimal_options, strrchr(unoptimised->options, ' ') + 1);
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

typedef struct {
    const char *version, *target; // "" where it is not stated
    const char *body;
} Header;

static const char *past_comments(const char *at) {
    for (;;) {
        if (isspace((unsigned char)*at))
            at++;
        else if (text_starts_with(at, "//") || *at == '#')
            at = strchrnul(at, '\n');
        else if (text_starts_with(at, "/*") && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 2;
        else
            return at;
    }
}

static const char *take_word(Arena *arena, const char **at) {
    const char *start = past_comments(*at);
    *at = start + strcspn(start, " \t\r\n,/");
    return arena_strndup(arena, start, (size_t)(*at - start));
}

static Header read_header(Arena *arena, const char *ptx) {
    Header header = {"", "", ptx};
    for (const char *at = ptx;; header.body = at) {
        const char *word = take_word(arena, &at);
        if (strcmp(word, ".version") == 0)
            header.version = take_word(arena, &at);
        else if (strcmp(word, ".target") == 0)
            header.target = take_word(arena, &at);
        else if (strcmp(word, ".address_size") == 0)
            take_word(arena, &at);
        else
            return header;
        while (*past_comments(at) == ',') {
            at = past_comments(at) + 1;
            take_word(arena, &at);
        }
    }
}

const char *direct_ptx_misfit(Arena *arena, const Target *target, const char *ptx) {
    Header header = read_header(arena, ptx);
    const char *arch = ptx_arch_name(arena, header.target);
    if (arch && strcmp(arch, target->arch) != 0 &&
        (ptx_arch_number(arch) > ptx_arch_number(target->arch) ||
         isalpha((unsigned char)arch[strlen(arch) - 1])))
        return arena_format(arena, "the PTX is for %s; --arch names that", arch);
    // CUDA 12.x knows PTX 8.x at most, and so on.
    char *minor;
    long major = strtol(target->version, &minor, 10);
    if (strverscmp(header.version, arena_format(arena, "%ld.%ld", major - 4, strtol(minor + 1, NULL, 10))) >
        0)
        return arena_format(arena, "PTX %s is newer than this ptxas", header.version);
    return NULL;
}

// NVRTC takes no PTX, but it pastes inline assembly into its output as it is. So PTX that closes one function
// and opens another reaches NVRTC's own ptxas, which may have other bugs than the driver's, and knows newer
// instructions. It drops those two functions unseen, where an empty kernel would cost it 4 ms.
const char *direct_ptx_wrapped(Arena *arena, const char *ptx, bool keeps_lines) {
    const char *body = read_header(arena, ptx).body;
    Buffer source = {0};
    buffer_puts(&source,
                "extern \"C\" __device__ __attribute__((used)) void before_ptx() { asm volatile(\"ret; }");
    unsigned line = 1;
    for (const char *at = ptx; at < body; at++)
        line += *at == '\n';
    if (keeps_lines)
        buffer_printf(&source, "\\n#line %u \\\"input\\\"\\n", line);
    for (const char *at = body; *at; at++) {
        if (strchr("\n\"\\", *at))
            buffer_putc(&source, '\\');
        buffer_putc(&source, *at == '\n' ? 'n' : *at);
    }
    buffer_puts(&source, "\\n.func after_ptx() {\"); }\n");
    return buffer_take(&source, arena);
}
