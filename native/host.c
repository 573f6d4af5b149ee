// Registers the labs' classes with Godot, routes calls to them, and counts what is alive.
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

#define EMIT_SIGNAL_HASH 4047867050
#define NOTIFICATION_HASH 4023243586
#define NOTIFICATION_POSTINITIALIZE 0

// Sits in front of each allocation. For an instance, it also leads back to the engine's object.
typedef struct {
    _Alignas(max_align_t) size_t bytes;
    GDExtensionObjectPtr object;
} Header;

static _Atomic int64_t live_owners, live_bytes;
static GDExtensionMethodBindPtr emit_signal, notification;

static Header *header_of(void *memory) { return (Header *)memory - 1; }

void *host_allocate(size_t bytes) {
    Header *header = calloc(1, sizeof(Header) + bytes);
    if (!header) return NULL;
    header->bytes = bytes;
    live_bytes += bytes;
    return header + 1;
}

void host_release(void *memory) {
    if (!memory) return;
    live_bytes -= header_of(memory)->bytes;
    free(header_of(memory));
}

int64_t host_live_owners(void) { return live_owners; }
int64_t host_live_bytes(void) { return live_bytes; }

void host_emit(void *self, const char *signal, const int64_t *arguments, int count) {
    Variant variants[1 + MAX_ARGUMENTS] = {name_variant(signal)}, result;
    GDExtensionConstVariantPtr pointers[1 + MAX_ARGUMENTS] = {variants};
    for (int index = 1; index <= count; index++) {
        value_to_variant(TYPE_INT, INT(arguments[index - 1]), &variants[index]);
        pointers[index] = &variants[index];
    }
    GDExtensionCallError error;
    engine.call_method(emit_signal, header_of(self)->object, pointers, 1 + count, &result, &error);
    engine.destroy_variant(&variants[0]); // the others are ints, which hold nothing
}

// Instances

// After the editor reloads the library, it calls this again for each object that it still has.
static GDExtensionClassInstancePtr attach(void *class, GDExtensionObjectPtr object) {
    void *self = host_allocate(((const Class *)class)->size);
    if (!self) abort(); // as the engine does when it can't make an object
    header_of(self)->object = object;
    live_owners++;
    return self;
}

static GDExtensionObjectPtr create(void *data, GDExtensionBool notify) {
    const Class *class = data;
    Text name = name_new(class->name), parent = name_new(class->parent);
    GDExtensionObjectPtr object = engine.construct_object(&parent);
    engine.set_instance(object, &name, attach(data, object));
    name_free(&name);
    name_free(&parent);
    if (notify) {
        GDExtensionConstTypePtr arguments[] = {&(int64_t){NOTIFICATION_POSTINITIALIZE}, &(bool){0}};
        engine.ptrcall_method(notification, object, arguments, NULL);
    }
    return object;
}

static void detach(void *data, GDExtensionClassInstancePtr self) {
    const Class *class = data;
    if (class->destroy) class->destroy(self);
    host_release(self);
    live_owners--;
}

// Calls

static int count_of(const Argument *arguments) {
    int count = 0;
    while (count < MAX_ARGUMENTS && arguments[count].name) count++;
    return count;
}

// From a script that knows the class, whose types the engine has already checked.
static void call_typed(void *data, GDExtensionClassInstancePtr self,
                       const GDExtensionConstTypePtr *arguments, GDExtensionTypePtr result) {
    const Method *method = data;
    Value values[MAX_ARGUMENTS];
    for (int index = 0, count = count_of(method->arguments); index < count; index++)
        values[index] = value_borrow(method->arguments[index].type, arguments[index]);
    Value value = method->run(self, values);
    if (method->result) value_store(method->result, value, result);
}

static void call_untyped(void *data, GDExtensionClassInstancePtr self,
                         const GDExtensionConstVariantPtr *arguments, GDExtensionInt given,
                         GDExtensionVariantPtr result, GDExtensionCallError *error) {
    const Method *method = data;
    int count = count_of(method->arguments);
    if (given != count) {
        error->error = given < count ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                                     : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS;
        error->expected = count;
        return;
    }
    Value values[MAX_ARGUMENTS];
    for (int index = 0; index < count; index++) {
        Type type = method->arguments[index].type;
        if (!value_from_variant(type, arguments[index], &values[index])) {
            *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, index,
                                            variant_type(type)};
            return;
        }
    }
    Value value = method->run(self, values);
    if (method->result) value_to_variant(method->result, value, result);
}

