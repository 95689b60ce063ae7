#include "api/formats/number.h"
#include "check_main.h"
#include "tests/api/job_samples.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIALS = 200000 };

/* A passing ck_assert costs a system call, so these hot checks call Check only to fail. */
static void assert_same(double found, double expected, const char *text) {
    if (found != expected || !signbit(found) != !signbit(expected))
        ck_abort_msg("%s: found %a, expected %a", text, found, expected);
}

static void assert_parses_like_strtod(const char *text) {
    const char *end = text + strlen(text);
    double value = NAN;
    if (number_parse(text, end, &value) != end)
        ck_abort_msg("refused %s", text);
    assert_same(value, strtod(text, NULL), text);
}

static void assert_survives_printing(double value) {
    char text[NUMBER_TEXT_SIZE + 1] = {0};
    text[number_format(value, text)] = '\0';
    assert_same(strtod(text, NULL), value, text);
    assert_parses_like_strtod(text);
    char expected[NUMBER_TEXT_SIZE];
    snprintf(expected, sizeof expected, "%.17g", value);
    if (value != 0 && (fabs(value) < 1e-10 || fabs(value) >= 1e15) && strcmp(text, expected) != 0)
        ck_abort_msg("wrote %s for %s", text, expected);
}

static double random_double(uint64_t *state) {
    int spread = random_bits(state) % 8 == 0 ? 1020 : 70;
    double fraction = random_uniform(state);
    return ldexp(fraction, (int)(random_uniform(state) * spread));
}

START_TEST(parsing_agrees_with_strtod) {
    uint64_t state = 1;
    for (int i = 0; i < TRIALS; i++) {
        char text[64];
        snprintf(text, sizeof text, i % 2 ? "%.*g" : "%.*E", i % 23, random_double(&state));
        assert_parses_like_strtod(text);
    }
}
END_TEST

START_TEST(ties_and_their_neighbours_round_like_strtod) {
    uint64_t state = 2;
    for (int i = 0; i < TRIALS; i++) {
        /* Doubles from 2^52 to 2^53 are whole numbers, so .5 lies halfway between two. */
        static const char *const fractions[] = {"5", "499", "501", "500"};
        unsigned long long whole = random_bits(&state) >> 12 | 1ULL << 52;
        char text[64];
        snprintf(text, sizeof text, "%llu.%s", whole, fractions[i % 4]);
        assert_parses_like_strtod(text);
    }
}
END_TEST

START_TEST(printed_numbers_read_back_exactly) {
    uint64_t state = 3;
    for (int i = 0; i < TRIALS; i++)
        assert_survives_printing(random_double(&state));
    for (int power = -323; power <= 308; power++) {
        const double edges[] = {pow(10, power), ldexp(1, power)};
        for (int i = 0; i < 2; i++) {
            assert_survives_printing(edges[i]);
            assert_survives_printing(nextafter(edges[i], 0));
            assert_survives_printing(nextafter(edges[i], INFINITY));
        }
    }
    assert_survives_printing(DBL_MAX);
    assert_survives_printing(DBL_TRUE_MIN);
}
END_TEST

static const char *const plain[] = {"0",   "-0.0",  "1",      "-25",    "100",
                                    "0.1", "0.056", "0.0001", "-123.5", "9007199254740992"};

START_TEST(plain_numbers_print_plainly) {
    char text[NUMBER_TEXT_SIZE + 1] = {0};
    text[number_format(strtod(plain[_i], NULL), text)] = '\0';
    ck_assert_str_eq(text, plain[_i]);
}
END_TEST

static const char *const not_json[] = {
    "", "-", "+1", "01", "1.", ".5", "1e", "1e+", "NaN", "1e999", "0x1", "1e99999999999999999999"};

START_TEST(what_json_forbids_is_refused) {
    const char *end = not_json[_i] + strlen(not_json[_i]);
    double value;
    ck_assert_ptr_ne(number_parse(not_json[_i], end, &value), end);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, parsing_agrees_with_strtod);
    tcase_add_test(tests, ties_and_their_neighbours_round_like_strtod);
    tcase_add_test(tests, printed_numbers_read_back_exactly);
    tcase_add_loop_test(tests, plain_numbers_print_plainly, 0, sizeof plain / sizeof *plain);
    tcase_add_loop_test(tests, what_json_forbids_is_refused, 0, sizeof not_json / sizeof *not_json);
}
