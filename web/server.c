// libmicrohttpd calls `on_request` once with the headers, once for each piece of the body, and once at the
// end. A refusal at the first call closes the connection with the body unread. All calls come from one
// thread, so nothing here is locked, and the dashboard never takes more than one core from a campaign.
#include "web/server.h"

#include "web/routes.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { HEADER_LIMIT = 32 * 1024, MOST_CONNECTIONS = 512, IDLE_SECONDS = 20 };

struct WebServer {
    Arena arena;
    Watch watch;
    Guard guard;
    const char *url;
    struct MHD_Daemon *daemon;
};

static const char *const COMMON_HEADERS[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

static bool add_header(struct MHD_Response *response, const char *name, const char *value) {
    return !value || MHD_add_response_header(response, name, value) == MHD_YES;
}

static bool add_headers(struct MHD_Response *response, const Reply *reply) {
    char disposition[128];
    if (reply->file_name)
        (void)snprintf(disposition, sizeof disposition, "attachment; filename=\"%s\"", reply->file_name);
    for (size_t i = 0; i < COUNT_OF(COMMON_HEADERS); i++)
        if (!add_header(response, COMMON_HEADERS[i][0], COMMON_HEADERS[i][1]))
            return false;
    return add_header(response, "Content-Type", reply->content_type) &&
           add_header(response, "Content-Disposition", reply->file_name ? disposition : NULL) &&
           add_header(response, "Allow", reply->allow) &&
           add_header(response, "WWW-Authenticate", reply->status == HTTP_UNAUTHORIZED ? "Bearer" : NULL);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply *reply) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(reply->body.length, reply->body.data, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        buffer_free(&reply->body);
        return MHD_NO;
    }
    enum MHD_Result result =
        add_headers(response, reply) ? MHD_queue_response(connection, reply->status, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static Request *new_request(struct MHD_Connection *connection, const char *method, const char *path) {
    Request *request = checked_calloc(1, sizeof *request);
    *request = (Request){
        .method = method,
        .path = path,
        .since = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "since"),
        .host = header(connection, "Host"),
        .origin = header(connection, "Origin"),
        .authorization = header(connection, "Authorization"),
        .content_type = header(connection, "Content-Type"),
        .content_length = header(connection, "Content-Length"),
        .transfer_encoding = header(connection, "Transfer-Encoding"),
    };
    return request;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_length, void **slot) {
    (void)version;
    WebServer *server = context;
    Request *request = *slot;
    Reply reply = {0};
    if (!request) {
        *slot = request = new_request(connection, method, path);
        return guard_admit(&server->guard, request, &reply) ? MHD_YES : send_reply(connection, &reply);
    }
    if (*piece_length) {
        buffer_append(&request->body, piece, *piece_length);
        *piece_length = 0;
        return request->body.length <= GUARD_BODY_LIMIT ? MHD_YES : MHD_NO;
    }
    routes_answer(&server->watch, &server->guard, request, &reply);
    return send_reply(connection, &reply);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **slot,
                         enum MHD_RequestTerminationCode why) {
    (void)context, (void)connection, (void)why;
    Request *request = *slot;
    if (request)
        buffer_free(&request->body);
    free(request);
    *slot = NULL;
}

// -1, with errno, on failure.
static int listen_on(const struct addrinfo *address) {
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), yes = 1;
    if (listener < 0)
        return -1;
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
        bind(listener, address->ai_addr, address->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

static bool open_listener(const WebSettings *settings, int *listener, Error *error) {
    char port[8];
    (void)snprintf(port, sizeof port, "%u", settings->port);
    struct addrinfo *addresses, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int code = getaddrinfo(settings->host, port, &hints, &addresses);
    if (code)
        return FAIL(error, "cannot listen on '%.200s': %s", settings->host, gai_strerror(code));
    *listener = -1;
    for (const struct addrinfo *address = addresses; address && *listener < 0; address = address->ai_next)
        *listener = listen_on(address);
    int cause = errno;
    freeaddrinfo(addresses);
    return *listener >= 0 || FAIL(error, "cannot listen on %.200s, port %s: %s%s", settings->host, port,
                                  strerror(cause), cause == EADDRINUSE ? "; --port 0 picks a free port" : "");
}

// Sets the URL and the guard from where the socket really is.
static bool describe_listener(WebServer *server, const WebSettings *settings, int listener, Error *error) {
    struct sockaddr_storage storage = {0};
    struct sockaddr *address = (struct sockaddr *)&storage;
    socklen_t size = sizeof storage;
    char host[NI_MAXHOST], port[NI_MAXSERV], machine[NI_MAXHOST] = "";
    if (getsockname(listener, address, &size) != 0 || gethostname(machine, sizeof machine - 1) != 0 ||
        getnameinfo(address, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV) !=
            0)
        return FAIL(error, "cannot tell where the server listens: %s", strerror(errno));
    Arena *arena = &server->arena;
    Guard *guard = &server->guard;
    *guard = (Guard){.on_loopback = guard_address_is_loopback(address), .token = settings->token};
    LIST_EACH(name, &settings->allowed_hosts)
        LIST_PUSH(arena, &guard->names, *name);
    LIST_PUSH(arena, &guard->names, settings->host);
    if (!guard->on_loopback)
        LIST_PUSH(arena, &guard->names, arena_strdup(arena, machine));
    const char *shown = strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0 ? machine : host;
    server->url = arena_format(arena, strchr(shown, ':') ? "http://[%s]:%s/" : "http://%s:%s/", shown, port);
    return true;
}

static bool start_daemon(WebServer *server, int listener, Error *error) {
    server->daemon =
        MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, on_request, server, //
                         MHD_OPTION_LISTEN_SOCKET, listener,                                            //
                         MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,                               //
                         MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HEADER_LIMIT,                      //
                         MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,                       //
                         MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    return server->daemon || FAIL(error, "cannot start the HTTP server: %s", strerror(errno));
}

WebServer *web_server_start(const WebSettings *settings, Error *error) {
    int listener;
    if (!open_listener(settings, &listener, error))
        return NULL;
    WebServer *server = checked_calloc(1, sizeof *server);
    if (describe_listener(server, settings, listener, error)) {
        server->watch.path = settings->database;
        server->watch.wants_writes = server->guard.on_loopback || settings->token;
        if (watch_refresh(&server->watch, error) && start_daemon(server, listener, error))
            return server;
    }
    close(listener);
    web_server_stop(server);
    return NULL;
}

const char *web_server_url(const WebServer *server) {
    return server->url;
}

bool web_server_is_on_loopback(const WebServer *server) {
    return server->guard.on_loopback;
}

void web_server_stop(WebServer *server) {
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    watch_close(&server->watch);
    arena_free(&server->arena);
    free(server);
}
