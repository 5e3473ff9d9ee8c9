// Who may read and who may write. It judges a request by its headers, before any of the body is read.
#pragma once

#include "util/list.h"
#include "web/http.h"

#include <sys/socket.h>

// Room for the longest note and link, even with every byte escaped.
enum { GUARD_BODY_LIMIT = 64 * 1024 };

typedef struct {
    bool on_loopback;  // where the server listens
    const char *token; // NULL for none
    StringList names;  // that Host may have, beside localhost and numeric addresses
} Guard;

typedef enum { WRITES_OPEN, WRITES_NEED_TOKEN, WRITES_CLOSED } WritePolicy;

bool guard_address_is_loopback(const struct sockaddr *address);
// For a client that calls the server `host`.
WritePolicy guard_write_policy(const Guard *guard, const char *host);
// False, with the refusal in `reply`, if the request must go no further.
bool guard_admit(const Guard *guard, const Request *request, Reply *reply);
