// Walks both trees of the newest snapshot with pread, by LMDB's data format 1: two meta pages, then branch,
// leaf and overflow pages. No page may lie outside the file or be used twice.
#include "triage/store/verify.h"

#include "util/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LMDB_MAGIC 0xBEEFC0DEu
#define NO_PAGE SIZE_MAX
enum {
    LMDB_DATA_VERSION = 1,
    META_PAGES = 2,
    META_ATTEMPTS = 8,
    MOST_DEPTH = 32,
    LEAST_PAGE = 512,
    MOST_PAGE = 65536
};
enum { PAGE_BRANCH = 1, PAGE_LEAF = 2, PAGE_OVERFLOW = 4, PAGE_META = 8, NODE_OVERFLOWS = 1 };
enum { TREE_FREE, TREE_MAIN, TREE_COUNT, FREE_TREE_FLAGS = 8 };

typedef struct {
    size_t number;
    uint16_t unused, flags;
    union {
        struct {
            uint16_t lower, upper; // the free space between the nodes' offsets and the nodes
        };
        uint32_t span; // of an overflow page
    };
} PageHeader;

typedef struct {
    uint16_t low, high, flags, key_size; // a leaf's value size, or with `flags` a branch's child
} Node;

typedef struct {
    uint32_t page_size; // in the free tree
    uint16_t flags, depth;
    size_t branch_pages, leaf_pages, overflow_pages, entries, root;
} Tree;

typedef struct {
    PageHeader header;
    uint32_t magic, version;
    size_t address, map_size;
    Tree trees[TREE_COUNT];
    size_t last_page, transaction;
} Meta;

typedef struct {
    int file;
    bool thorough;
    Error *reason;
    Meta meta;
    size_t page_size;
    uint8_t *used; // a byte a page
    int tree;
    size_t entries; // seen in this tree
    uint8_t last_key[512];
    size_t last_key_size;
} Walk;

Checksum value_checksum(const void *key, size_t key_size, const void *bytes, size_t size) {
    return hash_bytes(hash_bytes(0, key, key_size), bytes, size);
}

bool value_is_whole(const void *key, size_t key_size, const void *value, size_t size) {
    Checksum stored;
    if (size < sizeof stored)
        return false;
    memcpy(&stored, (const char *)value + size - sizeof stored, sizeof stored);
    return stored == value_checksum(key, key_size, value, size - sizeof stored);
}

static bool damaged(Walk *walk, size_t page, const char *what) {
    return FAIL(walk->reason, "is damaged: page %zu %s", page, what);
}

static bool read_at(Walk *walk, size_t offset, void *into, size_t size) {
    ssize_t got = pread(walk->file, into, size, (off_t)offset);
    if (got < 0)
        return FAIL(walk->reason, "cannot be read: %s", strerror(errno));
    return (size_t)got == size || FAIL(walk->reason, "is damaged: its file has been cut short");
}

static bool read_meta(Walk *walk, size_t offset, Meta *meta) {
    if (!read_at(walk, offset, meta, sizeof *meta))
        return false;
    if (meta->magic != LMDB_MAGIC || meta->header.flags != PAGE_META)
        return FAIL(walk->reason, "is damaged, or is no database: its file lacks LMDB's header");
    if (meta->version != LMDB_DATA_VERSION)
        return FAIL(walk->reason, "is in version %u of LMDB's format, not %d", meta->version,
                    LMDB_DATA_VERSION);
    size_t size = meta->trees[TREE_FREE].page_size;
    if (size < LEAST_PAGE || size > MOST_PAGE || (size & (size - 1)) || (offset && size != offset))
        return damaged(walk, offset != 0, "gives an impossible page size");
    return true;
}

static bool read_metas(Walk *walk, Meta *newest) {
    Meta metas[META_PAGES];
    if (!read_meta(walk, 0, &metas[0]) || !read_meta(walk, metas[0].trees[TREE_FREE].page_size, &metas[1]))
        return false;
    size_t slot = metas[1].transaction > metas[0].transaction;
    *newest = metas[slot];
    // LMDB finds a snapshot by the parity of its number. Only a compacted copy starts with a gap.
    bool follows = newest->transaction - metas[!slot].transaction == 1 || !metas[!slot].transaction;
    return (follows && newest->transaction % META_PAGES == slot) || damaged(walk, slot, "is out of sequence");
}

// A writer can commit while the two are being read.
static bool read_newest_meta(Walk *walk, Meta *newest) {
    for (int attempt = 0; attempt < META_ATTEMPTS; attempt++)
        if (read_metas(walk, newest))
            return true;
    return false;
}

