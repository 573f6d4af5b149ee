#include "engine.h"

#include <string.h>

// The engine identifies a method by a hash of its signature. Every packed array has these two.
#define SIZE_HASH 3173160232
#define RESIZE_HASH 848867239
#define PROPERTY_USAGE_DEFAULT 6

typedef void *(*ElementAt)(GDExtensionConstTypePtr array, GDExtensionInt index);

typedef struct {
    GDExtensionVariantType variant;
    size_t bytes;                // of the value, or of one element of a packed array
    const char *reader, *writer; // the engine's element functions, for a packed array
    ElementAt read_at, write_at; // reading never detaches storage that the caller shares
    GDExtensionPtrBuiltInMethod size, resize;
    GDExtensionPtrConstructor construct;
    GDExtensionPtrDestructor destroy;
    GDExtensionVariantGetInternalPtrFunc inside_variant;
    GDExtensionVariantFromTypeConstructorFunc to_variant;
} TypeInfo;

#define PACKED(name)                                                                               \
    "packed_" name "_array_operator_index_const", "packed_" name "_array_operator_index"

static TypeInfo types[TYPE_COUNT] = {
    [TYPE_NONE] = {GDEXTENSION_VARIANT_TYPE_NIL},
    [TYPE_BOOL] = {GDEXTENSION_VARIANT_TYPE_BOOL, sizeof(bool)},
    [TYPE_INT] = {GDEXTENSION_VARIANT_TYPE_INT, sizeof(int64_t)},
    [TYPE_FLOAT] = {GDEXTENSION_VARIANT_TYPE_FLOAT, sizeof(double)},
    [TYPE_VECTOR2] = {GDEXTENSION_VARIANT_TYPE_VECTOR2, 2 * sizeof(float)},
    [TYPE_VECTOR3] = {GDEXTENSION_VARIANT_TYPE_VECTOR3, 3 * sizeof(float)},
    [TYPE_BYTES] = {GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY, 1, PACKED("byte")},
    [TYPE_INT32S] = {GDEXTENSION_VARIANT_TYPE_PACKED_INT32_ARRAY, 4, PACKED("int32")},
    [TYPE_FLOAT32S] = {GDEXTENSION_VARIANT_TYPE_PACKED_FLOAT32_ARRAY, 4, PACKED("float32")},
    [TYPE_VECTOR3S] = {GDEXTENSION_VARIANT_TYPE_PACKED_VECTOR3_ARRAY, 12, PACKED("vector3")},
};

Engine engine;

static GDExtensionInterfaceStringNameNewWithUtf8Chars new_name;
static GDExtensionInterfaceStringNewWithUtf8Chars new_string;
static GDExtensionInterfaceVariantGetType type_of;
static GDExtensionPtrDestructor destroy_name, destroy_string;
static GDExtensionVariantFromTypeConstructorFunc name_to_variant;

#define FIND(target, name) ((target) = (__typeof__(target))find(name))

static void connect_types(GDExtensionInterfaceGetProcAddress find) {
    GDExtensionInterfaceVariantGetPtrBuiltinMethod method_of;
    GDExtensionInterfaceVariantGetPtrConstructor constructor_of;
    GDExtensionInterfaceVariantGetPtrDestructor destructor_of;
    GDExtensionInterfaceGetVariantGetInternalPtrFunc getter_of;
    GDExtensionInterfaceGetVariantFromTypeConstructor converter_of;
    FIND(method_of, "variant_get_ptr_builtin_method");
    FIND(constructor_of, "variant_get_ptr_constructor");
    FIND(destructor_of, "variant_get_ptr_destructor");
    FIND(getter_of, "variant_get_ptr_internal_getter");
    FIND(converter_of, "get_variant_from_type_constructor");

    destroy_name = destructor_of(GDEXTENSION_VARIANT_TYPE_STRING_NAME);
    destroy_string = destructor_of(GDEXTENSION_VARIANT_TYPE_STRING);
    name_to_variant = converter_of(GDEXTENSION_VARIANT_TYPE_STRING_NAME);

    Text size = name_new("size"), resize = name_new("resize");
    for (TypeInfo *type = types + TYPE_BOOL; type < types + TYPE_COUNT; type++) {
        type->inside_variant = getter_of(type->variant);
        type->to_variant = converter_of(type->variant);
        if (type->reader) {
            FIND(type->read_at, type->reader);
            FIND(type->write_at, type->writer);
            type->size = method_of(type->variant, &size, SIZE_HASH);
            type->resize = method_of(type->variant, &resize, RESIZE_HASH);
            type->construct = constructor_of(type->variant, 0);
            type->destroy = destructor_of(type->variant);
        }
    }
    name_free(&size);
    name_free(&resize);
}

