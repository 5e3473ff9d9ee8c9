// What a parent and a worker say to each other. The parent sends a request and the worker one reply, each a
// 64-bit length and then fields. Both ends are one binary, so plain structs travel as bytes. They also share
// a page, WorkerStatus, which still says what the worker was doing after it has died.
#pragma once

#include "exec/job.h"

#define WORKER_COMMAND "__worker"

enum { WORKER_SOCKET_FD = 3, WORKER_STATUS_FD = 4 };

typedef struct WorkerType WorkerType;

// Workers with equal specs can stand in for each other.
typedef struct {
    const WorkerType *type;
    unsigned variant;    // keeps workers apart, as those for debug builds; its type may read it
    const char *library; // may be ""
    uint32_t platform_index, device_index;
} WorkerSpec;

typedef enum {
    PHASE_IDLE,  // in Lanesmith's own code
    PHASE_SETUP, // in vendor code that has not seen the kernel
    PHASE_COMPILE,
    PHASE_RUN,
    PHASE_COUNT
} Phase;

// Why a worker's watchdog ended it.
typedef enum { ENDING_NONE, ENDING_CPU, ENDING_BLOCKED, ENDING_MEMORY } Ending;

typedef struct {
    Phase phase;
    Ending ending;
    bool lazy_codegen;         // the compile phase goes on into the launch: see WorkerType
    double spent[PHASE_COUNT]; // CPU seconds since the worker began, up to the last change of phase
} WorkerStatus;

typedef struct {
    double seconds[PHASE_COUNT];
    size_t memory_mb[PHASE_COUNT]; // that a phase may add; 0 for any amount
} Limits;

typedef enum {
    PART_OUTPUT, // or the facts that a probe found
    PART_LOG,
    PART_PRINTED,
    PART_CODE,   // a stage's output
    PART_BINARY, // for a device
    PART_ENTRY,  // the kernel's mangled name, where it has one
    PART_COUNT
} ReplyPart;

typedef struct {
    struct {
        Limits limits;
        bool probe; // describe the library, and ignore the other fields
        bool compile_only, users_kernel, check;
        bool is_compiled; // `code` is a stage's output
        bool is_spirv;    // likewise, for an OpenCL runtime
        uint64_t step_limit;
        uint64_t
            batch; // not 0 if more requests will follow for this code, so that it is worth keeping loaded
        Variation variation;
        ReplyPart output_part; // takes the file `output_name`, unless it is PART_OUTPUT
    } flags;
    const char *code; // source, or what a step made of it; a NUL follows it
    size_t code_size;
    const char *file_name;
    StringList options;
    Launch launch;
    const char *output_name; // the file that a command must write, or ""
    StringList runner;       // the command that then runs the kernel, if there is one
} Request;

typedef struct {
    struct {
        Trouble trouble;
        Verdict verdict;
        int signal, exit_status; // of what crashed; one at most is not 0
        bool misuse;
        bool retire;    // the worker is not fit for another job
        bool absent;    // to a probe: there is no such library or hardware, and nothing is broken
        bool exclusive; // the GPU refused a context, and serves one process at a time
        char detail[sizeof((JobResult *)0)->detail];
    } outcome;
    Buffer parts[PART_COUNT];
} Reply;

typedef struct Worker Worker;

// What a worker does. exec/backend/table.c lists them all.
struct WorkerType {
    const char *name;
    // In the worker. It starts in the setup phase, with a zeroed reply, which is a pass.
    void (*serve)(Worker *worker, const Request *request, Reply *reply);
    const char *const *environment; // "NAME=VALUE", up to a NULL
    double warm_up_seconds; // that its first job may spend on loading, which a tight limit must not count
    bool is_ours;           // it runs no vendor's code
    // For a compiler that makes machine code during the launch: whether it has, by the files in the worker's
    // folder.
    bool (*code_is_built)(const char *worker_folder);
};

// These set the outcome, and return false so that a failing step can end with them.
bool reply_verdict(Reply *reply, Verdict verdict, const char *format, ...) PRINTF_LIKE(3, 4);
bool reply_misuse(Reply *reply, const char *format, ...) PRINTF_LIKE(2, 3);
bool reply_trouble(Reply *reply, Trouble trouble, const char *format, ...) PRINTF_LIKE(3, 4);
bool reply_passed(const Reply *reply);
void reply_free(Reply *reply);

// Encoding fills an empty buffer. Decoding fails on a damaged message; a request points into its message.
void request_encode(const Request *request, Buffer *message);
bool request_decode(Arena *arena, const Buffer *message, Request *request);
void reply_encode(const Reply *reply, Buffer *message);
bool reply_decode(const Buffer *message, Reply *reply);
bool message_is_complete(const Buffer *message);
