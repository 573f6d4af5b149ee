// What a lab's C file needs to become a Godot class. Only host.c talks to the engine.
//
// A lab fills in a Class and adds it to classes.c. The host checks the number and types of the
// arguments, and the lab checks their values before it calls a kernel.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_ARGUMENTS 8

typedef enum {
    TYPE_NONE,
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_VECTOR2,
    TYPE_VECTOR3,
    TYPE_BYTES,    // PackedByteArray
    TYPE_INT32S,   // PackedInt32Array
    TYPE_FLOAT32S, // PackedFloat32Array
    TYPE_VECTOR3S, // PackedVector3Array
    TYPE_COUNT,
} Type;

// A packed array. As an argument it is the caller's own storage: read it, and don't keep it.
// As a result it must outlive the method, and the host copies it once.
typedef struct {
    const void *data;
    int64_t count;
} Span;

typedef union {
    Span span; // first, so that NOTHING clears every member
    bool flag;
    int64_t integer;
    double real;
    float vector2[2];
    float vector3[3];
} Value;

#define NOTHING ((Value){0})
#define BOOL(value) ((Value){.flag = (value)})
#define INT(value) ((Value){.integer = (value)})
#define SPAN(data, count) ((Value){.span = {(data), (count)}})

typedef struct {
    const char *name;
    Type type;
} Argument;

typedef struct {
    const char *name;
    Value (*run)(void *self, const Value *arguments);
    Type result;
    Argument arguments[MAX_ARGUMENTS];
} Method;

typedef struct {
    const char *name;
    Argument arguments[MAX_ARGUMENTS]; // all TYPE_INT
} Signal;

typedef struct {
    const char *name;
    const char *parent;          // such as "Node" or "RefCounted"
    size_t size;                 // of `self`, which starts as zeros; 0 makes every method static
    void (*destroy)(void *self); // optional: release what `self` holds, and join its threads
    const Method *methods;       // ends with {0}
    const Signal *signals;       // optional; ends with {0}
} Class;

extern const Class *const host_classes[]; // ends with NULL

// Zeroed memory that counts as live until it is released, or NULL. Any thread may call these.
void *host_allocate(size_t bytes);
void host_release(void *memory);

int64_t host_live_owners(void);
int64_t host_live_bytes(void);

// Emits one of the class's signals. Call it from a method, and expect handlers to call back in.
void host_emit(void *self, const char *signal, const int64_t *arguments, int count);

static inline bool within(int64_t value, int64_t low, int64_t high) {
    return low <= value && value <= high;
}
