#include "cli/run/subject.h"

#include "cli/run/device_code.h"
#include "gen/features.h"
#include "gen/print/print.h"
#include "gen/text/text.h"
#include "util/files.h"
#include "util/text.h"

static const char *describe_fault(Arena *arena, const Printed *printed, const Evaluation *evaluation) {
    if (!evaluation->fault)
        return NULL;
    const char *line = printed->source;
    uint32_t number = printed_stmt_line(printed, evaluation->stmt);
    for (uint32_t i = 1; i < number && strchr(line, '\n'); i++)
        line = strchr(line, '\n') + 1;
    line += strspn(line, " ");
    return arena_format(arena, "%s, in thread %u%s%.*s", fault_description(evaluation->fault),
                        evaluation->thread, number ? ", at: " : "", number ? (int)strcspn(line, "\n") : 0,
                        line);
}

static bool add_printed(Arena *arena, Subject subject, const Evaluation *evaluation, Language language,
                        SubjectList *subjects, Error *error) {
    Printed printed = print_kernel(arena, subject.kernel, language);
    subject.fault = describe_fault(arena, &printed, evaluation);
    Buffer text = {0};
    print_file(&text, &printed, evaluation);
    bool parsed =
        kernel_file_parse(arena, subject.path, language, text.data, text.length, &subject.file, error);
    buffer_free(&text);
    if (parsed)
        LIST_PUSH(arena, subjects, subject);
    return parsed;
}

static bool read_ir(Arena *arena, Subject subject, SubjectList *subjects, Error *error) {
    Buffer text = {0};
    if (file_read(subject.path, IR_TEXT_MAX_BYTES, &text, error))
        subject.kernel = ir_parse(arena, subject.path, buffer_text(&text), text.length, error);
    buffer_free(&text);
    if (!subject.kernel)
        return false;
    Evaluation evaluation = evaluate(arena, subject.kernel, NULL);
    LanguageSet languages = kernel_traits(subject.kernel).languages;
    for (Language language = 0; language < LANG_COUNT; language++)
        if ((languages >> language & 1) &&
            !add_printed(arena, subject, &evaluation, language, subjects, error))
            return false;
    return true;
}

// A kernel file may have a main() too, for when it is built by hand.
static bool is_program(Arena *arena, const char *text) {
    const char *lines = arena_format(arena, "\n%s", text);
    return source_has_main(arena, text) && !strstr(lines, "\n// expect:") && !strstr(lines, "\n// out:") &&
           !strstr(lines, "\n// arg:");
}

static bool read_source(Arena *arena, Subject *subject, Error *error) {
    const char *path = subject->path;
    subject->form = language_of_path(path) == LANG_PTX ? FORM_CODE : FORM_KERNEL;
    if (language_of_path(path) != LANG_CUDA)
        return kernel_file_read(arena, path, &subject->file, error);
    const char *text = file_read_text(arena, path, KERNEL_FILE_MAX_BYTES, error);
    if (!text)
        return false;
    subject->form = is_program(arena, text) ? FORM_PROGRAM : FORM_KERNEL;
    subject->file = (KernelFile){LANG_CUDA, text, .launch.entry = "", .options = ""};
    return subject->form == FORM_PROGRAM ||
           kernel_file_parse(arena, path, LANG_CUDA, text, strlen(text), &subject->file, error);
}

bool subjects_read(Arena *arena, const char *path, SubjectList *subjects, Error *error) {
    Subject subject = {.path = path};
    if (text_ends_with(path, ".ir"))
        return read_ir(arena, subject, subjects, error);
    if (!read_source(arena, &subject, error))
        return false;
    LIST_PUSH(arena, subjects, subject);
    return true;
}

const Subject *subject_with_answer(Arena *arena, const Subject *subject, const void *answer) {
    Subject *copy = arena_copy(arena, subject, 1, sizeof *copy);
    KernelFile *file = &copy->file;
    file->expected = answer;
    file->outputs = arena_copy(arena, file->outputs, file->output_count, sizeof *file->outputs);
    for (size_t i = 0; i < file->output_count; i++)
        file->outputs[i].has_expected = true;
    return copy;
}

Case subject_case(const Subject *subject) {
    const KernelFile *file = &subject->file;
    return (Case){file->source,
                  file->options,
                  file->launch,
                  .kernel = subject->kernel,
                  .file = file,
                  .path = subject->kernel ? NULL : subject->path,
                  .is_code = subject->form == FORM_CODE};
}

const char *subject_element_name(Arena *arena, const Subject *subject, const KernelOutput *output,
                                 size_t index) {
    const char *name = arena_format(arena, "%s[%zu]", output->name, index);
    return subject->kernel
               ? arena_format(arena, "%s (%s)", name, print_output_name(arena, subject->kernel, index))
               : name;
}
