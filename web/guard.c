// Any page that a user has open can make their browser call this server. Checking Host stops a page whose own
// name has been pointed at this machine (DNS rebinding), and checking Origin stops the rest.
#include "web/guard.h"

#include "util/text.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <strings.h>

typedef enum { HOST_UNKNOWN, HOST_LOOPBACK, HOST_OTHER } HostKind;

typedef struct {
    char text[256];
} HostName;

static bool is_loopback_4(struct in_addr address) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bool guard_address_is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return address->sa_family == AF_INET && is_loopback_4(((const struct sockaddr_in *)address)->sin_addr);
}

static bool is_number(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

// From NAME[:PORT] or [ADDRESS][:PORT]. Any port will do, as a tunnel may change it.
static bool parse_host(const char *host, HostName *name) {
    bool bracketed = *host == '[';
    const char *start = host + bracketed;
    size_t length = strcspn(start, bracketed ? "]" : ":");
    if (length >= sizeof name->text || (bracketed && !start[length]))
        return false;
    memcpy(name->text, start, length);
    name->text[length] = '\0';
    const char *rest = start + length + bracketed;
    return !*rest || (*rest == ':' && is_number(rest + 1));
}

static HostKind classify_host(const Guard *guard, const char *host) {
    HostName name;
    struct in_addr four;
    struct in6_addr six;
    if (!host || !parse_host(host, &name))
        return HOST_UNKNOWN;
    bool is_four = inet_pton(AF_INET, name.text, &four) == 1;
    bool is_six = inet_pton(AF_INET6, name.text, &six) == 1;
    if (strcasecmp(name.text, "localhost") == 0 || (is_four && is_loopback_4(four)) ||
        (is_six && IN6_IS_ADDR_LOOPBACK(&six)))
        return HOST_LOOPBACK;
    LIST_EACH(allowed, &guard->names)
        if (strcasecmp(name.text, *allowed) == 0)
            return HOST_OTHER;
    return (is_four || is_six) && !guard->on_loopback ? HOST_OTHER : HOST_UNKNOWN;
}

WritePolicy guard_write_policy(const Guard *guard, const char *host) {
    if (guard->token)
        return WRITES_NEED_TOKEN;
    // A request that reaches loopback under another name has come through a proxy.
    return guard->on_loopback && classify_host(guard, host) == HOST_LOOPBACK ? WRITES_OPEN : WRITES_CLOSED;
}

static bool is_own_origin(const Request *request) {
    const char *origin = request->origin;
    if (!text_starts_with(origin, "http://") && !text_starts_with(origin, "https://"))
        return false;
    return strcasecmp(strchr(origin, '/') + 2, request->host) == 0;
}

// Its time does not depend on how much of the token is right.
static bool has_token(const Request *request, const char *token) {
    static const char SCHEME[] = "Bearer ";
    if (!request->authorization || strncasecmp(request->authorization, SCHEME, strlen(SCHEME)) != 0)
        return false;
    const char *given = request->authorization + strlen(SCHEME);
    size_t length = strlen(given), token_length = strlen(token), difference = length ^ token_length;
    for (size_t i = 0; i < length; i++)
        difference |= (unsigned char)(given[i] ^ token[i % (token_length + 1)]);
    return difference == 0;
}

// No HTML form can send this type, and no other site's script can without asking first.
static bool is_json(const char *type) {
    static const char JSON[] = "application/json";
    return type && strcspn(type, "; ") == strlen(JSON) && strncasecmp(type, JSON, strlen(JSON)) == 0;
}

static bool admit_write(const Guard *guard, const Request *request, Reply *reply) {
    WritePolicy policy = guard_write_policy(guard, request->host);
    if (policy == WRITES_CLOSED)
        return reply_refuse(reply, HTTP_FORBIDDEN,
                            "beyond loopback the dashboard is read-only, unless it is started with --token");
    if (policy == WRITES_NEED_TOKEN && !has_token(request, guard->token))
        return reply_refuse(reply, HTTP_UNAUTHORIZED, "the token is missing or wrong");
    return is_json(request->content_type) ||
           reply_refuse(reply, HTTP_UNSUPPORTED_TYPE, "a change needs Content-Type: application/json");
}

bool guard_admit(const Guard *guard, const Request *request, Reply *reply) {
    if (classify_host(guard, request->host) == HOST_UNKNOWN)
        return reply_refuse(reply, HTTP_FORBIDDEN,
                            "the Host header does not name this server; --allow-host adds a name");
    if (request->origin && !is_own_origin(request))
        return reply_refuse(reply, HTTP_FORBIDDEN, "requests from another origin are refused");
    if (request->transfer_encoding)
        return reply_refuse(reply, HTTP_LENGTH_REQUIRED, "a body needs a Content-Length");
    const char *length = request->content_length;
    if (length && (!is_number(length) || strtoull(length, NULL, 10) > GUARD_BODY_LIMIT))
        return reply_refuse(reply, HTTP_TOO_LARGE, "a body may have at most %d bytes", GUARD_BODY_LIMIT);
    return strcmp(request->method, "POST") != 0 || admit_write(guard, request, reply);
}
