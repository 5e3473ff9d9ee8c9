// What `run` judges: a kernel file, an IR file as printed in one language, a whole program, or PTX.
#pragma once

#include "triage/case.h"

typedef enum { FORM_KERNEL, FORM_PROGRAM, FORM_CODE } SubjectForm;

typedef struct {
    const char *path;
    SubjectForm form;
    KernelFile file; // of a program, only its language and source
    // For an IR file:
    const Kernel *kernel;
    const char *fault; // what the evaluator found undefined, or NULL
} Subject;

typedef LIST_OF(Subject) SubjectList;

// Appends a subject for each language that the file can be run in.
bool subjects_read(Arena *arena, const char *path, SubjectList *subjects, Error *error);
// A copy that expects this result, in all of its outputs.
const Subject *subject_with_answer(Arena *arena, const Subject *subject, const void *answer);
Case subject_case(const Subject *subject);
// "out[3]", and for IR what that word holds.
const char *subject_element_name(Arena *arena, const Subject *subject, const KernelOutput *output,
                                 size_t index);
