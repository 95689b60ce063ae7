#include "api/formats/number.h"

#include <endian.h>
#include <math.h>
#include <pthread.h>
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

static const uint64_t TEN_TO_THE_17 = 100000000000000000;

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

/* A positive double as mantissa 2^(exponent - 53), with a mantissa of 53 bits. Times 10^places it
 * has 17 or 18 digits. */
typedef struct {
    uint64_t mantissa;
    int exponent, places;
} split_number;

static split_number split(double size) {
    enum { LOG10_OF_2 = 78913 }; /* in 18 bits, which gives the right floor for every exponent */
    split_number number;
    number.mantissa = (uint64_t)(int64_t)(frexp(size, &number.exponent) * 0x1p53);
    number.places = 16 - ((number.exponent - 1) * LOG10_OF_2 >> 18);
    return number;
}

static uint64_t round_shifted(uint128 product, int shift) {
    return (uint64_t)(((product >> (shift - 1)) + 1) >> 1);
}

/* Its digits, with up to three last ones rounded away where that moves it by less than half the way
 * to the next double. Below a power of two that way is half as long. */
static uint64_t short_digits(split_number number) {
    int shift = 53 - number.exponent - number.places;
    uint64_t gap = powers_of_five[number.places];
    uint128 product = (uint128)number.mantissa * gap;
    uint64_t below = gap / (number.mantissa == 1ULL << FRACTION_BITS ? 4 : 2), above = gap / 2;
    uint64_t digits = round_shifted(product, shift);
    uint64_t choices[] = {(digits + 5) / 10 * 10, (digits + 50) / 100 * 100,
                          (digits + 500) / 1000 * 1000};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (((uint128)choices[i] << shift) - (product - below) <= below + above)
            digits = choices[i];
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

/* `digits` has 17 or 18. Copies of a fixed size are quicker, so it writes past the end. */
static size_t write_decimal(bool negative, uint64_t digits, int places, char *text) {
    enum { EIGHT_DIGITS = 100000000, WHOLE_BYTES = 16, FRACTION_BYTES = 32 };
    int length = MAX(places + 1, 17 + (digits >= TEN_TO_THE_17));
    char padded[2 * FRACTION_BYTES] = "00000000", *end = padded + FRACTION_BYTES;
    for (char *group = end; group > padded + 8; digits /= EIGHT_DIGITS)
        write_eight_digits(digits % EIGHT_DIGITS, group -= 8);
    const char *point = end - places;
    char *at = text + negative + (length - places);
    *text = '-';
    memcpy(text + negative, end - length, WHOLE_BYTES);
    *at = '.';
    memcpy(at + 1, point, FRACTION_BYTES);
    while (end > point && end[-1] == '0')
        end--;
    return at - text + (end > point ? 1 + end - point : 0);
}

/* 10^n for each n that a double needs, as a fraction of 124 bits and a power of two. */
enum { LEAST_TEN = -293, MOST_TEN = 341, TEN_BITS = 124 };
typedef struct {
    uint128 fraction;
    int exponent;
} wide_number;
static wide_number tens[MOST_TEN - LEAST_TEN + 1];

static wide_number normalised(uint128 fraction, int exponent) {
    for (; fraction >> TEN_BITS; exponent++)
        fraction >>= 1;
    return (wide_number){fraction, exponent};
}

static void make_tens(void) {
    wide_number *one = &tens[-LEAST_TEN];
    *one = (wide_number){(uint128)1 << (TEN_BITS - 1), 1 - TEN_BITS};
    for (int n = 0; n < MOST_TEN; n++)
        one[n + 1] = normalised(one[n].fraction * 10, one[n].exponent);
    for (int n = 0; n > LEAST_TEN; n--)
        one[n - 1] = normalised(one[n].fraction * 16 / 10, one[n].exponent - 4);
}

/* The product is right to over 100 bits, and 17 digits need 57. */
static uint64_t wide_digits(split_number number) {
    wide_number ten = tens[number.places - LEAST_TEN];
    uint128 product = number.mantissa * (ten.fraction >> 64) +
                      ((uint128)number.mantissa * (uint64_t)ten.fraction >> 64);
    return round_shifted(product, 53 - number.exponent - ten.exponent - 64);
}

static size_t write_exponent(int exponent, char *text) {
    int size = abs(exponent);
    char *at = stpcpy(text, exponent < 0 ? "e-" : "e+");
    if (size >= 100)
        *at++ = (char)('0' + size / 100);
    *at++ = (char)('0' + size / 10 % 10);
    *at++ = (char)('0' + size % 10);
    return at - text;
}

/* As "%.17g" writes a number that is far from 1. */
static size_t write_scientific(double value, char *text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_tens);
    split_number number = split(fabs(value));
    number.places -= wide_digits(number) >= TEN_TO_THE_17;
    size_t length = write_decimal(value < 0, wide_digits(number), 16, text);
    return length + write_exponent(16 - number.places, text + length);
}

size_t number_format(double value, char text[NUMBER_TEXT_SIZE]) {
    double size = fabs(value);
    if (size == 0) { /* Many readers take "-0" for an integer and drop its sign. */
        const char *zero = signbit(value) ? "-0.0" : "0";
        return stpcpy(text, zero) - text;
    }
    if (!isfinite(size) || (size >= 1e15 && size < 1e17)) /* whole numbers, such as seeds */
        return snprintf(text, NUMBER_TEXT_SIZE, "%.17g", value);
    if (size < 1e-10 || size >= 1e17)
        return write_scientific(value, text);
    split_number number = split(size);
    return write_decimal(value < 0, short_digits(number), number.places, text);
}
