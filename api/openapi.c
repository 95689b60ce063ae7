#include "api/openapi.h"

#include "api/experiments/keys.h"
#include "api/formats/formats.h"
#include "api/formats/json_writer.h"
#include "api/job_settings.h"
#include "api/job_signal.h"
#include "vbrecon/implicit.h"
#include "vbrecon/runtime.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const unsigned char fixed_part[] = {
#include "openapi_bytes.h"
};

static void write_range(buffer *out, const vb_parameter *parameter) {
    if (parameter->type == VB_CHOICE) {
        write_list_start(out, "enum");
        for (const char *const *choice = parameter->choices; *choice; choice++)
            write_string(out, NULL, *choice);
        write_null(out, NULL);
        write_list_end(out);
    } else if (parameter->type != VB_FLAG) {
        if (isfinite(parameter->minimum))
            write_number(out, parameter->excludes_minimum ? "exclusiveMinimum" : "minimum",
                         parameter->minimum);
        if (isfinite(parameter->maximum))
            write_number(out, "maximum", parameter->maximum);
    }
}

static void write_parameter(buffer *out, const vb_parameter *parameter) {
    static const char *const types[] = {[VB_NUMBER] = "number",
                                        [VB_INTEGER] = "integer",
                                        [VB_FLAG] = "boolean",
                                        [VB_CHOICE] = "string"};
    write_list_start(out, "type");
    write_string(out, NULL, types[parameter->type]);
    write_string(out, NULL, "null");
    write_list_end(out);
    write_range(out, parameter);
    if (!isnan(parameter->default_value))
        job_setting_write(out, "default", parameter, parameter->default_value);
    write_string(out, "description", parameter->meaning);
}

static void write_signal_keys(buffer *out) {
    static const char *const schemas[SIGNAL_KEY_COUNT] = {
        [SIGNAL_SHAPE] = "#/components/schemas/SignalShape",
        [SIGNAL_DICTIONARY] = "#/components/schemas/Array"};
    for (size_t i = 0; i < SIGNAL_KEY_COUNT; i++) {
        write_object_start(out, signal_keys[i].name);
        write_string(out, "$ref", schemas[i]);
        write_string(out, "description", signal_keys[i].meaning);
        write_object_end(out);
    }
}

static void write_group(buffer *out, const vb_model *model, vb_group group) {
    write_object_start(out, vb_group_name(group));
    write_bool(out, "additionalProperties", false);
    write_object_start(out, "properties");
    const vb_parameter *parameter;
    for (size_t i = 0; (parameter = vb_parameter_at(model, group, i)); i++) {
        write_object_start(out, parameter->name);
        write_parameter(out, parameter);
        write_object_end(out);
    }
    if (group == VB_SIGNAL)
        write_signal_keys(out);
    write_object_end(out);
    write_object_end(out);
}

static void write_model(buffer *out, const vb_model *model) {
    bool is_default = model == vb_model_at(0);
    write_object_start(out, NULL);
    write_string(out, "title", vb_model_name(model));
    write_string(out, "description", vb_model_summary(model));
    write_list_start(out, "required");
    if (!is_default)
        write_string(out, NULL, "model");
    write_list_end(out);
    write_object_start(out, "properties");
    write_object_start(out, "model");
    write_list_start(out, "enum");
    write_string(out, NULL, vb_model_name(model));
    if (is_default)
        write_null(out, NULL);
    write_list_end(out);
    write_object_end(out);
    for (vb_group group = 0; group < VB_GROUP_COUNT; group++)
        write_group(out, model, group);
    write_object_end(out);
    write_object_end(out);
}

static void write_models(buffer *out) {
    write_list_start(out, NULL);
    for (size_t i = 0; vb_model_at(i); i++)
        write_model(out, vb_model_at(i));
    write_list_end(out);
}

