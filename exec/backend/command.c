// Any compiler that is a command, as an INI file describes it (cmd:...).
#include "exec/backend/backend.h"
#include "exec/backend/command/compiler.h"
#include "exec/backend/command/failure.h"
#include "exec/backend/command/search.h"
#include "exec/backend/command/spirv.h"
#include "exec/backend/command/targets.h"
#include "exec/backend/command/worker.h"
#include "exec/backend/options.h"
#include "exec/backend/ptx.h"
#include "util/text.h"

// The options of a report hold the level's, and some cannot be given twice.
static const char *all_options(Arena *arena, const Job *job, const char *options) {
    const char *own = (job->level ? job->level : job->target->levels)->options;
    bool is_given = strstr(arena_format(arena, " %s ", options), arena_format(arena, " %s ", own));
    return arena_format(arena, "%s %s", is_given ? "" : own, options);
}

// A kernel that is not extern "C" has a mangled name.
static void find_entry(Steps *steps) {
    const char *ptx = steps->request.code, **entry = &steps->request.launch.entry;
    const char *mangled = strstr(ptx, arena_format(&steps->arena, ".entry _Z%zu%s", strlen(*entry), *entry));
    if (mangled && !strstr(ptx, arena_format(&steps->arena, ".entry %s(", *entry))) {
        mangled += strlen(".entry ");
        *entry = arena_strndup(&steps->arena, mangled, strcspn(mangled, "( \n"));
    }
}

static bool compile(Steps *steps) {
    const Job *job = steps->job;
    const Compiler *compiler = job->target->own;
    Arena *arena = &steps->arena;
    Request *request = &steps->request;
    Reply *reply = &steps->answer.reply;
    // A name that starts so would be taken for options.
    const char *name = basename(request->file_name);
    request->file_name = strchr("-@", *name) ? arena_format(arena, "./%s", name) : name;
    if (job->source == language_facts(job->target->language)->probe) {
        request->code = job->target->runtime ? spirv_probe(job->target->language)
                                             : language_probe_file(arena, job->target->language, job->launch);
        request->code_size = strlen(request->code);
    }
    compiler_add_main(arena, compiler, request);
    compiler_request(arena, compiler, job->target->arch, all_options(arena, job, steps_options(steps)), false,
                     request);
    if (job->is_joint && request->runner.count && !request->flags.output_part)
        request->flags.output_part = PART_BINARY;
    if (job->compile_only)
        request->runner = (StringList){0};
    if (job->compiled && !request->runner.count)
        return !job->compile_only;
    if (job->compiled) {
        steps_pass_on(steps, compiler->description.output == OUTPUT_PTX ? PART_CODE : PART_BINARY);
        request->flags.is_compiled = true;
    }
    if (request->runner.count && !job->compiled && !runner_takes(job->launch))
        return reply_verdict(reply, VERDICT_UNSUPPORTED,
                             "a runner takes only a kernel k(in, out), with no `arg` lines");
    // Include folders aside, which `run` adds by itself, options that go nowhere would change the test
    // unseen.
    StringList options = {0};
    options_split(arena, words_mention(&compiler->description.compile, "{options}") ? NULL : job->options,
                  &options);
    LIST_EACH(option, &options)
        if (!text_starts_with(*option, "-I"))
            return reply_misuse(reply, "%s cannot be given: the compile line has no {options}", *option);
    steps_take(steps,
               &(Need){.spec = {.type = &command_worker, .library = ""}, .most = steps->settings->jobs});
    command_judge(arena, steps->roster->scratch, reply);
    buffer_truncate(&steps->result->log, 0);
    buffer_puts(&steps->result->log, buffer_text(&reply->parts[PART_LOG]));
    // Half a build may do anything, and a whole one is another compiler than the one that was probed.
    if (reply->outcome.trouble != TROUBLE_CANCELLED && files_stamp(&compiler->files) != compiler->stamp)
        reply_trouble(reply, TROUBLE_WORKER, "%s has been rebuilt or removed; start again",
                      job->target->title);
    return reply_passed(reply) && !job->compile_only && !request->runner.count;
}

static void run(Steps *steps) {
    const Job *job = steps->job;
    const Compiler *compiler = job->target->own;
    // With compile_only it stops after the front end; but the runtime builds a whole batch too.
    if (job->target->runtime) {
        if (compile(steps) || (job->is_joint && reply_passed(&steps->answer.reply)))
            spirv_run(steps, all_options(&steps->arena, job, steps_options(steps)));
        return;
    }
    if (!job->start_from) {
        if (!compile(steps))
            return;
        steps_pass_on(steps, compiler->description.output == OUTPUT_PTX ? PART_CODE : PART_BINARY);
    }
    if (job->users_kernel && job->launch)
        find_entry(steps);
    if (!ptx_is_interpreted(job))
        ptx_run_on_gpu(steps);
    else if (!job->compile_only)
        ptx_interpret(steps);
}

static void apply_options(Arena *arena, Target *target, const char *options) {
    const Compiler *compiler = target->own;
    if (words_mention(&compiler->description.compile, "{arch}"))
        ptx_apply_arch(arena, target, options);
    target->lacks_headers |= strstr(options, "-nogpuinc") || strstr(options, "-nocudainc");
    // An optimiser may rightly add what looks undefined.
    if (strstr(options, "dopt") || strstr(arena_format(arena, " %s", options), " -O"))
        target->checker = (Checker){0};
}

static const char *shell_line(Arena *arena, const StringList *words) {
    Buffer line = {0};
    LIST_EACH(word, words) {
        buffer_puts(&line, line.length ? " " : "");
        text_append_shell_word(&line, *word);
    }
    return buffer_take(&line, arena);
}

static CommandLines command_lines(Arena *arena, const Job *job) {
    Request request = {.file_name =
                           arena_format(arena, "kernel.%s", language_extension(job->target->language))};
    compiler_request(arena, job->target->own, job->target->arch, all_options(arena, job, job->options), true,
                     &request);
    CommandLines lines = {shell_line(arena, &request.options), ""};
    if (job->target->runtime && runner_takes(job->launch))
        request.runner = spirv_runner(arena, job->target, all_options(arena, job, job->options));
    if (request.runner.count) {
        Buffer input = {0};
        runner_input(&input, job->launch);
        lines.run =
            arena_format(arena, "printf '%s' | %s", fill_in(arena, buffer_take(&input, arena), "\n", "\\n"),
                         shell_line(arena, &request.runner));
    }
    return lines;
}

static const TargetStem stems[] = {
    {"cmd:", "nvcc on PATH, or --compiler with the description of another compiler", IN_ANY},
    {0},
};

const Backend command_backend = {stems, command_search, command_add_targets,
                                 run,   apply_options,  command_lines};