void engine_connect(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library) {
    engine.library = library;
    FIND(engine.construct_object, "classdb_construct_object2");
    FIND(engine.register_class, "classdb_register_extension_class5");
    FIND(engine.register_method, "classdb_register_extension_class_method");
    FIND(engine.register_signal, "classdb_register_extension_class_signal");
    FIND(engine.unregister_class, "classdb_unregister_extension_class");
    FIND(engine.method_bind, "classdb_get_method_bind");
    FIND(engine.call_method, "object_method_bind_call");
    FIND(engine.ptrcall_method, "object_method_bind_ptrcall");
    FIND(engine.set_instance, "object_set_instance");
    FIND(engine.destroy_variant, "variant_destroy");
    FIND(new_name, "string_name_new_with_utf8_chars");
    FIND(new_string, "string_new_with_utf8_chars");
    FIND(type_of, "variant_get_type");
    connect_types(find);
}

Text name_new(const char *text) {
    Text name;
    new_name(&name, text);
    return name;
}

void name_free(Text *name) { destroy_name(name); }

Variant name_variant(const char *text) {
    Variant variant;
    Text name = name_new(text);
    name_to_variant(&variant, &name);
    name_free(&name);
    return variant;
}

GDExtensionPropertyInfo property_new(const char *name, Type type, Text storage[3]) {
    storage[0] = name_new(name);
    storage[1] = name_new("");
    new_string(&storage[2], "");
    return (GDExtensionPropertyInfo){
        .type = types[type].variant,
        .name = &storage[0],
        .class_name = &storage[1],
        .hint_string = &storage[2],
        .usage = PROPERTY_USAGE_DEFAULT,
    };
}

void property_free(Text storage[3]) {
    name_free(&storage[0]);
    name_free(&storage[1]);
    destroy_string(&storage[2]);
}

GDExtensionVariantType variant_type(Type type) { return types[type].variant; }

Value value_borrow(Type type, GDExtensionConstTypePtr typed) {
    const TypeInfo *info = &types[type];
    Value value = NOTHING;
    if (!info->reader) {
        memcpy(&value, typed, info->bytes);
        return value;
    }
    info->size((GDExtensionTypePtr)typed, NULL, &value.span.count, 0);
    if (value.span.count > 0) value.span.data = info->read_at(typed, 0);
    return value;
}

void value_store(Type type, Value value, GDExtensionTypePtr typed) {
    const TypeInfo *info = &types[type];
    if (!info->reader) {
        memcpy(typed, &value, info->bytes);
        return;
    }
    int64_t failed;
    info->resize(typed, (GDExtensionConstTypePtr[]){&value.span.count}, &failed, 1);
    if (!failed && value.span.count > 0)
        memcpy(info->write_at(typed, 0), value.span.data, value.span.count * info->bytes);
}

bool value_from_variant(Type type, GDExtensionConstVariantPtr variant, Value *value) {
    if (type == TYPE_FLOAT && value_from_variant(TYPE_INT, variant, value)) {
        value->real = (double)value->integer;
        return true;
    }
    if (type_of(variant) != types[type].variant) return false;
    *value = value_borrow(type, types[type].inside_variant((GDExtensionVariantPtr)variant));
    return true;
}

void value_to_variant(Type type, Value value, GDExtensionUninitializedVariantPtr variant) {
    const TypeInfo *info = &types[type];
    if (!info->reader) {
        info->to_variant(variant, &value);
        return;
    }
    void *array[2]; // a packed array is two pointers wide
    info->construct(array, NULL);
    value_store(type, value, array);
    info->to_variant(variant, array); // shares the storage
    info->destroy(array);
}
