// An OpenCL worker's view of its one ICD.
#pragma once

#include "exec/backend/facts.h"
#include "exec/worker/worker.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <limits.h>

typedef struct {
    cl_icd_dispatch api;
    void *library;
    cl_device_id device;
    DeviceFacts facts;
    cl_context context; // made for the first job
    cl_command_queue queue;
    cl_program program; // the last job's, if that was one of a batch
    uint64_t batch;
    char users_folder[PATH_MAX]; // the current folder before the first job
} OpenCl;

// These set the reply on failure.
OpenCl *opencl_open(Worker *worker, Reply *reply);
void opencl_probe(Worker *worker, const OpenCl *cl, Reply *reply);
bool opencl_connect(Worker *worker, OpenCl *cl, Reply *reply);
// For a call whose failure cannot be the kernel's fault.
bool opencl_require(cl_int status, const char *call, Reply *reply);

typedef struct {
    char name[48];
} OpenClError;

// As CL_OUT_OF_RESOURCES, or by its number if it is a vendor's own.
OpenClError opencl_error(cl_int status);
