// Where the OpenCL runtimes are. Nothing is loaded here.
#include "exec/backend/opencl/search.h"

#include "exec/backend/facts.h"
#include "exec/discover/installed.h"
#include "util/files.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>

extern const WorkerType opencl_worker;

typedef struct {
    const char *word; // in the name of its library or its .icd file
    const char *stem; // of its targets' names
    bool needs_hardware;
} Runtime;

// A broken runtime cannot say what it is, so the names of its files must.
static Runtime runtime_of(const Probe *probe) {
    static const Runtime runtimes[] = {
        {"pocl", "cl:pocl", false},  {"oclgrind", "cl:oclgrind", false}, {"intelocl.", "cl:intel", false},
        {"intel", "cl:intel", true}, {"igdrcl", "cl:intel", true},       {"nvidia", "cl:nvidia", true},
        {"amd", "cl:amd", true},     {"mesa", "cl:mesa", true},          {"rusticl", "cl:mesa", true},
    };
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (strcasestr(basename(probe->library), runtimes[i].word) ||
            (probe->context && strcasestr(basename((const char *)probe->context), runtimes[i].word)))
            return runtimes[i];
    return (Runtime){.stem = "cl:", .needs_hardware = true};
}

bool opencl_needs_hardware(const Probe *probe) {
    return runtime_of(probe).needs_hardware;
}

static void add_probe(Discovery *discovery, Probe probe, bool is_target) {
    probe.type = &opencl_worker;
    probe.flag = "--icd";
    probe.language = LANG_OPENCL;
    probe.starts_gpu = strstr(probe.library, "libnvidia");
    probe.stems[0] = is_target ? runtime_of(&probe).stem : NULL;
    discovery_probe(discovery, probe);
}

typedef LIST_OF(Probe) ProbeList;

static Probe failed_icd(const char *path, const char *problem) {
    Probe probe = {.library = path};
    reply_trouble(&probe.answer.reply, TROUBLE_WORKER, "%s", problem);
    return probe;
}

// An .icd file is one line that names a library.
static Probe read_icd_file(Arena *arena, const char *path) {
    Buffer text = {0};
    Error error;
    bool was_read = file_read(path, 4096, &text, &error);
    char *line = text_trim(arena_strdup(arena, buffer_text(&text)));
    buffer_free(&text);
    line[strcspn(line, "\r\n")] = '\0';
    if (was_read && *line)
        return (Probe){.library = text_trim(line), .context = path};
    return failed_icd(path, was_read ? arena_format(arena, "%s names no library", path) : error.message);
}

// `path` is an .icd file, a library, or a folder of .icd files.
static ProbeList list_icds(Arena *arena, const char *path) {
    ProbeList icds = {0};
    StringList files = {0};
    Error error;
    if (path_is_folder(path)) {
        if (!folder_list(arena, path, &files, &error))
            LIST_PUSH(arena, &icds, failed_icd(path, error.message));
    } else if (text_ends_with(path, ".icd")) {
        LIST_PUSH(arena, &files, path);
    } else {
        LIST_PUSH(arena, &icds,
                  (Probe){.library = path_resolve(arena, path) ? path_resolve(arena, path) : path});
    }
    LIST_EACH(file, &files)
        if (text_ends_with(*file, ".icd"))
            LIST_PUSH(arena, &icds, read_icd_file(arena, *file));
    return icds;
}

static bool names_oclgrind(const TargetQuery *query) {
    LIST_EACH(prefix, &query->targets)
        if (text_starts_with(*prefix, "cl:ocl"))
            return true;
    return false;
}

static void add_icd(Discovery *discovery, Probe probe, Origin origin) {
    // NVIDIA's takes seconds to start, so it is not probed in vain.
    if (!discovery_wants(discovery, strstr(probe.library, "libnvidia-opencl") ? "cl:nvidia" : "cl:"))
        return;
    probe.origin = origin;
    // Oclgrind is slow and has wrong results of its own, so it is fuzzed only on request.
    bool is_target = !strstr(basename(probe.library), "oclgrind") || origin == ORIGIN_GIVEN ||
                     names_oclgrind(discovery->query);
    if (is_target || discovery->query->want_checker)
        add_probe(discovery, probe, is_target);
}

