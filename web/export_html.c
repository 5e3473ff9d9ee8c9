// A page on file:// may not fetch, but it may load scripts. So each answer of the API becomes a script that
// passes its JSON to a function of the page: health.js, changes.js, and buckets/ID/bucket.js, which lies
// beside the bucket's downloads.
#include "web/export_html.h"

#include "triage/export/export.h"
#include "triage/store/bucket_json.h"
#include "triage/store/fields.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/text.h"
#include "web/assets.h"
#include "web/bucket_view.h"
#include "web/health_view.h"
#include "web/http.h"
#include "web/public.h"

#define LIVE_MARK "data-lanesmith=\"live\""
#define SNAPSHOT_MARK "data-lanesmith=\"snapshot\""
#define RECORD_FILE ".exported-pages"
#define BUCKET_FILE "bucket.js"
#define DATA_START "lanesmithData("
#define DATA_END ");\n"
// The record that version 0.1.0 would have kept of its page, script, style and icon.
#define UNRECORDED_ASSETS "a4fa1dc6bb0650a2 f4dd7dd504f2410b 91e416b48dd6df3d bdde89ab4747165b"

typedef struct {
    Export *export;
    Store *store;
    const char *path;
    bool is_private;
    BucketRowList rows;
    json_t *summaries; // of the rows that have been written
    StringList hosts;
} Site;

static json_t *publish(const Site *site, json_t *json) {
    return site->is_private ? json : public_json(json, &site->hosts);
}

static void put_data(Folder *folder, const char *name, json_t *json) {
    Buffer text = {0};
    buffer_puts(&text, DATA_START);
    http_append_json(&text, json, JSON_COMPACT);
    buffer_puts(&text, DATA_END);
    folder_put(folder, name, buffer_take(&text, folder->arena), EDITED_STAYS);
}

// In a folder with no record, a script that holds data and nothing else is ours. Returns its data, or NULL.
static json_t *vouch_for_data(Folder *folder, const char *name) {
    const char *text = folder->has_record ? NULL : folder_text(folder, name);
    if (!text || !text_starts_with(text, DATA_START) || !text_ends_with(text, DATA_END))
        return NULL;
    json_t *json = json_loadb(text + strlen(DATA_START), strlen(text) - strlen(DATA_START DATA_END), 0, NULL);
    if (json)
        folder_vouch(folder, name, text);
    return json;
}

// With no record, bucket.js tells what the downloads were.
static Folder open_bucket_folder(const Site *site, Arena *arena, const char *id) {
    Folder folder =
        folder_open(site->export, arena, arena_format(arena, "%s/buckets/%s", site->path, id), RECORD_FILE);
    json_t *json = vouch_for_data(&folder, BUCKET_FILE);
    Bucket old;
    if (json && bucket_from_json(arena, json, &old, NULL)) {
        for (ExportFile file = 0; file <= EXPORT_PTX; file++)
            folder_vouch(&folder, export_file_name(&old, file), export_text(arena, &old, file));
        static const char *const ONLY_ON_THE_PAGE[] = {"files", "reproduce", "similar"};
        for (size_t i = 0; i < COUNT_OF(ONLY_ON_THE_PAGE); i++)
            (void)json_object_del(json, ONLY_ON_THE_PAGE[i]);
        folder_vouch(&folder, FINDING_FILE, finding_text(arena, json_incref(json)));
    }
    json_decref(json);
    return folder;
}

// A campaign may have turned the row into another bucket meanwhile. The row's link then leads to that one.
static bool write_bucket(const Site *site, Arena *arena, const char *id) {
    Bucket *whole, bucket;
    BucketList cases = {0};
    if (!store_get(site->store, arena, id, &whole, &site->export->error) ||
        (whole && !store_get_cases(site->store, arena, id, &cases, &site->export->error)))
        return false;
    if (!whole)
        return true;
    json_t *json = publish(site, bucket_to_json(whole));
    bool is_read = bucket_from_json(arena, json, &bucket, &site->export->error);
    json_decref(json);
    if (!is_read)
        return false;
    Folder folder = open_bucket_folder(site, arena, id);
    for (ExportFile file = 0; file <= EXPORT_PTX; file++)
        folder_put(&folder, export_file_name(&bucket, file), export_text(arena, &bucket, file), EDITED_STAYS);
    json = bucket_view_to_json(&bucket, &cases, &site->rows);
    if (strcmp(bucket.row.id.text, id) == 0)
        json_push(site->summaries, bucket_summary_to_json(&bucket));
    publish(site, json_object_get(json, "case_list"));
    publish(site, json_object_get(json, "similar"));
    put_data(&folder, BUCKET_FILE, json);
    return folder_commit(&folder);
}

