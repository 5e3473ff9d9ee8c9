// A page on file:// may not fetch, but it may load scripts. So each answer of the API becomes a script that
// passes its JSON to a function of the page: health.js, changes.js, and buckets/ID/bucket.js, which lies
// beside the bucket's downloads.
#include "web/export_html.h"

#include "triage/export/export.h"
#include "util/clock.h"
#include "util/files.h"
#include "web/assets.h"
#include "web/bucket_view.h"
#include "web/health_view.h"
#include "web/http.h"
#include "web/row_cache.h"

#include <unistd.h>

#define LIVE_MARK "data-lanesmith=\"live\""
#define SNAPSHOT_MARK "data-lanesmith=\"snapshot\""

enum { PAGE_LIMIT = 1 << 20 };

typedef struct {
    Arena arena;
    Store *store;
    const char *folder;
    RowCache cache;
    Buffer text; // of the file that is being made
    Error *error;
} Site;

static const char *path_of(Site *site, const char *name) {
    return arena_format(&site->arena, "%s/%s", site->folder, name);
}

static bool write_text(Site *site, const char *name) {
    bool written = file_write(path_of(site, name), buffer_text(&site->text), site->text.length, site->error);
    buffer_truncate(&site->text, 0);
    return written;
}

static void begin_data(Site *site) {
    buffer_puts(&site->text, "lanesmithData(");
}

static bool write_data(Site *site, const char *name) {
    buffer_puts(&site->text, ");\n");
    return write_text(site, name);
}

static bool check_page_is_ours(Site *site) {
    const char *path = path_of(site, ASSET_PAGE);
    Buffer page = {0};
    bool is_ours = access(path, F_OK) != 0 ||
                   (file_read(path, PAGE_LIMIT, &page, NULL) && strstr(buffer_text(&page), SNAPSHOT_MARK));
    buffer_free(&page);
    return is_ours || FAIL(site->error, "%s is not an exported dashboard; choose another folder", path);
}

static bool write_assets(Site *site) {
    for (const Asset *asset = asset_table; asset->name; asset++) {
        const char *rest = asset->text;
        if (strcmp(asset->name, ASSET_PAGE) == 0) {
            const char *mark = strstr(rest, LIVE_MARK);
            REQUIRE(mark);
            buffer_append(&site->text, rest, (size_t)(mark - rest));
            buffer_puts(&site->text, SNAPSHOT_MARK);
            rest = mark + strlen(LIVE_MARK);
        }
        buffer_puts(&site->text, rest);
        if (!write_text(site, asset->name))
            return false;
    }
    return true;
}

static bool write_lists(Site *site) {
    Health health;
    if (!store_health(site->store, &site->arena, &health, site->error))
        return false;
    begin_data(site);
    http_append_json(&site->text, health_to_json(&health, &site->cache.rows, clock_unix()), JSON_COMPACT);
    if (!write_data(site, "health.js"))
        return false;
    begin_data(site);
    row_cache_append_changes(&site->cache, 0, &site->text);
    return write_data(site, "changes.js");
}

// A campaign may have turned the row into another bucket meanwhile. The row's link then leads to that one.
static bool write_bucket(Site *site, const char *id) {
    Bucket *bucket;
    if (!store_get(site->store, &site->arena, id, &bucket, site->error))
        return false;
    if (!bucket)
        return true;
    const char *folder = arena_format(&site->arena, "buckets/%s", id);
    begin_data(site);
    http_append_json(&site->text, bucket_view_to_json(bucket, &site->cache.rows), JSON_COMPACT);
    return export_bucket(bucket, path_of(site, "buckets"), site->error) &&
           folder_create(path_of(site, folder), site->error) &&
           write_data(site, arena_format(&site->arena, "%s/bucket.js", folder));
}

bool web_export_html(Store *store, const char *folder, Error *error) {
    Site site = {.store = store, .folder = folder, .error = error};
    bool ok = check_page_is_ours(&site) && row_cache_refresh(&site.cache, store, error) &&
              folder_create(folder, error) && write_assets(&site) && write_lists(&site);
    for (size_t i = 0; ok && i < site.cache.rows.count; i++) {
        ok = write_bucket(&site, site.cache.rows.items[i].id.text);
        arena_free(&site.arena);
    }
    row_cache_clear(&site.cache);
    buffer_free(&site.text);
    arena_free(&site.arena);
    return ok;
}
