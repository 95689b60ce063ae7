#include "cli/command.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_CODE = 256 };

typedef struct {
    struct option options[MAX_FLAGS + 2];
    char letters[2 * MAX_FLAGS + 3];
} getopt_tables;

typedef struct {
    char text[64];
} variable_name;

static variable_name variable_of(const flag *row) {
    variable_name variable;
    snprintf(variable.text, sizeof variable.text, "VBRECON_%s", row->name);
    for (char *c = variable.text; *c; c++)
        *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
    return variable;
}

void flag_list_add(flag_list *flags, flag row) {
    assert(flags->count < MAX_FLAGS);
    flags->rows[flags->count++] = row;
}

static flag own_flag(const command *chosen, int index) {
    flag row = chosen->flags[index];
    row.has_variable |= chosen->reads_environment;
    return row;
}

static void list_flags(const command *chosen, flag_list *flags) {
    for (int i = 0; i < chosen->flag_count; i++)
        flag_list_add(flags, own_flag(chosen, i));
    if (chosen->add_flags)
        chosen->add_flags(flags);
}

static int code_of(const flag_list *flags, int index) {
    return flags->rows[index].letter ? flags->rows[index].letter : FIRST_LONG_CODE + index;
}

static getopt_tables tables_of(const flag_list *flags) {
    getopt_tables tables = {.options = {{"help", no_argument, NULL, 'h'}}, .letters = ":h"};
    char *letter = tables.letters + strlen(tables.letters);
    for (int i = 0; i < flags->count; i++) {
        const flag *row = &flags->rows[i];
        tables.options[i + 1] = (struct option){
            row->name, row->value_name ? required_argument : no_argument, NULL, code_of(flags, i)};
        if (row->letter)
            *letter++ = row->letter;
        if (row->letter && row->value_name)
            *letter++ = ':';
    }
    return tables;
}

/* The word is cut at its value, which may be a password. */
static bool refuse_flag(const arguments *parsed, int code, const char *word, api_error *error) {
    char letter[] = {'-', (char)optopt, '\0'};
    const char *name = code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE ? letter : word;
    const char *fault = code == ':'                 ? "needs a value"
                        : optopt >= FIRST_LONG_CODE ? "takes no value"
                                                    : "unknown flag";
    return API_FAIL(error, API_MALFORMED, "", "%.*s: %s; see vbrecon %s --help",
                    (int)strcspn(name, "="), name, fault, parsed->command->name);
}

static bool take_flag(arguments *parsed, int code, const char *word, api_error *error) {
    if (code == 'h')
        return parsed->wants_help = true;
    for (int i = 0; i < parsed->flags.count; i++)
        if (code == code_of(&parsed->flags, i)) {
            parsed->given[parsed->given_count++] = (given_flag){i, optarg ? optarg : ""};
            return true;
        }
    return refuse_flag(parsed, code, word, error);
}

static bool check_words(const arguments *parsed, api_error *error) {
    const command *chosen = parsed->command;
    int count = parsed->operand_count;
    if (count >= chosen->min_operands && count <= chosen->max_operands)
        return !chosen->check || chosen->check(parsed, error);
    return API_FAIL(error, API_MALFORMED, "",
                    "found %d arguments, expected %s; see vbrecon %s --help", count,
                    chosen->operands ? chosen->operands : "only flags", chosen->name);
}

bool arguments_parse(const command *chosen, int argc, char **argv, arguments *parsed,
                     api_error *error) {
    *parsed = (arguments){.command = chosen, .given = calloc(argc, sizeof(given_flag))};
    if (!parsed->given)
        return API_NO_MEMORY(error);
    list_flags(chosen, &parsed->flags);
    getopt_tables tables = tables_of(&parsed->flags);
    for (int code; (code = getopt_long(argc, argv, tables.letters, tables.options, NULL)) != -1;)
        if (!take_flag(parsed, code, argv[optind - 1], error))
            return false;
    parsed->operands = argv + optind;
    parsed->operand_count = argc - optind;
    return parsed->wants_help || check_words(parsed, error);
}

const char *arguments_next(const arguments *parsed, const char *name, int *at) {
    while (*at < parsed->given_count) {
        const given_flag *given = &parsed->given[(*at)++];
        if (strcmp(parsed->flags.rows[given->flag].name, name) == 0)
            return given->value;
    }
    return NULL;
}

static const char *value_of(const arguments *parsed, flag row) {
    const char *variable = row.has_variable ? getenv(variable_of(&row).text) : NULL;
    const char *value = variable && variable[0] ? variable : row.fallback, *given;
    for (int at = 0; (given = arguments_next(parsed, row.name, &at));)
        value = given;
    return value;
}

const char *arguments_value(const arguments *parsed, int index) {
    return value_of(parsed, own_flag(parsed->command, index));
}

const char *arguments_named(const arguments *parsed, const char *name) {
    for (int i = 0; i < parsed->flags.count; i++)
        if (strcmp(parsed->flags.rows[i].name, name) == 0)
            return value_of(parsed, parsed->flags.rows[i]);
    return NULL;
}

/* Breaks the text at spaces, so that it fits a terminal of the usual width. */
static void print_indented(const char *text) {
    enum { INDENT = 6, WIDTH = 80 - INDENT };
    while (*text) {
        size_t length = strlen(text);
        const char *space = length > WIDTH ? memrchr(text, ' ', WIDTH + 1) : NULL;
        length = space ? (size_t)(space - text) : length;
        printf("%*s%.*s\n", INDENT, "", (int)length, text);
        text += length + (space != NULL);
    }
}

static void print_flag(const flag *row) {
    printf("  ");
    if (row->letter)
        printf("-%c, ", row->letter);
    printf("--%s", row->name);
    if (row->value_name)
        printf(" %s", row->value_name);
    if (row->has_variable)
        printf("  (or %s)", variable_of(row).text);
    printf("\n");
    char text[1024];
    snprintf(text, sizeof text, "%s%s%s", row->meaning, row->fallback ? " Default: " : "",
             row->fallback ? row->fallback : "");
    for (size_t i = 0; row->choice_at && row->choice_at(i); i++) {
        size_t used = strlen(text);
        snprintf(text + used, sizeof text - used, "%s%s", i == 0 ? " Choices: " : ", ",
                 row->choice_at(i));
    }
    print_indented(text);
}

void arguments_print_help(const arguments *parsed) {
    const command *chosen = parsed->command;
    printf("%s\n\nUsage: vbrecon %s [FLAGS] %s\n\n", chosen->summary, chosen->name,
           chosen->operands ? chosen->operands : "");
    for (int i = 0; i < parsed->flags.count; i++)
        print_flag(&parsed->flags.rows[i]);
    printf("\nExample:\n  %s\n", chosen->example);
}