static bool remove_stale_buckets(const Site *site, Arena *arena) {
    StringList paths = {0};
    if (finding_has(arena, site->path, "buckets") &&
        !folder_list(arena, arena_format(arena, "%s/buckets", site->path), &paths, &site->export->error))
        return false;
    LIST_EACH(path, &paths) {
        bool is_stale = finding_has(arena, *path, BUCKET_FILE) || finding_has(arena, *path, RECORD_FILE);
        LIST_EACH(row, &site->rows)
            is_stale &= strcmp(row->id.text, basename(*path)) != 0;
        if (!is_stale)
            continue;
        Folder folder = open_bucket_folder(site, arena, basename(*path));
        if (!folder_commit(&folder))
            return false;
        if (finding_has(arena, *path, "."))
            site->export->tell("kept your own files in %s, though the database has no such bucket", *path);
    }
    return true;
}

// The pages have a place for these.
static void stand_in(json_t *campaign) {
    if (json_is_object(campaign))
        REQUIRE(json_object_update_missing_new(campaign, json_pack("{ssssss}", "host", "an unnamed host",
                                                                   "pid", "(hidden)", "command", "")) == 0);
}

static void put_pages(const Site *site, Folder *top, const Health *health) {
    top->ours = top->has_record ? top->ours : UNRECORDED_ASSETS;
    json_decref(vouch_for_data(top, "health.js"));
    json_decref(vouch_for_data(top, "changes.js"));
    for (const Asset *asset = asset_table; asset->name; asset++) {
        const char *text = asset->text, *mark = strstr(text, LIVE_MARK);
        if (strcmp(asset->name, ASSET_PAGE) == 0) {
            REQUIRE(mark);
            text = arena_format(top->arena, "%.*s" SNAPSHOT_MARK "%s", (int)(mark - text), text,
                                mark + strlen(LIVE_MARK));
        }
        folder_put(top, asset->name, text, EDITED_STAYS);
    }
    json_t *json = publish(site, health_to_json(health, &site->rows, clock_unix()));
    stand_in(json_object_get(json, "campaign"));
    for (size_t i = 0; i < health->campaigns.count; i++)
        stand_in(json_array_get(json_object_get(json, "campaigns"), i));
    put_data(top, "health.js", json);
    put_data(top, "changes.js",
             json_pack("{sisbso}", "revision", 1, "whole", true, "rows", json_incref(site->summaries)));
}

// In this order, the list never leads to a bucket that is not there, wherever the writing stops.
static bool write_site(Site *site, Arena *arena) {
    Error *error = &site->export->error;
    Folder top = folder_open(site->export, arena, site->path, RECORD_FILE);
    const char *page = folder_text(&top, ASSET_PAGE);
    if (finding_has(arena, site->path, ASSET_PAGE) && !(page && strstr(page, SNAPSHOT_MARK)))
        return FAIL(error, "%s/" ASSET_PAGE " is not an exported dashboard; choose another folder",
                    site->path);
    Health health;
    if (!store_list(site->store, arena, &site->rows, error) ||
        !store_health(site->store, arena, &site->rows, &health, error))
        return false;
    LIST_EACH(campaign, &health.campaigns)
        LIST_PUSH(arena, &site->hosts, campaign->host);
    LIST_EACH(row, &site->rows) {
        ArenaMark mark = arena_mark(arena);
        if (!write_bucket(site, arena, row->id.text))
            return false;
        arena_release(arena, mark);
    }
    put_pages(site, &top, &health);
    return folder_commit(&top) && remove_stale_buckets(site, arena);
}

bool web_export_html(Export *export, Store *store, const char *folder, bool is_private) {
    Arena arena = {0};
    Site site = {export, store, folder, is_private, .summaries = json_checked(json_array())};
    bool ok = write_site(&site, &arena);
    json_decref(site.summaries);
    arena_free(&arena);
    return ok;
}
