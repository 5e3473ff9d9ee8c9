#include "web/routes.h"

#include "triage/export/export.h"
#include "triage/store/fields.h"
#include "util/clock.h"
#include "util/text.h"
#include "web/assets.h"
#include "web/bucket_view.h"
#include "web/health_view.h"

#include <stdlib.h>

#define BUCKET_PATH "/api/buckets/"

typedef struct {
    Arena arena;
    Watch *watch;
    const Guard *guard;
    const Request *request;
    Reply *reply;
} Exchange;

static bool refuse_unreadable(Exchange *exchange, const Error *error) {
    return reply_refuse(exchange->reply, HTTP_UNAVAILABLE, "%s", error->message);
}

static void answer_list(Exchange *exchange) {
    row_cache_append_list(&exchange->watch->cache, &exchange->reply->body);
}

static void answer_changes(Exchange *exchange) {
    const char *since = exchange->request->since;
    row_cache_append_changes(&exchange->watch->cache, since ? strtoull(since, NULL, 10) : 0,
                             &exchange->reply->body);
}

static bool read_health(Exchange *exchange, Health *health) {
    Store *store = exchange->watch->store;
    Error error;
    *health = (Health){0};
    return !store || store_health(store, &exchange->arena, &exchange->watch->cache.rows, health, &error) ||
           refuse_unreadable(exchange, &error);
}

static void answer_health(Exchange *exchange) {
    static const char *const POLICIES[] = {
        [WRITES_OPEN] = "open", [WRITES_NEED_TOKEN] = "token", [WRITES_CLOSED] = "closed"};
    const Watch *watch = exchange->watch;
    Health health;
    if (!read_health(exchange, &health))
        return;
    WritePolicy policy =
        watch->is_writable ? guard_write_policy(exchange->guard, exchange->request->host) : WRITES_CLOSED;
    json_t *json = health_to_json(&health, &watch->cache.rows, clock_unix());
    json_put(json, "database", json_of_text(watch->path));
    json_put(json, "exists", json_boolean(watch->store));
    json_put(json, "writes", json_string(POLICIES[policy]));
    json_put(json, "revision", json_integer((json_int_t)watch->cache.revision));
    reply_json(exchange->reply, json);
}

static void answer_metrics(Exchange *exchange) {
    Health health;
    uint64_t hits = 0;
    Error error;
    Store *store = exchange->watch->store;
    if (!read_health(exchange, &health) ||
        (store && !store_total_hits(store, &hits, &error) && !refuse_unreadable(exchange, &error)))
        return;
    exchange->reply->content_type = "text/plain; version=0.0.4; charset=utf-8";
    health_append_metrics(&health, &exchange->watch->cache.rows, hits, clock_unix(), &exchange->reply->body);
}

static bool find_bucket(Exchange *exchange, const char *prefix, Bucket **bucket) {
    Store *store = exchange->watch->store;
    BucketId id;
    Error error = {"there is no database yet"};
    if (!store || !store_find(store, prefix, &id, &error))
        return reply_refuse(exchange->reply, HTTP_NOT_FOUND, "%s", error.message);
    if (!store_get(store, &exchange->arena, id.text, bucket, &error))
        return refuse_unreadable(exchange, &error);
    return *bucket || reply_refuse(exchange->reply, HTTP_NOT_FOUND, "bucket %s has gone", id.text);
}

// The mark refers to the strings of `json`.
static bool read_mark(Arena *arena, json_t *json, Mark *mark, MarkCheck *check, Error *error) {
    const char *state = NULL, *removed = NULL;
    json_int_t when = 0;
    json_error_t cause;
    if (json_unpack_ex(json, &cause, JSON_STRICT, "{s?s s?s s?s s?s s?s s?{s?s s?s s?s} s?{sI ss}}", "state",
                       &state, "duplicate_of", &mark->duplicate_of, "link", &mark->link, "note", &mark->note,
                       "note_id", &check->note_id, "was", "state", &check->state, "duplicate_of",
                       &check->duplicate_of, "link", &check->link, "remove_note", "when", &when, "text",
                       &removed) != 0)
        return FAIL(error,
                    "a change is an object of the strings state, duplicate_of, link, note and note_id, and "
                    "the objects was and remove_note: %s",
                    cause.text);
    if (removed)
        mark->remove = arena_copy(arena, &(BucketNote){when, removed}, 1, sizeof(BucketNote));
    if (mark->link)
        mark->link = text_trim(arena_strdup(arena, mark->link));
    if (mark->duplicate_of)
        mark->duplicate_of = text_trim(arena_strdup(arena, mark->duplicate_of));
    mark->set_state = state != NULL;
    return !state || bucket_state_parse(state, &mark->state) ||
           FAIL(error, "there is no state '%.40s'", state);
}

