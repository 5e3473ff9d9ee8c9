#include "exec/backend/harness/harness.h"

#include "util/text.h"

#include <string.h>

// A literal for each line.
void harness_define_text(Buffer *out, const char *name, const char *text) {
    buffer_printf(out, "static const char %s[] =%s\"", name, strchr(text, '\n') ? "\n    " : " ");
    for (const char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == '\n')
            buffer_puts(out, at[1] ? "\\n\"\n    \"" : "\\n");
        else if (byte == '"' || byte == '\\' || (byte == '?' && at > text && at[-1] == '?'))
            buffer_printf(out, "\\%c", byte);
        else if (byte < ' ' || byte > '~')
            buffer_printf(out, "\\%03o", byte);
        else
            buffer_putc(out, *at);
    }
    buffer_puts(out, "\";\n");
}

static const char *opencl_platform(const Sighting *sighting) {
    if (*sighting->platform)
        return sighting->platform;
    return strcmp(sighting->family, "pocl") == 0 ? "Portable Computing Language" : sighting->family;
}

static void opencl_define(Buffer *out, const Sighting *sighting) {
    harness_define_text(out, "PLATFORM", opencl_platform(sighting));
    harness_define_text(out, "DEVICE", sighting->device);
}

static void opencl_advise(Buffer *out, const Sighting *sighting) {
    buffer_puts(out, "To build, it needs OpenCL's headers and loader: the package `ocl-icd-opencl-dev` on "
                     "Debian and Ubuntu. "
                     "It picks the platform by name. `OCL_ICD_VENDORS` selects among several versions, and "
                     "`REPRO_DEVICE=N` among devices.");
    if (sighting->kind == VERDICT_KERNEL_CRASH && strcmp(sighting->family, "nvidia") != 0)
        buffer_puts(out, " A stray access may give wrong words in place of a crash, or go unseen.");
}

static void cuda_define(Buffer *out, const Sighting *sighting) {
    buffer_printf(out, "enum { PTX_IS_WRONG = %d };\n", sighting->interpreted);
}

static void cuda_advise(Buffer *out, const Sighting *sighting) {
    buffer_puts(
        out, "To build, it needs the CUDA toolkit with NVRTC's header, as in the package `cuda-nvrtc-dev`. "
             "nvcc builds only the host code: NVRTC compiles the kernel at run time, and "
             "`REPRO_NVRTC=/path/to/libnvrtc.so` selects its version.");
    buffer_puts(out, verdict_is_of_compile(sighting->kind) ? " No GPU is needed."
                                                           : " `REPRO_DEVICE=N` selects the GPU.");
    if (sighting->interpreted && !verdict_is_of_compile(sighting->kind))
        buffer_puts(out, " The driver assembles the PTX unoptimised, relabelled if the GPU is an older one.");
}

static bool makes_spirv(const Sighting *sighting) {
    return strstr(sighting->compile_line, SPIRV_FILE);
}

static void command_define(Buffer *out, const Sighting *sighting) {
    buffer_printf(out, "language=%s kernel=%s\ncompile=", language_name(sighting->language),
                  language_words(sighting->language)->kernel_file);
    text_append_shell_word(out, sighting->compile_line);
    buffer_puts(out, "\ntrivial=");
    text_append_shell_word(out, language_facts(sighting->language)->probe);
    buffer_puts(out, "\nrun=");
    text_append_shell_word(out, sighting->run_line);
    buffer_puts(out, "\nspirv_runner=");
    text_append_shell_word(out,
                           makes_spirv(sighting) && *sighting->run_line ? (const char *)TEMPLATE_SPIRV : "");
    buffer_putc(out, '\n');
}

static void command_advise(Buffer *out, const Sighting *sighting) {
    buffer_puts(out, "It finds programs on `PATH`.");
    if (makes_spirv(sighting) && *sighting->run_line)
        buffer_puts(out,
                    " It builds `" SPIRV_RUNNER
                    "`, which needs OpenCL's headers and loader. `OCL_ICD_VENDORS` selects the runtime.");
    if (makes_spirv(sighting) && strcmp(sighting->stage, "compiler") == 0)
        buffer_puts(out, " It is undecided whether the front end or the runtime is at fault.");
    if (!*sighting->run_line && !verdict_is_of_compile(sighting->kind))
        buffer_puts(out, " To run the compiled code, it needs `lanesmith` there too.");
}

