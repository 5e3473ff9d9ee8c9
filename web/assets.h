// The files of web/assets/, which embed.cmake builds into the program.
#pragma once

#define ASSET_PAGE "index.html"

typedef struct {
    const char *name;
    const char *content_type;
    const char *text;
} Asset;

// Ends with a NULL name.
extern const Asset asset_table[];
