// Answers the requests that the guard has admitted. docs/dashboard.md describes each route.
#pragma once

#include "web/database.h"
#include "web/guard.h"

void routes_answer(Database *database, const Guard *guard, const Request *request, Reply *reply);
