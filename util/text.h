// Text that comes from outside: files as editors save them, compilers' logs, and names that users mistype.
#pragma once

#include "util/buffer.h"
#include "util/list.h"

// Appends a text file's bytes as UTF-8 with LF line ends and no byte order mark. UTF-16 with a mark is
// converted. Other bytes outside ASCII are left alone, valid or not. Fails on a NUL, with `path` and the line
// in the message.
bool text_decode(const char *path, const char *bytes, size_t length, Buffer *text, Error *error);

// Appends the bytes as valid UTF-8, which JSON needs: U+FFFD stands for each NUL or byte that is not.
void text_append_utf8(Buffer *out, const char *bytes, size_t length);
const char *text_as_utf8(Arena *arena, const char *text);

// Appends text that cannot drive a terminal: controls, bidirectional overrides and bytes that are not UTF-8
// are spelled out, as \x1b. Newlines and tabs stay if `keep_lines`, and else become spaces.
void text_append_printable(Buffer *out, const char *text, bool keep_lines);
// The same, on one line.
const char *text_printable(Arena *arena, const char *text);

// Appends the text as one word of a POSIX shell command, quoted only if it must be.
void text_append_shell_word(Buffer *out, const char *text);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

// Removes white space, no-break spaces included, from both ends, in place.
char *text_trim(char *text);
// The words between any of the separators. None is empty.
StringList text_split(Arena *arena, const char *text, const char *separators);

// How many insertions, deletions, changes and swaps turn one word into the other, ignoring case.
size_t text_distance(const char *a, const char *b);
// The name that `word` is most likely a slip for, or NULL if none is close.
const char *text_nearest(const char *word, const char *const *names, size_t count);

// As 45s, 3m07s, 5h20m or 2d03h.
const char *duration_text(Arena *arena, double seconds);

bool strings_hold(const StringList *list, const char *text);
void strings_append_once(Arena *arena, StringList *list, const char *text);
// Keeps the list sorted, and each string in it once.
void strings_add(Arena *arena, StringList *list, const char *text);
const char *strings_join(Arena *arena, const StringList *list, const char *separator);
