// Hands a bucket over: a folder with its kernel, a report for the vendor, and a reproducer that needs no part
// of Lanesmith. A folder of such folders reads back as a baseline of known bugs.
#pragma once

#include "triage/export/finding.h"
#include "triage/export/folder.h"

typedef enum {
    EXPORT_KERNEL,
    EXPORT_IR,
    EXPORT_FINDING,
    EXPORT_REPORT,
    EXPORT_REPRODUCER,
    EXPORT_PTX,                    // empty for most languages
    EXPORT_FILE_COUNT = EXPORT_PTX // those that every bucket has
} ExportFile;

const char *export_file_name(const Bucket *bucket, ExportFile file);
const char *export_text(Arena *arena, const Bucket *bucket, ExportFile file);
// The same, appended.
void export_render(const Bucket *bucket, ExportFile file, Buffer *out);
// The shell command that builds and runs the reproducer, in its folder.
const char *export_reproducer_command(Arena *arena, const Bucket *bucket);

// Writes FOLDER/ID/, making both as needed. A finding that is there already is joined with the bucket.
bool export_bucket(Export *export, const Bucket *bucket, const char *folder);
// Writes FOLDER/README.md.
bool export_index(Export *export, const char *folder);
