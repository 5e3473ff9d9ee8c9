// The dashboard's HTTP server. It answers on one thread of its own, and never creates a database.
#pragma once

#include "util/list.h"

typedef struct WebServer WebServer;

// The strings must outlive the server.
typedef struct {
    const char *database;
    const char *host;  // an address or a name to listen on
    uint16_t port;     // 0 for any free one
    const char *token; // NULL for none
    StringList allowed_hosts;
} WebSettings;

// NULL, with the reason, if it cannot listen, or if there is a database that cannot be read.
WebServer *web_server_start(const WebSettings *settings, Error *error);
const char *web_server_url(const WebServer *server);
bool web_server_is_on_loopback(const WebServer *server);
void web_server_stop(WebServer *server);
