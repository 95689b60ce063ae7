#include "api/formats/number.h"

#include <endian.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

__extension__ typedef unsigned __int128 uint128;

enum {
    MAX_POWER = 27,  /* the last power of five below 2^63 */
    MAX_DIGITS = 19, /* this many always fit 64 bits */
    FRACTION_BITS = 52,
    EXPONENT_BIAS = 1023,
};

#define FOUR_POWERS(first) (first), (first)*5, (first)*25, (first)*125
static const uint64_t powers_of_five[MAX_POWER + 1] = {
    FOUR_POWERS(1ULL),
    FOUR_POWERS(625ULL),
    FOUR_POWERS(390625ULL),
    FOUR_POWERS(244140625ULL),
    FOUR_POWERS(152587890625ULL),
    FOUR_POWERS(95367431640625ULL),
    FOUR_POWERS(59604644775390625ULL),
};

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* digits / 10^places, correctly rounded. The quotient by 5^places keeps at least 62 bits, and any
 * remainder sets the lowest, so that converting it to a double is the only rounding. */
static double divide_by_ten(uint64_t digits, int places) {
    if (digits == 0)
        return 0;
    int digits_shift = __builtin_clzll(digits);
    int divisor_shift = __builtin_clzll(powers_of_five[places]);
    uint64_t divisor = powers_of_five[places] << divisor_shift;
    uint128 dividend = (uint128)(digits << digits_shift) << 62;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (uint64_t)dividend != quotient * divisor;
    return (double)(int64_t)quotient * power_of_two(divisor_shift - digits_shift - 62 - places);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Appends a run of digits to `*digits`, which wraps if `*count` passes MAX_DIGITS. Leading zeros
 * do not count. NULL when there is no digit. */
static inline const char *read_digits(const char *at, const char *end, uint64_t *digits,
                                      long *count) {
    if (at == end || !is_digit(*at))
        return NULL;
    while (*count == 0 && at < end && *at == '0')
        at++;
    const char *first = at;
    uint64_t sum = *digits;
    for (; at < end && is_digit(*at); at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    *digits = sum;
    *count += at - first;
    return at;
}

static const char *read_exponent(const char *at, const char *end, long *places) {
    enum { BEYOND_ANY_DOUBLE = 10000 };
    bool negative = at < end && *at == '-';
    at += negative || (at < end && *at == '+');
    uint64_t digits = 0;
    long count = 0;
    at = read_digits(at, end, &digits, &count);
    long exponent = count > 4 ? BEYOND_ANY_DOUBLE : (long)digits;
    *places += negative ? exponent : -exponent;
    return at;
}

static const char *parse_with_strtod(const char *text, const char *end, double *value) {
    char copy[NUMBER_MAX_LENGTH + 1];
    memcpy(copy, text, end - text);
    copy[end - text] = '\0';
    *value = strtod(copy, NULL);
    return isfinite(*value) ? end : NULL;
}

const char *number_parse(const char *text, const char *end, double *value) {
    bool negative = text < end && *text == '-';
    const char *whole = text + negative;
    uint64_t digits = 0;
    long count = 0, places = 0;
    const char *at = read_digits(whole, end, &digits, &count);
    if (!at || (*whole == '0' && at - whole > 1))
        return NULL;
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        if (!(at = read_digits(fraction, end, &digits, &count)))
            return NULL;
        places = at - fraction;
    }
    if (at < end && (*at == 'e' || *at == 'E'))
        at = read_exponent(at + 1, end, &places);
    if (!at || at - text > NUMBER_MAX_LENGTH)
        return NULL;
    if (count > MAX_DIGITS || places < 0 || places > MAX_POWER)
        return parse_with_strtod(text, at, value);
    *value = divide_by_ten(digits, (int)places) * (1 - 2 * negative);
    return at;
}

/* `size` times 10^places, rounded, with `*places` chosen to give 17 or 18 digits. */
static uint64_t scale_to_digits(double size, int *places) {
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(size, &exponent) * 0x1p53);
    *places = 16 - (int)floor((exponent - 1) * (M_LN2 / M_LN10));
    int shift = 53 - exponent - *places;
    uint128 product = (uint128)mantissa * powers_of_five[*places];
    return (uint64_t)(((product >> (shift - 1)) + 1) >> 1);
}

/* Rounds away up to three last digits where that still reads back as `size`. It cannot if they move
 * by more than half the gap between doubles, which is under digits / 2^53. */
static uint64_t shorten(uint64_t digits, int places, double size) {
    uint64_t choices[] = {(digits + 500) / 1000 * 1000, (digits + 50) / 100 * 100,
                          (digits + 5) / 10 * 10};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if ((uint64_t)llabs((int64_t)(choices[i] - digits)) <= (digits >> 53) + 1 &&
            divide_by_ten(choices[i], places) == size)
            return choices[i];
    return digits;
}

/* Eight digits at once: each step splits every group of digits in two, side by side in one word. */
static void write_eight_digits(uint64_t digits, char *text) {
    uint64_t fours = digits / 10000 | digits % 10000 << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x7F0000007F;
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000F000F000F000F;
    uint64_t bytes = htole64((tens | (pairs - 10 * tens) << 8) + 0x3030303030303030);
    memcpy(text, &bytes, sizeof bytes);
}

static size_t write_decimal(bool negative, uint64_t digits, int places, char *text) {
    enum { EIGHT_DIGITS = 100000000 };
    char padded[32], *end = padded + sizeof padded;
    for (char *group = end; group > padded; digits /= EIGHT_DIGITS)
        write_eight_digits(digits % EIGHT_DIGITS, group -= 8);
    const char *point = end - places, *first = end - MAX(places + 1, MAX_DIGITS);
    while (first < point - 1 && *first == '0')
        first++;
    while (end > point && end[-1] == '0')
        end--;
    *text = '-';
    char *at = mempcpy(text + negative, first, point - first);
    if (end > point) {
        *at = '.';
        at = mempcpy(at + 1, point, end - point);
    }
    return at - text;
}

size_t number_format(double value, char text[NUMBER_TEXT_SIZE]) {
    double size = fabs(value);
    if (size == 0) { /* Many readers take "-0" for an integer and drop its sign. */
        const char *zero = signbit(value) ? "-0.0" : "0";
        return stpcpy(text, zero) - text;
    }
    if (!(size >= 1e-10 && size < 1e15))
        return snprintf(text, NUMBER_TEXT_SIZE, "%.17g", value);
    int places;
    uint64_t digits = scale_to_digits(size, &places);
    return write_decimal(value < 0, shorten(digits, places, size), places, text);
}
