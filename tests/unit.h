// cmocka, with the headers that it needs before it.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// The parameter list of a test that needs no fixture.
#define NO_STATE void **state __attribute__((unused))

// The exit status of a test program that lacks what it needs.
enum { TEST_SKIPPED = 77 };
