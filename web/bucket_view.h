// All that a bucket's page shows.
#pragma once

#include "triage/store/bucket.h"

#include <jansson.h>

// bucket_to_json, with `files`, `reproduce`, and `similar`, which is drawn from `rows`.
json_t *bucket_view_to_json(const Bucket *bucket, const BucketRowList *rows);
