// Files a made-up finding, and prints its ID.
//
//     file_finding DB KERNEL_FILE [JSON]
//
// The kernel file gives the case, and its name is the key. The JSON overrides fields of finding.json.
#include "tests/store/fixture.h"
#include "triage/store/bucket_json.h"
#include "util/kernel_file.h"

#include <stdio.h>

static WordList words_of(const void *bytes, size_t size) {
    return (WordList){.items = (uint32_t *)bytes, .count = bytes ? size / sizeof(uint32_t) : 0};
}

static bool make_bucket(Arena *arena, const char *path, const char *overrides, Bucket *bucket, Error *error) {
    KernelFile file;
    if (!kernel_file_read(arena, path, &file, error))
        return false;
    *bucket = sample_bucket(arena, path, 3);
    bucket->row.id = bucket_id_of_key(path);
    BucketCase *example = &bucket->example;
    example->language = file.language;
    example->kernel = file.source;
    memcpy(example->block, file.launch.block, sizeof example->block);
    memcpy(example->grid, file.launch.grid, sizeof example->grid);
    example->texture = file.launch.arg_count == 3;
    example->input = words_of(file.launch.args[0].data, file.launch.args[0].size);
    example->expected = words_of(file.expected, launch_output_size(&file.launch));
    if (file.language == LANG_OPENCL) {
        bucket->row.compiler = "pocl";
        example->setup = (Setup){.target = "cl:pocl-3.1:cpu", .version = "3.1", .level = "default"};
    }
    json_t *json = bucket_to_json(bucket), *patch = json_loads(overrides, 0, NULL);
    bool made = (json_object_update(json, patch) == 0 || FAIL(error, "not a JSON object: %s", overrides)) &&
                bucket_from_json(arena, json, bucket, error);
    json_decref(json);
    json_decref(patch);
    return made;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Error error = {"usage: file_finding DB KERNEL_FILE [JSON]"};
    Bucket bucket;
    StoreOutcome outcome;
    bool made = argc >= 3 && make_bucket(&arena, argv[2], argc > 3 ? argv[3] : "{}", &bucket, &error);
    Store *store = made ? store_open(argv[1], STORE_CREATE, &error) : NULL;
    bool filed = store && store_add(store, &bucket, false, &outcome, &error);
    (void)fprintf(filed ? stdout : stderr, "%s\n", filed ? outcome.id.text : error.message);
    store_close(store);
    arena_free(&arena);
    return filed ? STATUS_CLEAN : STATUS_USAGE;
}