static const Harness opencl_harness = {
    "repro.c",
    "cc -o repro repro.c -lOpenCL && ./repro",
    "//     REPRO_PLATFORM    a part of the name of the OpenCL platform to test\n"
    "//     REPRO_DEVICE      the number of its device, from 0\n"
    "// It links with OpenCL's loader: ocl-icd-opencl-dev on Debian and Ubuntu.\n",
    "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n#define CL_TARGET_OPENCL_VERSION 120\n#include "
    "<CL/cl.h>\n",
    opencl_define,
    TEMPLATE_OPENCL,
    "",
    opencl_advise,
    "--icd",
    "OCL_ICD_VENDORS",
    .extends_kernel = false};

static const Harness nvrtc_harness = {
    "repro.cu",
    "nvcc -o repro repro.cu && ./repro",
    "//     REPRO_NVRTC       the path of the libnvrtc.so to test\n"
    "//     REPRO_DEVICE      the number of the GPU, from 0\n"
    "//     REPRO_CUBIN       a cubin to run in place of the one that NVRTC makes\n"
    "// It needs the CUDA toolkit with NVRTC's header: cuda-nvrtc-dev.\n",
    "#include <cuda.h>\n#include <dlfcn.h>\n#include <nvrtc.h>\n#include <string>\n#include <vector>\n",
    cuda_define,
    TEMPLATE_CUDA,
    " This was seen by interpreting the PTX that NVRTC emits, not on a GPU; the reproducer runs that PTX on "
    "one.",
    cuda_advise,
    "--nvrtc",
    "REPRO_NVRTC",
    .extends_kernel = false};

static const Harness command_harness = {"repro.sh",
                                        "sh repro.sh",
                                        NULL,
                                        NULL,
                                        command_define,
                                        TEMPLATE_COMMAND,

                                        " This was seen by interpreting the compiler's PTX, not on a GPU.",
                                        command_advise,
                                        "--compiler",
                                        NULL,
                                        .extends_kernel = false};

static void advise_on_status(Buffer *out, const Sighting *sighting) {
    if (sighting->kind == VERDICT_WRONG_CODE)
        buffer_puts(out, "It exits with 1 if the bug shows, 0 if it does not, and 3 if it cannot run.");
    else
        buffer_printf(out, "The bug shows when it is %s.",
                      verdict_is_of_compile(sighting->kind) ? "built" : "run");
}

static void sycl_advise(Buffer *out, const Sighting *sighting) {
    advise_on_status(out, sighting);
    buffer_puts(out, " It takes SYCL's default device, which `ONEAPI_DEVICE_SELECTOR` chooses in DPC++.");
}

static const Harness sycl_harness = {.file = "repro.cpp",
                                     .command = "icpx -fsycl -fp-model=precise repro.cpp -o repro && ./repro",
                                     .code = TEMPLATE_SYCL,
                                     .interpreted = "",
                                     .advise = sycl_advise,
                                     .flag = "--compiler",
                                     .extends_kernel = true};

static void hip_advise(Buffer *out, const Sighting *sighting) {
    advise_on_status(out, sighting);
    buffer_puts(out, " It takes HIP's first device, which `HIP_VISIBLE_DEVICES` chooses.");
}

static const Harness hip_harness = {.file = "repro.hip",
                                    .command = "hipcc repro.hip -o repro && ./repro",
                                    .code = TEMPLATE_HIP,
                                    .interpreted = "",
                                    .advise = hip_advise,
                                    .flag = "--compiler",
                                    .extends_kernel = true,
                                    .takes_launch = true};

// A compile that only makes an object or SPIR-V needs the script.
static bool builds_program(const Sighting *sighting) {
    return !strstr(sighting->compile_line, "./output.");
}

const Harness *harness_for(const Sighting *sighting) {
    if (sighting->language == LANG_SYCL && builds_program(sighting))
        return &sycl_harness;
    if (sighting->language == LANG_HIP && builds_program(sighting))
        return &hip_harness;
    return text_starts_with(sighting->target, "cmd:") ? &command_harness
           : sighting->language == LANG_OPENCL        ? &opencl_harness
                                                      : &nvrtc_harness;
}

const char *harness_command(Arena *arena, const Sighting *sighting) {
    const Harness *harness = harness_for(sighting);
    if (!harness->extends_kernel || !*sighting->compile_line)
        return harness->command;
    StringList words = text_split(arena, sighting->compile_line, " ");
    LIST_EACH(word, &words) {
        if (strcmp(*word, language_words(sighting->language)->kernel_file) == 0)
            *word = harness->file;
        else if (text_ends_with(*word, "./output"))
            *word = arena_format(arena, "%.*srepro", (int)(strlen(*word) - strlen("./output")), *word);
    }
    return arena_format(arena, "%s && ./repro", strings_join(arena, &words, " "));
}