static bool use_pages(Walk *walk, size_t first, size_t count) {
    if (first < META_PAGES || first > walk->meta.last_page || count > walk->meta.last_page - first + 1)
        return damaged(walk, first, "is outside the file");
    if (memchr(walk->used + first, 1, count))
        return damaged(walk, first, "is used twice");
    memset(walk->used + first, 1, count);
    return true;
}

// The value is a count, then that many page numbers, falling.
static bool check_free_list(Walk *walk, size_t page, const uint8_t *value, size_t size) {
    size_t count = 0, previous = NO_PAGE;
    if (size >= sizeof count)
        memcpy(&count, value, sizeof count);
    if (count >= size / sizeof count)
        return damaged(walk, page, "has a broken list of free pages");
    for (size_t i = 1; i <= count; i++) {
        size_t free_page;
        memcpy(&free_page, value + i * sizeof count, sizeof count);
        if (free_page >= previous)
            return damaged(walk, page, "has a broken list of free pages");
        if (!use_pages(walk, free_page, 1))
            return false;
        previous = free_page;
    }
    return true;
}

static bool check_format(Walk *walk, const uint8_t *value, size_t size) {
    char text[16] = "";
    memcpy(text, value, MIN_OF(size, sizeof text - 1));
    char *end;
    long version = strtol(text, &end, 10);
    if (*end || version < 1)
        return FAIL(walk->reason, "is damaged: its format version is not a number");
    if (version > FORMAT_VERSION)
        return FAIL(walk->reason, "has format %ld, and this Lanesmith reads up to format %d: use a newer one",
                    version, FORMAT_VERSION);
    return true;
}

static bool check_value(Walk *walk, size_t page, const uint8_t *value, size_t size) {
    if (walk->tree == TREE_FREE)
        return check_free_list(walk, page, value, size);
    if (walk->entries == 1)
        return check_format(walk, value, size);
    return value_is_whole(walk->last_key, walk->last_key_size, value, size) ||
           damaged(walk, page, "has an entry that fails its checksum");
}

static bool check_overflow(Walk *walk, size_t page, size_t size) {
    PageHeader header;
    if (!use_pages(walk, page, 1) || !read_at(walk, page * walk->page_size, &header, sizeof header))
        return false;
    if (header.number != page || header.flags != PAGE_OVERFLOW ||
        sizeof header + size > header.span * walk->page_size)
        return damaged(walk, page, "has a broken header");
    if (header.span > 1 && !use_pages(walk, page + 1, header.span - 1))
        return false;
    size_t start = page * walk->page_size + sizeof header;
    uint8_t last_byte;
    if (walk->tree == TREE_MAIN && !walk->thorough)
        return read_at(walk, start + size - 1, &last_byte, 1);
    uint8_t *value = checked_calloc(size + 1, 1);
    bool sound = read_at(walk, start, value, size) && check_value(walk, page, value, size);
    free(value);
    return sound;
}

// Compares with the key before, as LMDB does: the free tree's keys are numbers.
static int key_order(const Walk *walk, const uint8_t *key, size_t size) {
    if (walk->tree == TREE_FREE) {
        size_t number, last;
        memcpy(&number, key, sizeof number);
        memcpy(&last, walk->last_key, sizeof last);
        return (number > last) - (number < last);
    }
    int order = memcmp(key, walk->last_key, MIN_OF(size, walk->last_key_size));
    return order ? order : (size > walk->last_key_size) - (size < walk->last_key_size);
}

// Branch keys come between their children's, so all keys are met in order.
static bool check_key(Walk *walk, size_t page, const uint8_t *key, size_t size, bool in_leaf) {
    if (!size || size >= sizeof walk->last_key || (walk->tree == TREE_FREE && size != sizeof(size_t)))
        return damaged(walk, page, "has a key of an impossible size");
    if (walk->entries && key_order(walk, key, size) < (in_leaf ? 0 : 1))
        return damaged(walk, page, "has keys out of order");
    memcpy(walk->last_key, key, size);
    walk->last_key_size = size;
    return true;
}

static bool not_ours(Walk *walk) {
    return FAIL(walk->reason, "is not Lanesmith's: it is an LMDB file without Lanesmith's format version");
}

static bool check_leaf_node(Walk *walk, size_t page, Node node, const uint8_t *key, size_t room) {
    if (!check_key(walk, page, key, node.key_size, true))
        return false;
    bool is_format = node.key_size == strlen(FORMAT_KEY) && memcmp(key, FORMAT_KEY, node.key_size) == 0;
    if (++walk->entries == 1 && walk->tree == TREE_MAIN && !is_format)
        return not_ours(walk);
    const uint8_t *value = key + node.key_size;
    size_t size = node.low | (size_t)node.high << 16, overflow;
    if (node.flags > NODE_OVERFLOWS || (node.flags ? sizeof overflow : size) > room - node.key_size)
        return damaged(walk, page, "has a broken entry");
    if (!node.flags)
        return check_value(walk, page, value, size);
    memcpy(&overflow, value, sizeof overflow);
    return check_overflow(walk, overflow, size);
}

