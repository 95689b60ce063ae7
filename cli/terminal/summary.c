#include "cli/terminal/summary.h"

#include "api/experiments/export.h"
#include "api/experiments/keys.h"
#include "api/result_index.h"
#include "api/result_reader.h"
#include "cli/terminal/text.h"

enum { MOST_ROWS = 30, DIGITS = 4 };

/* Parses one member alone, as the whole document may be large. The caller owns it. */
static json_t *member(const char *object, const char *key) {
    const char *value = result_member(object, key);
    return value ? json_loads(value, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL) : NULL;
}

typedef struct {
    const char *title, *key;
    const char *inner; /* a member of `key`, or NULL */
    int digits;
} column;

/* The columns borrow from the records. */
typedef struct {
    const json_t *records;
    column columns[TABLE_MAX_COLUMNS];
    int count;
} listing;

static void add(listing *list, column added) {
    if (list->count < TABLE_MAX_COLUMNS)
        list->columns[list->count++] = added;
}

static bool varies(const json_t *records, const char *key) {
    const json_t *first = json_object_get(json_array_get(records, 0), key);
    for (size_t i = 1; first && i < json_array_size(records); i++)
        if (!json_equal(first, json_object_get(json_array_get(records, i), key)))
            return true;
    return false;
}

/* Only those of the first `count` axes that tell the records apart. */
static void add_axes(listing *list, int count) {
    for (const experiment_key *axis = experiment_keys; axis < experiment_keys + count; axis++)
        if (varies(list->records, axis->name))
            add(list, (column){axis->name, axis->name, NULL, DIGITS});
}

static void print_listing(const listing *list) {
    text_table table = {0};
    for (int i = 0; i < list->count; i++)
        table_add(&table, "%s", list->columns[i].title);
    table_end_row(&table);
    size_t count = json_array_size(list->records);
    for (size_t row = 0; row < count && row < MOST_ROWS; row++) {
        for (const column *at = list->columns; at < list->columns + list->count; at++) {
            const json_t *value = json_object_get(json_array_get(list->records, row), at->key);
            table_add_value(&table, at->inner ? json_object_get(value, at->inner) : value,
                            at->digits);
        }
        table_end_row(&table);
    }
    table_print(&table);
    if (count > MOST_ROWS)
        printf("... and %zu more in the result\n", count - MOST_ROWS);
}

static void print_points(const json_t *points) {
    listing list = {.records = points};
    add(&list, (column){"model", "label", NULL, 0});
    add_axes(&list, KEY_ROWS);
    add(&list, (column){"rows", "rows", NULL, 0});
    add(&list, (column){"median NMSE, dB", "nmse_db", "median", 3});
    add(&list, (column){"success", "success_rate", NULL, 2});
    add(&list, (column){"mean P_D", "p_d", "mean", 2});
    add(&list, (column){"mean P_FA", "p_fa", "mean", 2});
    print_listing(&list);
}

static double number_at(const char *document, const char *key) {
    json_t *value = member(document, key);
    double number = json_number_value(value);
    json_decref(value);
    return number;
}

static void print_fewest_rows(const char *document, const json_t *fewest) {
    printf("The fewest rows at which %g%% of trials reach %g dB, or - if none did:\n",
           100 * number_at(document, "target_rate"), number_at(document, "target_db"));
    listing list = {.records = fewest};
    add(&list, (column){"model", "label", NULL, 0});
    add_axes(&list, KEY_ROWS);
    add(&list, (column){"rows", "rows", NULL, 0});
    print_listing(&list);
}

static void print_study(const char *document, const json_t *fewest) {
    json_t *points = member(document, "points");
    size_t count = json_array_size(points);
    if (count <= MOST_ROWS)
        print_points(points);
    else
        printf("The result has %zu points.\n", count);
    if (count > MOST_ROWS || varies(points, "rows")) {
        putchar('\n');
        print_fewest_rows(document, fewest);
    }
    json_decref(points);
}

/* With several settings, the ten best of each would be too many, so only the winners stay. */
static void keep_winners(json_t *best) {
    for (size_t i = json_array_size(best); i-- > 0;)
        if (json_number_value(json_object_get(json_array_get(best, i), "rank")) != 1)
            json_array_remove(best, i);
}

static void print_tune(const char *document, json_t *best) {
    json_t *searched = member(document, "searched"), *score = member(document, "score"), *name;
    listing list = {.records = best};
    add_axes(&list, AXIS_COUNT);
    if (list.count > 0)
        keep_winners(best);
    add(&list, (column){"rank", "rank", NULL, 0});
    size_t i;
    json_array_foreach(searched, i, name) {
        const char *text = json_string_value(name);
        add(&list, (column){text ? text : "", "hyperparameters", text, DIGITS});
    }
    add(&list, (column){json_is_string(score) ? json_string_value(score) : "score", "score", NULL,
                        DIGITS});
    print_listing(&list);
    json_decref(searched);
    json_decref(score);
}

void summary_print_experiment(const buffer *result) {
    const char *document = result->data;
    if (!is_experiment_result(result))
        return;
    json_t *fewest = member(document, "fewest_rows"), *best = member(document, "best");
    if (best)
        print_tune(document, best);
    else if (fewest)
        print_study(document, fewest);
    json_decref(fewest);
    json_decref(best);
}

void summary_add_solve(text_table *table, const buffer *result) {
    static const char *const keys[][2] = {
        {"diagnostics", "converged"},     {"diagnostics", "stop_reason"},
        {"diagnostics", "iterations"},    {"diagnostics", "solve_seconds"},
        {"diagnostics", "residual_norm"}, {"metrics", "nmse_db"}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        json_t *value = member(result_member(result_json(result), keys[i][0]), keys[i][1]);
        if (value) {
            table_add(table, "%s", keys[i][1]);
            table_add_value(table, value, DIGITS);
            table_end_row(table);
        }
        json_decref(value);
    }
}

void summary_print_warnings(const buffer *result) {
    const char *holder = is_experiment_result(result)
                             ? result->data
                             : result_member(result_json(result), "diagnostics");
    json_t *warnings = member(holder, "warnings"), *warning;
    size_t i;
    json_array_foreach(warnings, i, warning) {
        print_note("warning: %s", json_is_string(warning) ? json_string_value(warning) : "");
    }
    json_decref(warnings);
}