const LanguageWords *language_words(Language language) {
    static const LanguageWords words[] = {
        [LANG_OPENCL] = {"kernel.cl", "OpenCL C", "c", "work-group", "work-item", "an RGBA image", NULL},
        [LANG_CUDA] = {"kernel.cu", "CUDA", "cuda", "block", "thread", "a texture object", NULL},
        [LANG_SYCL] = {"kernel.cpp", "SYCL", "cpp", "work-group", "work-item", "plain memory",
                       TEMPLATE_SYCL_MAIN},
        [LANG_HIP] = {"kernel.hip", "HIP", "cpp", "block", "thread", "a texture object", TEMPLATE_HIP_MAIN},
        [LANG_PTX] = {"kernel.ptx", "PTX", "ptx", "block", "thread", "a texture object", NULL},
    };
    _Static_assert(COUNT_OF(words) == LANG_COUNT, "each language has a row");
    return &words[language];
}

const char *harness_compiler_label(Arena *arena, const char *target, const char *version) {
    static const char *const NAMES[][2] = {{"cuda:", "NVRTC"},
                                           {"ptx:", "NVRTC"},
                                           {"cl:pocl-", "POCL"},
                                           {"cl:nvidia-", "NVIDIA OpenCL"},
                                           {"cl:intel-", "Intel OpenCL"},
                                           {"cl:mesa-", "Mesa"}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (text_starts_with(target, NAMES[i][0]))
            return arena_format(arena, "%s %s", NAMES[i][1], version);
    const char *name = strchr(target, ':') ? strchr(target, ':') + 1 : target;
    return arena_strndup(arena, name, strcspn(name, ":"));
}

const char *harness_component(const char *stage) {
    static const char *const NAMES[][2] = {
        {"nvvm", "NVVM"},
        {"optimiser", "The optimiser: it passes unoptimised"},
        {"codegen", "Not the optimiser alone: it fails unoptimised too"},
        {"runtime", "The device runtime's optimiser: the same front end's code passes without it"},
        {"frontend",
         "The front end's optimiser: with the runtime's off, it fails with this one and passes without"},
        {"producer", "The front end: it makes no SPIR-V, or two vendors' runtimes fail the same on that"},
        {"consumer", "The OpenCL runtime: the same SPIR-V is right on another, or with its optimiser off"},
        {"compiler", ""},
        {"unknown", ""}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (strcmp(stage, NAMES[i][0]) == 0)
            return NAMES[i][1];
    return stage;
}

bool harness_stops_short(const Sighting *sighting, const char *target) {
    // An interpreter runs no machine code.
    return (text_starts_with(target, "ptx") ||
            (text_starts_with(target, "cmd:") && !strstr(target, ":gpu"))) &&
           strcmp(sighting->stage, "ptxas") == 0 && !verdict_is_of_compile(sighting->kind);
}

const char *harness_command_arch(Arena *arena, const char *target) {
    StringList parts = text_split(arena, target, ":");
    // What follows may instead be "gpu", a runtime with its version, or the number of a second target of one
    // name.
    const char *arch = parts.count > 2 ? parts.items[2] : "";
    return strcmp(arch, "gpu") != 0 && !strchr(arch, '-') && arch[strspn(arch, "0123456789")] ? arch : "";
}

StringList harness_portable_options(Arena *arena, const char *options) {
    StringList words = text_split(arena, options, " \r\n");
    for (size_t i = words.count; i--;)
        if (text_starts_with(words.items[i], "-arch="))
            LIST_REMOVE(&words, i, 1);
    return words;
}

StringList harness_assembler_options(Arena *arena, const char *options) {
    static const char passed[] = "-Xptxas=";
    StringList words = text_split(arena, options, " \r\n"), taken = {0};
    LIST_EACH(word, &words) {
        if (text_starts_with(*word, passed))
            LIST_PUSH(arena, &taken, *word + strlen(passed));
        else if (text_starts_with(*word, "-arch="))
            LIST_PUSH(arena, &taken, *word);
    }
    return taken;
}

const char *harness_version_label(Arena *arena, const Sighting *sighting, const char *target,
                                  const char *version, Verdict verdict) {
    bool is_command = text_starts_with(target, "cmd:");
    if (verdict == VERDICT_PASS && harness_stops_short(sighting, target))
        return NULL;
    if (is_command)
        return arena_strndup(arena, target + strlen("cmd:"), strcspn(target + strlen("cmd:"), ":"));
    // A bare version means nothing beside another vendor's.
    const char *vendor = !text_starts_with(target, "cl:")                                  ? "nvidia"
                         : text_starts_with(target, "cl:intel-") && strstr(target, ":gpu") ? "intel-gpu"
                                                                                           : target + 3;
    if (!text_starts_with(vendor, sighting->family))
        return NULL;
    return text_starts_with(target, "cl:nvidia") ? arena_format(arena, "OpenCL %s", version) : version;
}
