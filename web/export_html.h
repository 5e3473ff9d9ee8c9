// The dashboard as files that need no server.
#pragma once

#include "triage/store/store.h"

// Writes FOLDER/index.html and all that it needs. It refuses to replace an index.html that it did not write.
bool web_export_html(Store *store, const char *folder, Error *error);
