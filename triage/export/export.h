// Hands a bucket over: a folder with its kernel, a report for the vendor, and a reproducer that needs no part
// of Lanesmith. A folder of such folders reads back as a baseline of known bugs.
#pragma once

#include "triage/store/bucket.h"
#include "util/buffer.h"

typedef enum {
    EXPORT_KERNEL,     // kernel.cl or kernel.cu
    EXPORT_IR,         // kernel.ir
    EXPORT_FINDING,    // finding.json
    EXPORT_REPORT,     // report.md
    EXPORT_REPRODUCER, // repro.c or repro.cu
    EXPORT_FILE_COUNT
} ExportFile;

const char *export_file_name(const Bucket *bucket, ExportFile file);
// Appends the file's contents.
void export_render(const Bucket *bucket, ExportFile file, Buffer *out);
// The shell command that builds and runs the reproducer, in its folder.
const char *export_reproducer_command(const Bucket *bucket);

// Writes FOLDER/ID/, making both as needed.
bool export_bucket(const Bucket *bucket, const char *folder, Error *error);
// Writes FOLDER/README.md, an index of all the findings in the folder. A README.md that it did not write
// stays.
bool export_index(const char *folder, Error *error);

// Appends the findings of an export folder, or the one finding of a bucket's own folder. They come back whole
// (key, cure, IR, setup, results, state), but for the PTX.
bool export_read(Arena *arena, const char *folder, BucketList *buckets, Error *error);