// Registration

typedef struct {
    int count;
    GDExtensionPropertyInfo properties[MAX_ARGUMENTS];
    Text storage[MAX_ARGUMENTS][3];
} Description;

static void describe(Description *description, const Argument *arguments) {
    description->count = count_of(arguments);
    for (int index = 0; index < description->count; index++)
        description->properties[index] =
            property_new(arguments[index].name, arguments[index].type, description->storage[index]);
}

static void forget(Description *description) {
    for (int index = 0; index < description->count; index++)
        property_free(description->storage[index]);
}

static void register_method(const Text *class_name, const Method *method, bool is_static) {
    Description arguments;
    describe(&arguments, method->arguments);
    Text name = name_new(method->name), result_storage[3];
    GDExtensionPropertyInfo result = property_new("", method->result, result_storage);
    GDExtensionClassMethodArgumentMetadata no_metadata[MAX_ARGUMENTS] = {0};
    GDExtensionClassMethodInfo info = {
        .name = &name,
        .method_userdata = (void *)method,
        .call_func = call_untyped,
        .ptrcall_func = call_typed,
        .method_flags =
            GDEXTENSION_METHOD_FLAG_NORMAL | (is_static ? GDEXTENSION_METHOD_FLAG_STATIC : 0),
        .has_return_value = method->result != TYPE_NONE,
        .return_value_info = &result,
        .argument_count = arguments.count,
        .arguments_info = arguments.properties,
        .arguments_metadata = no_metadata,
    };
    engine.register_method(engine.library, class_name, &info);
    property_free(result_storage);
    name_free(&name);
    forget(&arguments);
}

static void register_signal(const Text *class_name, const Signal *signal) {
    Description arguments;
    describe(&arguments, signal->arguments);
    Text name = name_new(signal->name);
    engine.register_signal(engine.library, class_name, &name, arguments.properties,
                           arguments.count);
    name_free(&name);
    forget(&arguments);
}

static void register_class(const Class *class) {
    Text name = name_new(class->name), parent = name_new(class->parent);
    GDExtensionClassCreationInfo5 info = {
        .is_exposed = true,
        .create_instance_func = create,
        .recreate_instance_func = attach,
        .free_instance_func = detach,
        .class_userdata = (void *)class,
    };
    engine.register_class(engine.library, &name, &parent, &info);
    for (const Method *method = class->methods; method->name; method++)
        register_method(&name, method, class->size == 0);
    for (const Signal *signal = class->signals; signal && signal->name; signal++)
        register_signal(&name, signal);
    name_free(&name);
    name_free(&parent);
}

static GDExtensionMethodBindPtr object_method(const char *method, GDExtensionInt hash) {
    Text class_name = name_new("Object"), name = name_new(method);
    GDExtensionMethodBindPtr bind = engine.method_bind(&class_name, &name, hash);
    name_free(&class_name);
    name_free(&name);
    return bind;
}

static void initialize(void *unused, GDExtensionInitializationLevel level) {
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    emit_signal = object_method("emit_signal", EMIT_SIGNAL_HASH);
    notification = object_method("notification", NOTIFICATION_HASH);
    for (const Class *const *class = host_classes; *class; class++) register_class(*class);
}

static void deinitialize(void *unused, GDExtensionInitializationLevel level) {
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    for (const Class *const *class = host_classes; *class; class++) {
        Text name = name_new((*class)->name);
        engine.unregister_class(engine.library, &name);
        name_free(&name);
    }
    // No script is left by now, so the workloads read this line.
    printf("NATIVE_UNLOADED owners=%" PRId64 " bytes=%" PRId64 "\n", host_live_owners(),
           host_live_bytes());
    fflush(stdout);
}

EXPORTED GDExtensionBool kernels_init(GDExtensionInterfaceGetProcAddress find,
                                      GDExtensionClassLibraryPtr library,
                                      GDExtensionInitialization *initialization) {
    engine_connect(find, library);
    *initialization = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL,
                                                  initialize, deinitialize};
    return true;
}
