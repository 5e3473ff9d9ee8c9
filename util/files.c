#include "util/files.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

bool file_read(const char *path, size_t limit, Buffer *contents, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    char block[16384];
    size_t total = 0, got;
    while (total <= limit && (got = fread(block, 1, sizeof block, file)) > 0) {
        buffer_append(contents, block, got);
        total += got;
    }
    int cause = ferror(file) ? errno : 0;
    if (fclose(file) != 0 && !cause)
        cause = errno;
    if (cause)
        return FAIL(error, "cannot read %s: %s", path, strerror(cause));
    if (total > limit)
        return FAIL(error, "%s is larger than the limit of %zu bytes", path, limit);
    return true;
}

bool file_write(const char *path, const void *data, size_t length, Error *error) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return FAIL(error, "cannot write %s: %s", path, strerror(errno));
    int cause = length && fwrite(data, 1, length, file) != length ? errno : 0;
    if (fclose(file) != 0 && !cause)
        cause = errno;
    return !cause || FAIL(error, "cannot write %s: %s", path, strerror(cause));
}

// Returns 0, or why `path` is not a folder now.
static int make_one_folder(const char *path) {
    if (mkdir(path, 0777) == 0)
        return 0;
    int cause = errno;
    struct stat status;
    if (stat(path, &status) != 0)
        return cause;
    return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

bool folder_create(const char *path, Error *error) {
    char *prefix = checked_strdup(path);
    int cause = 0;
    for (char *at = prefix; *at && !cause; at++) {
        if (*at != '/' || at == prefix)
            continue;
        *at = '\0';
        cause = make_one_folder(prefix);
        *at = '/';
    }
    free(prefix);
    if (!cause)
        cause = make_one_folder(path);
    if (cause)
        error_set(error, "cannot create the folder %s: %s", path, strerror(cause));
    errno = cause;
    return !cause;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool folder_remove(const char *path, Error *error) {
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT)
        return true;
    return FAIL(error, "cannot remove %s: %s", path, strerror(errno));
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool folder_list(Arena *arena, const char *path, StringList *paths, Error *error) {
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, by_name);
    if (count < 0)
        return FAIL(error, "cannot read the folder %s: %s", path, strerror(errno));
    for (int i = 0; i < count; i++) {
        LIST_PUSH(arena, paths, arena_format(arena, "%s/%s", path, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return true;
}
