#include "exec/pool/steps.h"

#include "util/hash.h"

enum {
    SETUP_LIMIT_SECONDS = 60,
    EXCLUSIVE_RETRIES = 2, // a worker that made way for another kind may still be ending
    CONTEXT_BYTES = 600 << 20,
    GPU_MEMORY_SHARES = 5, // workers of each library and variant may fill one
};

static void append_part(Buffer *to, const Buffer *from) {
    buffer_append(to, buffer_text(from), from->length);
}

Steps steps_begin(const PoolSettings *settings, Roster *roster, int cancel_fd, const Job *job,
                  JobResult *result, PoolStats *cost) {
    REQUIRE(job->launch || job->compile_only);
    REQUIRE((!job->stop_after || job->stop_after->output) &&
            (!job->start_from || job->start_from[-1].output));
    Steps steps = {.settings = settings,
                   .roster = roster,
                   .cancel_fd = cancel_fd,
                   .job = job,
                   .level = job->level ? job->level : job->target->levels,
                   .result = result,
                   .cost = cost};
    Request *request = &steps.request;
    *request = (Request){.code = job->source, .code_size = strlen(job->source), .file_name = job->file_name};
    if (!request->file_name)
        request->file_name = arena_format(&steps.arena, "k.%s", language_extension(job->target->language));
    if (job->launch)
        request->launch = *job->launch;
    Limits *limits = &request->flags.limits;
    limits->seconds[PHASE_SETUP] = SETUP_LIMIT_SECONDS;
    limits->seconds[PHASE_COMPILE] = job->compile_limit;
    limits->seconds[PHASE_RUN] = job->run_limit > 0 ? job->run_limit : settings->run_limit;
    limits->memory_mb[PHASE_COMPILE] = limits->memory_mb[PHASE_RUN] = settings->memory_limit_mb;
    request->flags.compile_only = job->compile_only;
    request->flags.users_kernel = job->users_kernel;
    request->flags.check = job->check;
    request->flags.is_compiled = job->start_from != NULL;
    if (job->compiled) {
        append_part(&steps.answer.reply.parts[PART_CODE], &job->compiled->code);
        append_part(&steps.answer.reply.parts[PART_BINARY], &job->compiled->binary);
    }
    return steps;
}

const char *steps_options(Steps *steps) {
    static const char mark[] = "{limit}";
    const Job *job = steps->job;
    const char *options = job->options ? job->options : "";
    if (!job->limited)
        return options;
    const char *limit = job->limited->pass_limit, *at = strstr(limit, mark);
    return arena_format(&steps->arena, "%s %.*s%u%s", options, (int)(at - limit), limit, job->pass_limit,
                        at + strlen(mark));
}

// A library reads its pass limit once, and keeps it.
Need steps_compiler(const Steps *steps, const WorkerType *type) {
    return (Need){
        .spec = {.type = type, .variant = steps->level->is_debug, .library = steps->job->target->library},
        .most = steps->settings->jobs,
        .fresh = steps->job->fresh || steps->job->limited,
        .once = steps->job->limited};
}

void steps_share_gpu(const Steps *steps, Need *need) {
    need->most =
        MIN_OF(need->most, MAX_OF(steps->job->target->device_memory / GPU_MEMORY_SHARES / CONTEXT_BYTES, 1));
}

static void book_time(Steps *steps, const WorkerType *type, const double *spent) {
    steps->result->compile_seconds += spent[PHASE_COMPILE];
    steps->result->run_seconds += spent[PHASE_RUN];
    if (type->is_ours) {
        steps->cost->interpret_seconds += spent[PHASE_SETUP] + spent[PHASE_RUN];
        return;
    }
    steps->cost->startup_seconds += spent[PHASE_SETUP];
    steps->cost->compile_seconds += spent[PHASE_COMPILE];
    steps->cost->run_seconds += spent[PHASE_RUN];
}

static Answer ask_worker(Steps *steps, const Need *need) {
    Answer answer = {0};
    Request request = steps->request;
    Need own = *need;
    if (steps->job->is_joint || steps->job->compiled)
        own.batch = request.flags.batch = hash_bytes(0, request.code, request.code_size) | 1;
    Member *member = roster_borrow(steps->roster, &own, &answer.reply);
    if (!member)
        return answer;
    steps->was_used = member->jobs_done > 0;
    double *seconds = request.flags.limits.seconds;
    seconds[PHASE_COMPILE] += steps->was_used ? 0 : need->spec.type->warm_up_seconds;
    if (steps->job->target->is_gpu)
        seconds[PHASE_RUN] = MAX_OF(seconds[PHASE_RUN], LEAST_GPU_RUN_LIMIT);
    process_ask(&member->process, &request, steps->cancel_fd, &answer);
    bool is_lost = answer.died || answer.reply.outcome.retire;
    steps->cost->restarts +=
        is_lost && !reply_passed(&answer.reply) && answer.reply.outcome.trouble != TROUBLE_CANCELLED;
    roster_return(steps->roster, member, is_lost || need->once);
    book_time(steps, need->spec.type, answer.spent);
    return answer;
}

bool steps_take(Steps *steps, const Need *need) {
    Answer answer = ask_worker(steps, need);
    // Only a refusal shows that workers must take turns: behind a sharing service, such a GPU takes them all.
    for (int retry = 0; answer.reply.outcome.exclusive && retry < EXCLUSIVE_RETRIES; retry++) {
        roster_make_exclusive(steps->roster, need->gpu);
        reply_free(&answer.reply);
        answer = ask_worker(steps, need);
    }
    reply_free(&steps->answer.reply);
    steps->answer = answer;
    const Buffer *parts = answer.reply.parts;
    append_part(&steps->result->log, &parts[PART_LOG]);
    append_part(&steps->result->printed, &parts[PART_PRINTED]);
    append_part(&steps->result->code, &parts[PART_CODE]);
    if (steps->job->is_joint)
        append_part(&steps->result->binary, &parts[PART_BINARY]);
    return reply_passed(&answer.reply);
}

void steps_pass_on(Steps *steps, ReplyPart part) {
    const Buffer *parts = steps->answer.reply.parts;
    steps->request.code = buffer_text(&parts[part]);
    steps->request.code_size = parts[part].length;
    if (parts[PART_ENTRY].length)
        steps->request.launch.entry = parts[PART_ENTRY].data;
}

void steps_end(Steps *steps) {
    Reply *reply = &steps->answer.reply;
    JobResult *result = steps->result;
    if (reply_passed(reply) && !steps->job->compile_only) {
        if (reply->parts[PART_OUTPUT].length == launch_output_size(steps->job->launch))
            append_part(&result->output, &reply->parts[PART_OUTPUT]);
        else
            reply_trouble(reply, TROUBLE_WORKER, "the worker's output has the wrong size");
    }
    result->trouble = reply->outcome.trouble;
    result->verdict = reply->outcome.verdict;
    result->misuse = reply->outcome.misuse && !result->trouble;
    result->signal = result->trouble ? 0 : reply->outcome.signal;
    memcpy(result->detail, reply->outcome.detail, sizeof result->detail);
    reply_free(reply);
    arena_free(&steps->arena);
}