static void write_experiment_key(buffer *out, const experiment_key *key) {
    static const char *const types[] = {[KEY_NUMBER] = "number", [KEY_WHOLE] = "integer"};
    bool is_numeric = key->type == KEY_NUMBER || key->type == KEY_WHOLE;
    write_object_start(out, key->name);
    write_string(out, "description", key->meaning);
    write_list_start(out, "type");
    if (is_numeric)
        write_string(out, NULL, types[key->type]);
    write_string(out, NULL, key->type == KEY_SEARCH ? "object" : "string");
    if (key->is_list)
        write_string(out, NULL, "array");
    write_string(out, NULL, "null");
    write_list_end(out);
    if (is_numeric) {
        write_number(out, "minimum", key->minimum);
        write_number(out, "maximum", key->maximum);
    }
    if (key->default_text)
        write_string(out, "default", key->default_text);
    if (key->choices) { /* not an enum, as one text may list several */
        write_list_start(out, "examples");
        for (const char *const *choice = key->choices; *choice; choice++)
            write_string(out, NULL, *choice);
        write_list_end(out);
    }
    write_object_end(out);
}

static void write_experiment_keys(buffer *out) {
    write_object_start(out, NULL);
    for (size_t i = 0; i < EXPERIMENT_KEY_COUNT; i++)
        write_experiment_key(out, &experiment_keys[i]);
    write_object_end(out);
}

/* What `write` writes, as a tree that the caller owns. NULL when out of memory. */
static json_t *schemas_of(void (*write)(buffer *out)) {
    buffer text = {0};
    write(&text);
    json_t *schemas = text.failed ? NULL : json_loadb(text.data, text.size, 0, NULL);
    buffer_free(&text);
    return schemas;
}

/* The names of the operators that take `key`, which the caller owns. NULL when out of memory. */
static json_t *operators_taking(const char *key) {
    json_t *names = json_array();
    for (size_t i = 0; vb_transform_name(i); i++)
        if (vb_transform_takes(i, key) &&
            json_array_append_new(names, json_string(vb_transform_name(i))) != 0) {
            json_decref(names);
            return NULL;
        }
    return names;
}

static bool name_operators(json_t *properties) {
    const char *key;
    json_t *schema;
    json_object_foreach(properties, key, schema) {
        const char *place = strcmp(key, "operator") == 0 ? "enum" : "x-operators";
        if (json_object_set_new(schema, place, operators_taking(key)) != 0)
            return false;
    }
    return true;
}

/* The fixed part lists only JSON, as the one format with a schema. */
static bool name_result_formats(json_t *document) {
    json_t *names = NULL, *types = NULL;
    bool ok = json_unpack(document, "{s:{s:{s:{s:[{}, {s:{s:o}}], s:{s:{s:o}}}}}}", "paths",
                          "/v1/jobs/{id}/result", "get", "parameters", "schema", "enum", &names,
                          "responses", "200", "content", &types) == 0;
    const file_format *format;
    for (size_t i = 0; ok && (format = format_at(i)); i++)
        if (format->write && !json_object_get(types, format->media_type))
            ok = json_array_append_new(names, json_string(format->name)) == 0 &&
                 json_object_set_new(types, format->media_type, json_object()) == 0;
    return ok;
}

void openapi_write(buffer *out) {
    json_t *document = json_loadb((const char *)fixed_part, sizeof fixed_part, 0, NULL);
    json_t *info = NULL, *settings = NULL, *keys = NULL, *operator_keys = NULL;
    bool ok = json_unpack(document, "{s:o, s:{s:{s:o, s:{s:o}, s:{s:o}}}}", "info", &info,
                          "components", "schemas", "Settings", &settings, "ExperimentSpec",
                          "properties", &keys, "Operator", "properties", &operator_keys) == 0 &&
              name_operators(operator_keys) && name_result_formats(document) &&
              json_object_set_new(info, "version", json_string(vb_version())) == 0 &&
              json_object_set_new(settings, "anyOf", schemas_of(write_models)) == 0 &&
              json_object_update_new(keys, schemas_of(write_experiment_keys)) == 0;
    write_tree(out, NULL, ok ? document : NULL);
    json_decref(document);
}