static bool add_given_icds(Discovery *discovery) {
    LIST_EACH(path, &discovery->query->icd) {
        // A bare name is left to the dynamic linker.
        if (!path_resolve(discovery->arena, *path) && (strchr(*path, '/') || !strstr(*path, ".so")))
            return DISCOVERY_REFUSE(discovery, *path, "--icd %s: %s", *path, strerror(errno));
        ProbeList icds = list_icds(discovery->arena, *path);
        if (!icds.count)
            return DISCOVERY_REFUSE(discovery, *path, "--icd %s: the folder has no .icd file", *path);
        LIST_EACH(icd, &icds) {
            if (!reply_passed(&icd->answer.reply))
                return DISCOVERY_REFUSE(discovery, *path, "--icd: %s", icd->answer.reply.outcome.detail);
            icd->given = *path;
            add_icd(discovery, *icd, ORIGIN_GIVEN);
        }
    }
    return true;
}

static void add_installed_icds(Discovery *discovery) {
    Arena *arena = discovery->arena;
    const char *chosen = getenv("OCL_ICD_VENDORS"), *usual = "/etc/OpenCL/vendors";
    bool is_chosen = chosen && *chosen;
    const char *place = is_chosen ? chosen : usual;
    // As in ocl-icd, a bare name of an .icd file may be one of the installed.
    if (text_ends_with(place, ".icd") && !strchr(place, '/') && !path_resolve(arena, place))
        place = arena_format(arena, "%s/%s", usual, place);
    ProbeList icds = is_chosen || path_is_folder(place) ? list_icds(arena, place) : (ProbeList){0};
    StringList prefixes = is_chosen ? (StringList){0} : installed_prefixes(arena), files = {0},
               libraries = {0};
    LIST_EACH(prefix, &prefixes)
        paths_matching(arena, *prefix, "etc/OpenCL/vendors/*.icd", &files);
    LIST_EACH(file, &files)
        LIST_PUSH(arena, &icds, read_icd_file(arena, *file));
    paths_of_variable(arena, "OCL_ICD_FILENAMES", &libraries);
    LIST_EACH(library, &libraries)
        LIST_PUSH(arena, &icds, (Probe){.library = *library});
    bool has_nvidia = false;
    LIST_EACH(icd, &icds) {
        has_nvidia |= strstr(icd->library, "libnvidia-opencl") != NULL;
        bool singled_out = is_chosen && icds.count == 1 && strstr(icd->library, "liboclgrind");
        add_icd(discovery, *icd, singled_out ? ORIGIN_GIVEN : ORIGIN_FOUND);
    }
    // Containers often get NVIDIA's library without its .icd file.
    if (!is_chosen && !has_nvidia)
        add_icd(discovery, (Probe){.library = "libnvidia-opencl.so.1"}, ORIGIN_GUESSED);
}

static void add_oclgrind(Discovery *discovery, bool as_target) {
    LIST_EACH(probe, &discovery->probes)
        if (strstr(probe->library, "liboclgrind"))
            return;
    StringList paths = {0};
    paths_matching(discovery->arena, "/usr", "lib*/oclgrind/liboclgrind-rt-icd.so", &paths);
    paths_matching(discovery->arena, "/usr/local", "lib*/liboclgrind-rt-icd.so", &paths);
    add_probe(discovery,
              (Probe){.library = paths.count ? paths.items[0] : "liboclgrind-rt-icd.so",
                      .origin = paths.count ? ORIGIN_FOUND : ORIGIN_GUESSED},
              as_target);
}

bool opencl_search(Discovery *discovery) {
    const TargetQuery *query = discovery->query;
    if (!query->icd.count)
        add_installed_icds(discovery);
    else if (!add_given_icds(discovery))
        return false;
    bool as_target = names_oclgrind(query) && !query->icd.count;
    if (as_target || (query->want_checker && discovery_wants(discovery, "cl:")))
        add_oclgrind(discovery, as_target);
    return true;
}

bool opencl_search_all(Discovery *discovery) {
    const TargetQuery *query = discovery->query;
    TargetQuery any = *query;
    any.targets = (StringList){0};
    any.want_checker = false;
    discovery->query = &any;
    bool ok = opencl_search(discovery);
    discovery->query = query;
    return ok;
}

bool opencl_takes_spirv(const Target *target) {
    return target->platform && ((const DeviceFacts *)target->own)->takes_spirv;
}
