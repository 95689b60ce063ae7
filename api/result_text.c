#include "api/result_text.h"

#include "api/formats/json_writer.h"

#include <sys/param.h>

enum { STEP_BYTES = 32 * 1024 };

/* To the first array from `position` on, or else to the JSON object, just inside its brace. */
static void move_to(result_text *text, size_t position) {
    while (position < RESULT_ARRAY_COUNT && !text->index.arrays[position].start)
        position++;
    text->position = position;
    text->part = text->done = 0;
    text->offset = position < RESULT_ARRAY_COUNT ? text->index.arrays[position].start
                                                 : text->index.json_start + 1;
}

result_text result_text_start(const buffer *first, buffer *out) {
    result_text text = {.index = result_index_of(first)};
    move_to(&text, 0);
    buffer_append_text(out, "{");
    return text;
}

static void start_array(const result_text *text, bool is_complex, buffer *out) {
    buffer_append_text(out, "\"");
    buffer_append_text(out, result_array_names[text->position]);
    buffer_append_text(out, is_complex ? "\":{\"re\":" : "\":");
}

static void end_part(result_text *text, bool is_complex, buffer *out) {
    if (is_complex && text->part == 0) {
        buffer_append_text(out, ",\"im\":");
        text->part = 1;
        text->done = 0;
        text->offset = text->index.arrays[text->position].start + sizeof(double);
        return;
    }
    buffer_append_text(out, is_complex ? "}," : ",");
    move_to(text, text->position + 1);
}

static void continue_array(result_text *text, double *next, size_t doubles, buffer *out) {
    array values = result_index_layout(&text->index, text->position);
    values.values = next;
    size_t parts = array_parts(&values), left = array_count(&values) - text->done;
    size_t count = MIN(left, (doubles + parts - 1) / parts);
    if (text->part == 0 && text->done == 0)
        start_array(text, values.is_complex, out);
    write_array_range(out, &values, text->done, count);
    text->done += count;
    text->offset += count * parts * sizeof(double);
    if (count == left)
        end_part(text, values.is_complex, out);
}

void result_text_continue(result_text *text, const buffer *piece, size_t piece_start, buffer *out) {
    char *next = piece->data + (text->offset - piece_start);
    size_t size = MIN((size_t)(piece->data + piece->size - next), STEP_BYTES);
    if (text->position < RESULT_ARRAY_COUNT) {
        continue_array(text, (double *)next, size / sizeof(double), out);
        return;
    }
    buffer_append(out, next, size);
    text->offset += size;
}
