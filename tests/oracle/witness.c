// Puts a case to a witness.
#include "tests/oracle/oracle.h"

const char *log_complaint(Arena *arena, const char *log) {
    const char *line = strcasestr(log, "error");
    line = line ? line : log + strspn(log, "\n");
    while (line > log && line[-1] != '\n')
        line--;
    return arena_strndup(arena, line, strcspn(line, "\n"));
}

Testimony testimony_of_output(Arena *arena, const Case *each, const Buffer *output) {
    const uint32_t *expected = each->file.expected;
    size_t size = launch_output_size(&each->file.launch), last_column = SIZE_MAX;
    if (output->length != size)
        return (Testimony){OUTCOME_OBJECTS, "the output has the wrong length"};
    const char *detail = NULL;
    // With labels, every column that is wrong is named once; else the first word is enough.
    for (size_t column = 0, columns = MAX_OF(each->labels.count, 1); column < columns; column++) {
        for (size_t i = column; i < size / sizeof *expected; i += columns) {
            uint32_t word;
            memcpy(&word, output->data + i * sizeof word, sizeof word);
            const char *label = each->labels.count ? each->labels.items[column] : "";
            if (word == expected[i] || (detail && each->labels.items[last_column] == label))
                continue;
            detail = arena_format(arena, "%s%sout[%zu] is %x, not %x%s%s", detail ? detail : "",
                                  detail ? "\n    " : "", i, word, expected[i], *label ? ": " : "", label);
            last_column = column;
            break;
        }
    }
    return (Testimony){detail ? OUTCOME_OBJECTS : OUTCOME_AGREES, detail};
}

Testimony testimony_of_job(Arena *arena, const Court *court, const Job *job, const Case *each) {
    JobResult result = {0};
    Testimony testimony = {OUTCOME_OBJECTS, NULL};
    pool_run(court->pool, job, &result);
    if (result.trouble || result.verdict == VERDICT_UNSUPPORTED)
        testimony = (Testimony){OUTCOME_UNABLE, arena_strdup(arena, result.detail)};
    else if (result.verdict == VERDICT_PASS)
        testimony = testimony_of_output(arena, each, &result.output);
    else
        testimony.detail = arena_format(arena, "%s: %s; %s", verdict_name(result.verdict), result.detail,
                                        log_complaint(arena, buffer_text(&result.log)));
    if (job->target == court->targets[WITNESS_POCL] && testimony.outcome == OUTCOME_OBJECTS &&
        result.verdict != VERDICT_COMPILE_ERROR)
        testimony.outcome = OUTCOME_KNOWN_BUG;
    result_free(&result);
    return testimony;
}

Testimony witness_hear(Arena *arena, const Court *court, Witness witness, const Case *each, unsigned seat) {
    if (witness_is_host(witness))
        return host_hear(arena, court, each, seat);
    if (witness == WITNESS_OCLGRIND)
        return oclgrind_hear(arena, court, each);
    Job job = {.target = court->targets[witness],
               .source = each->text,
               .launch = &each->file.launch,
               .options = each->file.options};
    if (witness == WITNESS_NVRTC) {
        job.level = target_find_level(job.target, "debug");
        job.check = true;
    }
    return testimony_of_job(arena, court, &job, each);
}
