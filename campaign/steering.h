// Keeps a target's frequent bugs to an allowance of its time. While a bug is over that, kernels are tried
// with its cure applied, which costs little coverage. If its hits go on all the same, they also do without
// its features. It only keeps accounts: no clock, no lock.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The account of one target.
typedef struct {
    double seconds;    // that its kernels have taken, which is the time that the accounts go by
    unsigned frequent; // bugs
} Steering;

// The account of one bug on one target.
typedef struct {
    bool is_frequent;
    double seconds;     // that its hits have cost
    double cured_since; // the last time that they went over the allowance
    uint64_t leaks;     // hits by kernels that were made with its cure
    double leak_seconds;
} Steer;

typedef struct {
    uint64_t number; // among the bug's hits, on any target and in any run
    double made_at;  // the steering's time when the kernel was made
    double seconds;  // all that it cost to find and to recognise
} Hit;

void steering_record_hit(Steering *steering, Steer *steer, Hit hit);
bool steering_cures(const Steering *steering, const Steer *steer);
bool steering_avoids(const Steering *steering, const Steer *steer);
