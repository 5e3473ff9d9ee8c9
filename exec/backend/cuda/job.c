#include "exec/backend/cuda/job.h"

#include "exec/backend/direct_ptx.h"
#include "exec/backend/options.h"
#include "exec/backend/ptx.h"

static void set_options(Steps *steps, bool minimal) {
    const Job *job = steps->job;
    Arena *arena = &steps->arena;
    StringList options = {0};
    options_split(arena, steps_options(steps), &options);
    // A kernel and the user may both ask for it, and NVRTC before 13 refuses it twice.
    for (size_t i = options.count, seen = 0; i--;)
        if (strcmp(options.items[i], "--fmad=false") == 0 && seen++)
            LIST_REMOVE(&options, i, 1);
    options_add_defaults(arena, steps->level->options, &options);
    options_add_defaults(arena, job->target->cheap_options, &options);
    if (job->wants_warnings)
        options_allow_warnings(&options);
    if (minimal)
        options_add_defaults(arena, job->target->minimal_options, &options);
    if (job->stop_after || job->check)
        options_skip_ptxas(arena, &options);
    steps->request.options = options;
}

static bool compile(Steps *steps) {
    const Job *job = steps->job;
    Need need = steps_compiler(steps, &nvrtc_worker);
    if (!job->users_kernel && *job->target->minimal_options && !strstr(job->source, "cudaTextureObject_t")) {
        set_options(steps, true);
        if (steps_take(steps, &need) || steps->answer.reply.outcome.verdict != VERDICT_COMPILE_ERROR)
            return reply_passed(&steps->answer.reply);
        // The source may need something that --minimal leaves out.
        buffer_truncate(&steps->result->log, 0);
    }
    set_options(steps, false);
    return steps_take(steps, &need);
}

static void wrap_ptx(Steps *steps, bool keeps_lines) {
    steps->request.code = direct_ptx_wrapped(&steps->arena, steps->job->source, keeps_lines);
    steps->request.code_size = strlen(steps->request.code);
    steps->request.flags.is_compiled = true;
}

// A verdict on PTX says nothing unless a ptxas that knows such PTX has seen it.
static bool assemble(Steps *steps) {
    const Job *job = steps->job;
    Reply *reply = &steps->answer.reply;
    wrap_ptx(steps, job->file_name);
    bool passed = compile(steps);
    buffer_truncate(&steps->result->code, strlen(job->source)); // what NVRTC made of it is of no use
    if (passed)
        return !job->target->only_compiles || reply->parts[PART_BINARY].length ||
               reply_misuse(reply, "with these options, NVRTC does not run ptxas");
    const char *misfit = reply->outcome.verdict == VERDICT_COMPILE_ERROR
                             ? direct_ptx_misfit(&steps->arena, job->target, job->source)
                             : NULL;
    return misfit && reply_verdict(reply, VERDICT_UNSUPPORTED, "%s", misfit);
}

// With -arch=compute_N there is no cubin, and the driver assembles the PTX.
static void pass_on_code(Steps *steps) {
    bool has_cubin = steps->answer.reply.parts[PART_BINARY].length;
    steps_pass_on(steps, has_cubin && !ptx_is_interpreted(steps->job) ? PART_BINARY : PART_CODE);
}

// This and the next leave the code to run in the request, and return whether there is any.
static bool build_cuda(Steps *steps) {
    const Job *job = steps->job;
    if (job->start_from && job->stop_after)
        return true;
    if (job->start_from && !job->compiled)
        wrap_ptx(steps, false);
    if (!job->compiled && !compile(steps))
        return false;
    pass_on_code(steps);
    return true;
}

// The interpreter gets the PTX as it was written.
static bool build_ptx(Steps *steps) {
    const Job *job = steps->job;
    buffer_puts(&steps->result->code, job->source);
    if (job->stop_after || job->check)
        return true;
    if (!job->compiled && !assemble(steps))
        return false;
    if (job->compiled || !ptx_is_interpreted(job)) {
        pass_on_code(steps);
    } else {
        steps->request.code = job->source;
        steps->request.code_size = strlen(job->source);
    }
    return true;
}

void nvrtc_run(Steps *steps) {
    const Job *job = steps->job;
    if ((job->target->language == LANG_PTX ? build_ptx : build_cuda)(steps) && !job->compile_only)
        (ptx_is_interpreted(job) ? ptx_interpret : ptx_run_on_gpu)(steps);
}
