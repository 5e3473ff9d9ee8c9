#include "cli/run/subject.h"

bool subjects_read(Arena *arena, const char *path, SubjectList *subjects, Error *error) {
    Subject subject = {.path = path};
    if (!kernel_file_read(arena, path, &subject.file, error))
        return false;
    LIST_PUSH(arena, subjects, subject);
    return true;
}

const char *subject_element_name(Arena *arena, const Subject *subject, const KernelOutput *output,
                                 size_t index) {
    (void)subject;
    return arena_format(arena, "%s[%zu]", output->name, index);
}

uint32_t subject_needs(const Subject *subject) {
    (void)subject;
    return 0;
}
