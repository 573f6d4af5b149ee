// The library's classes: one for each lab, and NativeHost, which reports on the library itself.
#include "host.h"

extern const Class bunny_class, cavern_class, logistics_class;

static Value live_owners(void *self, const Value *arguments) { return INT(host_live_owners()); }
static Value live_bytes(void *self, const Value *arguments) { return INT(host_live_bytes()); }
static Value build_id(void *self, const Value *arguments) { return INT(BUILD_ID); }

static const Class native_host_class = {
    .name = "NativeHost",
    .parent = "Object",
    .methods = (const Method[]){
        {"live_owners", live_owners, TYPE_INT},
        {"live_bytes", live_bytes, TYPE_INT},
        {"build_id", build_id, TYPE_INT},
        {0},
    },
};

const Class *const host_classes[] = {
    &native_host_class,
    &bunny_class,
    &cavern_class,
    &logistics_class,
    NULL,
};
