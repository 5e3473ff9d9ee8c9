// What reproducers and reports need to know of each back end. It works from what was stored, with no target
// at hand, and is a library of its own so that the store needs no more of exec/.
#pragma once

#include "util/buffer.h"
#include "util/launch.h"
#include "util/list.h"

// The device of a target that only compiles. Stored results are known by it.
#define NO_DEVICE "none: it only compiles"
// The code that a first stage hands on, where that is kept.
#define STAGE_CODE_TITLE "PTX"
#define STAGE_CODE_FILE "kernel.ptx"
// A front end's module, and the program that a reproducer builds to run it.
#define SPIRV_FILE "output.spirv"
#define SPIRV_RUNNER "run-spirv"

// Where and how a bug was seen. No text is NULL.
typedef struct {
    Language language;
    Verdict kind;
    bool interpreted;
    const char *target, *family, *stage, *device, *platform;
    const char *compile_line, *run_line; // of a command
    const char *library;                 // the compiler's file, or ""
} Sighting;

// A report's words for a language.
typedef struct {
    const char *kernel_file, *title, *fence, *group, *thread, *texture;
    // Where kernels bring their own host code: what follows one to make a runner of it. Else NULL.
    const unsigned char *host_main;
} LanguageWords;

typedef struct {
    const char *file;
    const char *command; // see harness_command

    // A program is a comment, `includes`, the case as constants, and `code`. A script has no `includes`, and
    // reads the kernel from its file.
    const char *environment; // the lines of the comment for its own variables
    const char *includes;
    void (*define_setup)(Buffer *out, const Sighting *sighting);
    const unsigned char *code;

    // The report's words.
    const char *interpreted; // what it means that the evidence is
    void (*advise)(Buffer *out, const Sighting *sighting);
    const char *flag,
        *variable; // that choose the compiler's file, for Lanesmith and, unless NULL, the reproducer

    // The third form: the kernel's own source, its words as constants, and `code`. The compile line builds
    // it, and `command` only stands in where that was not published.
    bool extends_kernel;
    bool takes_launch; // as the constants `block`, `grid` and `has_texture`
} Harness;

const Harness *harness_for(const Sighting *sighting);
const LanguageWords *language_words(Language language);
// Builds and runs the reproducer, in its folder.
const char *harness_command(Arena *arena, const Sighting *sighting);
// The compiler of any target, for people: "NVRTC 13.0.88".
const char *harness_compiler_label(Arena *arena, const char *target, const char *version);
// A stage as its makers call it; "" if no experiment told.
const char *harness_component(const char *stage);
// Whether the target stops before the stage that has the sighted bug, so that its pass says nothing of that.
bool harness_stops_short(const Sighting *sighting, const char *target);
// The architecture in the name of a command's target, or "".
const char *harness_command_arch(Arena *arena, const char *target);
// The options that a kernel file may hold: all but the architecture, which is the target's.
StringList harness_portable_options(Arena *arena, const char *options);
// What the assembler takes of the options that reach it through a compiler.
StringList harness_assembler_options(Arena *arena, const char *options);
// How an index names the version of a result; NULL if the result says nothing of the sighted bug.
const char *harness_version_label(Arena *arena, const Sighting *sighting, const char *target,
                                  const char *version, Verdict verdict);
// Appends the rest of main() for the vendor's offline compiler, after the arrays `input` and `expected`.
void harness_append_main(Buffer *out, const uint32_t grid[3], const uint32_t block[3], size_t dynamic_shared,
                         bool texture);
// Defines a C string.
void harness_define_text(Buffer *out, const char *name, const char *text);

// The files of templates/, which the build turns into strings.
extern const unsigned char TEMPLATE_INCLUDES[], TEMPLATE_COMMON[], TEMPLATE_OPENCL[], TEMPLATE_CUDA[],
    TEMPLATE_COMMAND[], TEMPLATE_SPIRV[], TEMPLATE_SYCL[], TEMPLATE_SYCL_MAIN[], TEMPLATE_HIP[],
    TEMPLATE_HIP_MAIN[];
