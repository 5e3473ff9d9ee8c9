// Answers the requests that the guard has admitted. docs/dashboard.md describes each route.
#pragma once

#include "web/guard.h"
#include "web/watch.h"

void routes_answer(Watch *watch, const Guard *guard, const Request *request, Reply *reply);