// `*id` becomes that of the new bucket.
static bool split_bucket(Exchange *exchange, json_t *json, BucketId *id, Error *error) {
    const char *case_id, *why = "";
    json_error_t cause;
    if (json_unpack_ex(json, &cause, JSON_STRICT, "{ss s?s}", "split", &case_id, "why", &why) != 0)
        return FAIL(error, "a split is an object of the strings split and why: %s", cause.text);
    if (strlen(why) > STORE_NOTE_LIMIT / 2)
        return FAIL(error, "the reason for a split may have at most %d bytes", STORE_NOTE_LIMIT / 2);
    BucketId from = *id;
    return store_split(exchange->watch->store, from.text, &(StringList){&case_id, 1, 1}, why, id, error);
}

static bool change_bucket(Exchange *exchange, BucketId *id) {
    if (!exchange->watch->is_writable)
        return reply_refuse(exchange->reply, HTTP_FORBIDDEN, "the server may not write to this database");
    const Buffer *body = &exchange->request->body;
    json_error_t cause;
    json_t *json = json_loadb(buffer_text(body), body->length, JSON_REJECT_DUPLICATES, &cause);
    if (!json)
        return reply_refuse(exchange->reply, HTTP_BAD_REQUEST, "the body is not JSON: %s", cause.text);
    Mark mark = {0};
    MarkCheck check = {0};
    Error error;
    bool marked = json_object_get(json, "split")
                      ? split_bucket(exchange, json, id, &error)
                      : read_mark(&exchange->arena, json, &mark, &check, &error) &&
                            store_mark_checked(exchange->watch->store, id->text, &mark, &check, &error);
    json_decref(json);
    return marked || reply_refuse(exchange->reply, check.conflict ? HTTP_CONFLICT : HTTP_BAD_REQUEST, "%s",
                                  error.message);
}

static void answer_file(Reply *reply, const Bucket *bucket, const char *name) {
    for (ExportFile file = 0; file < EXPORT_FILE_COUNT; file++) {
        if (strcmp(name, export_file_name(bucket, file)) == 0) {
            reply->content_type = "application/octet-stream";
            reply->file_name = name;
            export_render(bucket, file, &reply->body);
            return;
        }
    }
    reply_refuse(reply, HTTP_NOT_FOUND, "bucket %s has no such file", bucket->row.id.text);
}

static void answer_bucket(Exchange *exchange) {
    const char *rest = exchange->request->path + strlen(BUCKET_PATH), *slash = strchrnul(rest, '/');
    const char *id = arena_strndup(&exchange->arena, rest, (size_t)(slash - rest));
    Bucket *bucket = NULL;
    if (!find_bucket(exchange, id, &bucket))
        return;
    if (*slash) {
        answer_file(exchange->reply, bucket, slash + 1);
        return;
    }
    BucketId shown = bucket->row.id;
    if (strcmp(exchange->request->method, "POST") == 0 &&
        !(change_bucket(exchange, &shown) && find_bucket(exchange, shown.text, &bucket)))
        return;
    BucketList cases = {0};
    Error error;
    if (store_get_cases(exchange->watch->store, &exchange->arena, shown.text, &cases, &error) ||
        refuse_unreadable(exchange, &error))
        reply_json(exchange->reply, bucket_view_to_json(bucket, &cases, &exchange->watch->cache.rows));
}

static void route(Exchange *exchange, const char *path, const char *method, Reply *reply) {
    bool is_bucket = text_starts_with(path, BUCKET_PATH),
         takes_post = is_bucket && !strchr(path + strlen(BUCKET_PATH), '/');
    void (*answer)(Exchange *) = is_bucket                           ? answer_bucket
                                 : strcmp(path, "/api/buckets") == 0 ? answer_list
                                 : strcmp(path, "/api/changes") == 0 ? answer_changes
                                 : strcmp(path, "/api/health") == 0  ? answer_health
                                 : strcmp(path, "/metrics") == 0     ? answer_metrics
                                                                     : NULL;
    const Asset *asset = asset_table;
    while (asset->name && (*path != '/' || strcmp(path[1] ? path + 1 : ASSET_PAGE, asset->name) != 0))
        asset++;
    Error error;
    if (!answer && !asset->name) {
        reply_refuse(reply, HTTP_NOT_FOUND, "there is nothing at this path");
    } else if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0 &&
               !(takes_post && strcmp(method, "POST") == 0)) {
        reply->allow = takes_post ? "GET, HEAD, POST" : "GET, HEAD";
        reply_refuse(reply, HTTP_METHOD_NOT_ALLOWED, "this path takes only %s", reply->allow);
    } else if (!answer) {
        reply->content_type = asset->content_type;
        buffer_puts(&reply->body, asset->text);
    } else if (watch_refresh(exchange->watch, &error) || refuse_unreadable(exchange, &error)) {
        answer(exchange);
    }
}

void routes_answer(Watch *watch, const Guard *guard, const Request *request, Reply *reply) {
    Exchange exchange = {.watch = watch, .guard = guard, .request = request, .reply = reply};
    *reply = (Reply){.status = HTTP_OK, .content_type = "application/json"};
    route(&exchange, request->path, request->method, reply);
    arena_free(&exchange.arena);
}
