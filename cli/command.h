/* A subcommand is one file with one `command`. Parsing and help both read its flag table. */
#pragma once

#include "api/error.h"

#include <stdio.h>

typedef struct {
    const char *name;
    const char *value_name; /* NULL for a flag that takes no value */
    const char *meaning;
    const char *fallback;                   /* the default value, or NULL */
    char letter;                            /* the short form, or 0 */
    bool has_variable;                      /* VBRECON_NAME stands in for it */
    const char *(*choice_at)(size_t index); /* its values for the help, then NULL; may be NULL */
} flag;

enum { MAX_FLAGS = 48 };

typedef struct {
    flag rows[MAX_FLAGS];
    int count;
} flag_list;

void flag_list_add(flag_list *flags, flag row);

typedef struct command command;

typedef struct {
    int flag; /* its index in `flags` */
    const char *value;
} given_flag;

/* Owns `given`; the strings are borrowed from argv. */
typedef struct {
    const command *command;
    flag_list flags;   /* the command's table, then those that it adds */
    given_flag *given; /* in order, repeats included */
    int given_count;
    char **operands;
    int operand_count;
    bool wants_help;
} arguments;

struct command {
    const char *name, *summary;
    const char *operands; /* as the usage line shows them */
    int min_operands, max_operands;
    const flag *flags;
    int flag_count;
    void (*add_flags)(flag_list *flags); /* those that are shared or derived; may be NULL */
    bool reads_environment;              /* each flag of the table is also a VBRECON_* variable */
    const char *example;
    /* Refuses a command line whose words do not go together. May be NULL. */
    bool (*check)(const arguments *parsed, api_error *error);
    bool (*run)(const arguments *parsed, api_error *error);
};

extern const command solve_command, study_command, tune_command, jobs_command, models_command;
extern const command serve_command, worker_command, backup_command;

/* argv[0] is the command's name. The caller frees parsed->given, also after a failure. */
bool arguments_parse(const command *chosen, int argc, char **argv, arguments *parsed,
                     api_error *error);

/* The flag's last value, or its variable's, or its default, or NULL. Borrowed. */
const char *arguments_value(const arguments *parsed, int index);

/* The same by name, and NULL also if the command has no such flag. */
const char *arguments_named(const arguments *parsed, const char *name);

/* Each value of a repeatable flag in turn, then NULL. `*at` starts at 0. */
const char *arguments_next(const arguments *parsed, const char *name, int *at);

void arguments_print_help(const arguments *parsed);