static bool check_page(Walk *walk, size_t page, unsigned depth);

static bool check_nodes(Walk *walk, size_t page, const uint8_t *bytes, unsigned depth) {
    PageHeader header;
    memcpy(&header, bytes, sizeof header);
    bool is_leaf = depth == 1;
    if (header.number != page || header.flags != (is_leaf ? PAGE_LEAF : PAGE_BRANCH) || header.lower % 2 ||
        header.lower <= sizeof header || header.lower > header.upper || header.upper > walk->page_size)
        return damaged(walk, page, "has a broken header");
    size_t taken = 0;
    for (size_t slot = sizeof header; slot < header.lower; slot += sizeof(uint16_t)) {
        uint16_t offset;
        Node node;
        memcpy(&offset, bytes + slot, sizeof offset);
        if (offset < header.upper || offset % 2 || offset + sizeof node > walk->page_size)
            return damaged(walk, page, "has a broken entry");
        memcpy(&node, bytes + offset, sizeof node);
        const uint8_t *key = bytes + offset + sizeof node;
        size_t room = walk->page_size - offset - sizeof node, low = node.low | (size_t)node.high << 16;
        if (node.key_size > room)
            return damaged(walk, page, "has a broken entry");
        bool sound = is_leaf ? check_leaf_node(walk, page, node, key, room)
                             : (slot == sizeof header || check_key(walk, page, key, node.key_size, false)) &&
                                   check_page(walk, low | (size_t)((uint64_t)node.flags << 32), depth - 1);
        if (!sound)
            return false;
        size_t value_size = !is_leaf ? 0 : node.flags ? sizeof(size_t) : low;
        taken += (sizeof node + node.key_size + value_size + 1) & ~(size_t)1;
    }
    return taken <= walk->page_size - header.upper || damaged(walk, page, "has entries that overlap");
}

static bool check_page(Walk *walk, size_t page, unsigned depth) {
    uint8_t *bytes = checked_calloc(walk->page_size, 1);
    bool sound = use_pages(walk, page, 1) && read_at(walk, page * walk->page_size, bytes, walk->page_size) &&
                 check_nodes(walk, page, bytes, depth);
    free(bytes);
    return sound;
}

static bool check_tree(Walk *walk, int which) {
    const Tree *tree = &walk->meta.trees[which];
    walk->tree = which;
    walk->entries = 0;
    if (which == TREE_MAIN && (tree->flags || tree->root == NO_PAGE))
        return not_ours(walk);
    // The free tree's flags also hold those of the environment, which start at bit 14.
    if (which == TREE_FREE && (tree->flags & 0x3fff) != FREE_TREE_FLAGS)
        return FAIL(walk->reason, "is damaged: its header has impossible flags");
    if (tree->depth > MOST_DEPTH || (tree->root == NO_PAGE) != (tree->depth == 0))
        return FAIL(walk->reason, "is damaged: its header gives an impossible depth");
    if (tree->depth && !check_page(walk, tree->root, tree->depth))
        return false;
    return walk->entries == tree->entries || FAIL(walk->reason, "is damaged: entries are missing");
}

static bool check_snapshot(Walk *walk) {
    struct stat status;
    if (fstat(walk->file, &status) != 0)
        return FAIL(walk->reason, "cannot be read: %s", strerror(errno));
    walk->page_size = walk->meta.trees[TREE_FREE].page_size;
    // A sound file can end before its last page, if the rest was freed before it was ever written.
    size_t pages = (size_t)status.st_size / walk->page_size;
    if (walk->meta.last_page > 2 * pages + 65536)
        return FAIL(walk->reason, "is damaged: its file has been cut short");
    walk->used = checked_calloc(walk->meta.last_page + 1, 1);
    bool sound = check_tree(walk, TREE_MAIN) && check_tree(walk, TREE_FREE);
    free(walk->used);
    return sound;
}

FileCheck database_file_check(const char *path, bool thorough, Error *reason) {
    Walk walk = {
        .file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), .thorough = thorough, .reason = reason};
    if (walk.file < 0) {
        error_set(reason, "cannot be read: %s", strerror(errno));
        return FILE_REFUSED;
    }
    FileCheck check = FILE_SOUND;
    if (!read_newest_meta(&walk, &walk.meta) || !check_snapshot(&walk)) {
        Meta after = {0};
        walk.reason = NULL;
        bool moved_on = read_newest_meta(&walk, &after) && memcmp(&after, &walk.meta, sizeof after) != 0;
        check = moved_on ? FILE_CHANGED : FILE_REFUSED;
    }
    close(walk.file);
    return check;
}
