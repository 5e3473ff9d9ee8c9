// Finds the bytes that an address stands for.
#pragma once

#include "exec/ptx/machine.h"

// An optimiser may widen a load to an aligned vector that reaches past the end of its variable.
enum { LOAD_SLACK = 32 };

// Flags.
enum { ACCESS_READ = 0, ACCESS_WRITE = 1, ACCESS_STRONG = 2, ACCESS_VOLATILE = 4, ACCESS_SWAP = 8 };

typedef struct {
    Segment *segment; // NULL if the run has stopped
    uint64_t offset;
    PtxSpace space; // never generic
} Place;

// Makes a segment at least `size` bytes long; the new bytes are garbage. False if the run has stopped.
bool ptx_segment_grow(Machine *machine, Segment *segment, uint64_t size);
void ptx_segment_free(Segment *segment);
// Writes initialised bytes; zeros where `data` is NULL.
void ptx_segment_fill(Segment *segment, uint64_t offset, const void *data, size_t size);
void ptx_segment_copy(Segment *to, uint64_t to_offset, const Segment *from, uint64_t from_offset,
                      size_t size);

// The slow half of `locate`: the place, or a stopped run, once all has been checked.
Place ptx_check_access(Machine *machine, unsigned lane, Place place, uint64_t address, unsigned size,
                       unsigned access);

// It may be outside its segment.
static inline Place place_at(Machine *machine, unsigned lane, PtxSpace space, uint64_t address) {
    if (space == PTX_SPACE_GENERIC) {
        uint64_t window = address >> WINDOW_SHIFT;
        space = window >= PTX_SPACE_CONST && window <= PTX_SPACE_LOCAL ? (PtxSpace)window : PTX_SPACE_GLOBAL;
        address -= window_of(space);
    } else if (space != PTX_SPACE_GLOBAL) {
        address = (uint32_t)address;
    }
    Place place = {NULL, address, space};
    if (space == PTX_SPACE_GLOBAL) {
        uint64_t region = (address - GLOBAL_START) >> REGION_SHIFT;
        place.segment = region < machine->region_count ? &machine->regions[region] : NULL;
        place.offset = address - region_address(region);
    } else if (space == PTX_SPACE_SHARED) {
        place.segment = &machine->shared;
    } else {
        place.segment = space == PTX_SPACE_CONST ? &machine->constants : &machine->warp->stacks[lane];
    }
    return place;
}

// `size` is a power of two, to which the address must be aligned.
static inline Place locate(Machine *machine, unsigned lane, PtxSpace space, uint64_t address, unsigned size,
                           unsigned access) {
    Place place = place_at(machine, lane, space, machine->pointers ? untagged(address) : address);
    bool is_plain = !machine->check && place.segment && place.offset < place.segment->size &&
                    size <= place.segment->size - place.offset && (address & (size - 1)) == 0 &&
                    !(access & ACCESS_WRITE && place.segment->is_read_only);
    return is_plain ? place : ptx_check_access(machine, lane, place, address, size, access);
}

// access.c. What the step's address stands for, which must be in shared memory.
Place ptx_locate_shared(Machine *machine, const Step *step, unsigned lane, unsigned size, unsigned access);

// Both the host and the GPU are little-endian. Constant sizes let these copies become single moves.
static inline uint64_t read_bytes(const uint8_t *bytes, unsigned size) {
    uint64_t value = 0;
    uint32_t word;
    uint16_t half;
    switch (size) {
    case 1: return *bytes;
    case 2: memcpy(&half, bytes, sizeof half); return half;
    case 4: memcpy(&word, bytes, sizeof word); return word;
    default: memcpy(&value, bytes, sizeof value); return value;
    }
}

static inline void write_bytes(uint8_t *bytes, unsigned size, uint64_t value) {
    switch (size) {
    case 1: memcpy(bytes, &value, 1); break;
    case 2: memcpy(bytes, &value, 2); break;
    case 4: memcpy(bytes, &value, 4); break;
    default: memcpy(bytes, &value, 8); break;
    }
}

static inline Cell place_read(Place place, unsigned size) {
    const Segment *segment = place.segment;
    return (Cell){read_bytes(segment->bytes + place.offset, size),
                  segment->unset ? read_bytes(segment->unset + place.offset, size) : 0};
}

static inline void place_write(Place place, unsigned size, Cell cell) {
    write_bytes(place.segment->bytes + place.offset, size, cell.value);
    if (place.segment->unset)
        write_bytes(place.segment->unset + place.offset, size, cell.unset);
}

// The name of the variable or the buffer that holds a place, for messages.
const char *ptx_place_name(Machine *machine, Place place);
