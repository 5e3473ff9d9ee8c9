// What the files of this folder share.
#pragma once

#include "triage/export/export.h"

void render_report(const Bucket *bucket, Buffer *out);
void render_reproducer(const Bucket *bucket, Buffer *out);

// The seconds after which the reproducer calls it a hang; 0 if the bug is no hang.
unsigned reproducer_hang_seconds(const Bucket *bucket);
// Whether the bug shows before any kernel runs.
bool fails_to_compile(const Bucket *bucket);
// What the reproducer looks for among OpenCL platforms' names.
const char *reproducer_platform(const Bucket *bucket);

// Writes FOLDER/NAME whole or not at all.
bool export_replace_file(Arena *arena, const char *folder, const char *name, const char *text, Error *error);
// Appends the paths of the findings in an export folder.
bool export_list_folders(Arena *arena, const char *folder, StringList *folders, Error *error);

// The files of templates/, which the build turns into strings.
extern const unsigned char TEMPLATE_INCLUDES[], TEMPLATE_COMMON[], TEMPLATE_OPENCL[], TEMPLATE_CUDA[];
