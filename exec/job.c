#include "exec/job.h"

const char *trouble_name(Trouble trouble) {
    switch (trouble) {
    case TROUBLE_NONE: return "none";
    case TROUBLE_CANCELLED: return "cancelled";
    case TROUBLE_MEMORY: return "out of memory";
    case TROUBLE_DISK: return "disk full";
    case TROUBLE_DEVICE: return "device busy or lost";
    case TROUBLE_KILLED: return "worker killed";
    case TROUBLE_STARVED: return "worker starved";
    case TROUBLE_WORKER: return "worker failed";
    }
    UNREACHABLE();
}

uint32_t result_word(const JobResult *result, size_t index) {
    uint32_t word;
    REQUIRE(index < result->output.length / sizeof word);
    memcpy(&word, result->output.data + index * sizeof word, sizeof word);
    return word;
}

Verdict result_judge(const JobResult *result, const uint32_t *expected, size_t count, size_t *first_wrong) {
    if (result->verdict != VERDICT_PASS || result->only_compiled)
        return result->verdict;
    REQUIRE(result->output.length == count * sizeof *expected);
    for (size_t i = 0; i < count; i++) {
        if (result_word(result, i) == expected[i])
            continue;
        if (first_wrong)
            *first_wrong = i;
        return VERDICT_WRONG_CODE;
    }
    return VERDICT_PASS;
}

void result_free(JobResult *result) {
    buffer_free(&result->output);
    buffer_free(&result->log);
    buffer_free(&result->printed);
    buffer_free(&result->code);
    buffer_free(&result->binary);
}
