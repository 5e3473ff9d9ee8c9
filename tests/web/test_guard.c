// The guard's rules as pure functions. No socket is opened: the addresses here are only text.
#include "tests/unit.h"
#include "web/guard.h"

#include <arpa/inet.h>

static const char *NAMES[] = {"fuzz.example.org"};
static const Guard LOOPBACK = {.on_loopback = true};
static const Guard PROXIED = {.on_loopback = true, .names = {NAMES, 1, 1}};
static const Guard PUBLIC = {.names = {NAMES, 1, 1}};
static const Guard PUBLIC_WITH_TOKEN = {.token = "s3cret"};

static HttpStatus judge(const Guard *guard, Request request) {
    Reply reply = {.status = HTTP_OK};
    bool admitted = guard_admit(guard, &request, &reply);
    assert_int_equal(admitted, reply.status == HTTP_OK);
    buffer_free(&reply.body);
    return reply.status;
}

static Request get(const char *host) {
    return (Request){.method = "GET", .host = host};
}

static Request post(const char *host) {
    return (Request){.method = "POST", .host = host, .content_type = "application/json; charset=utf-8"};
}

static void loopback_takes_only_its_own_names(NO_STATE) {
    static const char *const GOOD[] = {"localhost", "LocalHost:9", "127.0.0.1:8080", "127.8.9.1", "[::1]:80"};
    static const char *const BAD[] = {NULL,        "",           "example.org",   "127.0.0.1.example.org",
                                      "192.0.2.1", "localhost:", "localhost:1x",  "localhost.example.org",
                                      "[::1",      "[::1]x",     "[2001:db8::1]", "localhost:80@example.org"};
    for (size_t i = 0; i < COUNT_OF(GOOD); i++)
        assert_int_equal(judge(&LOOPBACK, post(GOOD[i])), HTTP_OK);
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_int_equal(judge(&LOOPBACK, get(BAD[i])), HTTP_FORBIDDEN);
    char long_name[1000] = {0};
    assert_int_equal(judge(&LOOPBACK, get(memset(long_name, 'a', sizeof long_name - 1))), HTTP_FORBIDDEN);
}

static void other_addresses_are_read_only(NO_STATE) {
    static const char *const HOSTS[] = {"192.0.2.1:8080", "[2001:db8::1]", "fuzz.example.org", "localhost"};
    for (size_t i = 0; i < COUNT_OF(HOSTS); i++) {
        assert_int_equal(judge(&PUBLIC, get(HOSTS[i])), HTTP_OK);
        assert_int_equal(judge(&PUBLIC, post(HOSTS[i])), HTTP_FORBIDDEN);
    }
    assert_int_equal(judge(&PUBLIC, get("other.example.org")), HTTP_FORBIDDEN);
}

static void a_proxy_counts_as_another_address(NO_STATE) {
    assert_int_equal(judge(&PROXIED, get("fuzz.example.org")), HTTP_OK);
    assert_int_equal(judge(&PROXIED, post("fuzz.example.org")), HTTP_FORBIDDEN);
    assert_int_equal(judge(&PROXIED, post("localhost")), HTTP_OK);
}

static void the_token_opens_writes(NO_STATE) {
    static const char *const BAD[] = {NULL,           "s3cret",         "Bearer ",
                                      "Bearer s3cre", "Bearer s3crets", "Bearer S3cret"};
    Request request = post("192.0.2.1");
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        request.authorization = BAD[i];
        assert_int_equal(judge(&PUBLIC_WITH_TOKEN, request), HTTP_UNAUTHORIZED);
    }
    request.authorization = "Bearer s3cret";
    assert_int_equal(judge(&PUBLIC_WITH_TOKEN, request), HTTP_OK);
    assert_int_equal(judge(&PUBLIC_WITH_TOKEN, get("192.0.2.1")), HTTP_OK);
}

static void the_origin_must_be_the_host(NO_STATE) {
    static const char *const BAD[] = {"null", "", "http://example.org", "http://localhost:81",
                                      "http://localhost:800"};
    Request request = post("localhost:80");
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        request.origin = BAD[i];
        assert_int_equal(judge(&LOOPBACK, request), HTTP_FORBIDDEN);
    }
    request.origin = "http://localhost:80";
    assert_int_equal(judge(&LOOPBACK, request), HTTP_OK);
}

static void a_body_is_judged_by_its_length(NO_STATE) {
    static const char *const BAD[] = {"65537", "-1", "99999999999999999999999999"};
    Request request = post("localhost");
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        request.content_length = BAD[i];
        assert_int_equal(judge(&LOOPBACK, request), HTTP_TOO_LARGE);
    }
    request.content_length = "65536";
    assert_int_equal(judge(&LOOPBACK, request), HTTP_OK);
}

static bool is_loopback(const char *text) {
    struct sockaddr_in four = {.sin_family = AF_INET};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6};
    if (inet_pton(AF_INET, text, &four.sin_addr) == 1)
        return guard_address_is_loopback((struct sockaddr *)&four);
    assert_int_equal(inet_pton(AF_INET6, text, &six.sin6_addr), 1);
    return guard_address_is_loopback((struct sockaddr *)&six);
}

static void wildcards_are_not_loopback(NO_STATE) {
    assert_true(is_loopback("127.0.0.1") && is_loopback("127.1.2.3") && is_loopback("::1"));
    assert_false(is_loopback("0.0.0.0") || is_loopback("::") || is_loopback("192.0.2.127"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loopback_takes_only_its_own_names), cmocka_unit_test(other_addresses_are_read_only),
        cmocka_unit_test(a_proxy_counts_as_another_address), cmocka_unit_test(the_token_opens_writes),
        cmocka_unit_test(the_origin_must_be_the_host),       cmocka_unit_test(a_body_is_judged_by_its_length),
        cmocka_unit_test(wildcards_are_not_loopback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
