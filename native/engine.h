// The engine's functions that the host uses, and the conversion between its values and ours.
#pragma once

#include "gdextension_interface.h"
#include "host.h"

// Room for the engine's opaque values. String, StringName and Variant are as in a 64-bit build.
typedef struct { void *opaque; } Text;
typedef struct { uint64_t opaque[3]; } Variant;

typedef struct {
    GDExtensionClassLibraryPtr library;
    GDExtensionInterfaceClassdbConstructObject2 construct_object;
    GDExtensionInterfaceClassdbRegisterExtensionClass5 register_class;
    GDExtensionInterfaceClassdbRegisterExtensionClassMethod register_method;
    GDExtensionInterfaceClassdbRegisterExtensionClassSignal register_signal;
    GDExtensionInterfaceClassdbUnregisterExtensionClass unregister_class;
    GDExtensionInterfaceClassdbGetMethodBind method_bind;
    GDExtensionInterfaceObjectMethodBindCall call_method;
    GDExtensionInterfaceObjectMethodBindPtrcall ptrcall_method;
    GDExtensionInterfaceObjectSetInstance set_instance;
    GDExtensionInterfaceVariantDestroy destroy_variant;
} Engine;

extern Engine engine;

void engine_connect(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library);

Text name_new(const char *text); // a StringName
void name_free(Text *name);
Variant name_variant(const char *text);

GDExtensionPropertyInfo property_new(const char *name, Type type, Text storage[3]);
void property_free(Text storage[3]);

// A typed pointer is what a ptrcall passes: the address of an int64_t, a PackedByteArray and so on.
Value value_borrow(Type type, GDExtensionConstTypePtr typed);
void value_store(Type type, Value value, GDExtensionTypePtr typed);

// False if the variant holds another type. An int may stand for a float.
bool value_from_variant(Type type, GDExtensionConstVariantPtr variant, Value *value);
void value_to_variant(Type type, Value value, GDExtensionUninitializedVariantPtr variant);
GDExtensionVariantType variant_type(Type type);
