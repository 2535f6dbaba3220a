#include "check.h"

#include "base/json/json.h"
#include "base/json/writer.h"
#include "base/memory/map.h"
#include "base/os/process.h"
#include "base/os/timestamp.h"
#include "base/text/number.h"
#include "base/text/shell.h"
#include "base/text/text.h"

#include <stdlib.h>

static Arena arena;
static Error error;

static const char *sanitized(const char *text, Charset charset)
{
    Buffer out = {0};
    text_sanitize(&out, text, charset);
    return buffer_move_to(&arena, &out);
}

TEST(text_cannot_command_a_terminal)
{
    assert_string_equal(sanitized("a\x1b[2Jb\r\n\xc2\x9b\xff", CHARSET_UTF8),
                        "a\ufffd[2Jb  \ufffd\ufffd");
    char override[] = {'a', '\xe2', '\x80', '\xae', 'b', 0};
    assert_string_equal(sanitized(override, CHARSET_UTF8), "a\ufffdb");
    assert_string_equal(sanitized("Map → 語\x1b", CHARSET_ASCII), "Map -> ??");
}

TEST(text_is_measured_and_cut_in_cells)
{
    assert_int_equal(text_width("日本e\u0301→"), 6);
    assert_int_equal(text_fit("日本語", 5), strlen("日本"));
    assert_int_equal(text_fit("e\u0301x", 1), strlen("e\u0301"));
    assert_int_equal(text_wrap("one two three", 9), strlen("one two "));
    assert_int_equal(text_wrap("日本", 1), strlen("日"));
    char small[6];
    text_copy(small, sizeof small, "日本");
    assert_string_equal(small, "日");
}

TEST(numbers_inside_names_sort_as_numbers)
{
    assert_true(text_compare_natural("size2", "size1024") < 0);
    assert_true(text_compare_natural("9/a", "10/a") < 0);
    assert_true(text_compare_natural("a01", "a1") != 0);
    assert_true(text_compare_natural("a", "a1") < 0);
}

TEST(only_a_similar_name_is_suggested)
{
    const char *names[] = {"20260715-050040-1a2b3c4d", "20260715-061200-99887766"};
    Strings candidates = {.items = names, .count = 2};
    assert_string_equal(text_nearest("1a2b3c4e", &candidates), names[0]);
    assert_string_equal(text_nearest("20260715-061200-99887767", &candidates), names[1]);
    assert_null(text_nearest("unrelated", &candidates));
}

TEST(only_plain_decimals_parse)
{
    double value;
    const char *wrong[] = {"", " 1", "1 ", "nan", "inf", "0x10", "1e999", "1,5"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(number_parse(&value, wrong[i]));
    assert_true(number_parse_size(&value, "1.5 GiB") && value == 1.5 * (1 << 30));
    assert_true(number_parse_size(&value, "2GB") && value == 2e9);
    assert_true(number_parse_size(&value, "16g") && value == 16.0 * (1 << 30));
    assert_false(number_parse_size(&value, "2 parsecs"));
}

TEST(numbers_read_well_and_unknown_is_not_zero)
{
    assert_string_equal(number_change(0.4468).text, "+44.7%");
    assert_string_equal(number_change(-0.00001).text, "0.0%");
    assert_string_equal(number_change(NAN).text, "?");
    assert_string_equal(number_bytes_change(-13694337024).text, "-12.8 GiB");
    assert_string_equal(number_count(1234567).text, "1,234,567");
    assert_string_equal(number_short(9.996).text, "10.0");
    assert_string_equal(number_p_value(0.00312).text, "0.0031");
    assert_string_equal(timestamp_iso(1784091640.9996).text, "2026-07-15T05:00:41.000Z");
}

TEST(short_decimals_are_written_as_printf_writes_them)
{
    for (long long digits = -99999; digits < 999999999999999; digits += llabs(digits) / 50 + 7) {
        for (int places = 1; places <= 7; places++) {
            double value = (double)digits / pow(10, places);
            assert_string_equal(number_exact(value).text, short_printf("%.15g", value).text);
        }
    }
}

TEST(json_keeps_every_digit_and_stays_valid)
{
    Buffer out = {0};
    JsonWriter writer = {.out = &out, .indented_levels = 1};
    json_begin_object(&writer, NULL);
    json_write_number(&writer, "sum", 0.1 + 0.2);
    json_write_number(&writer, "unknown", INFINITY);
    json_write_string(&writer, "a\"b", "\\\n\x1b\xff");
    json_end_object(&writer);
    cJSON *read = cJSON_Parse(buffer_move_to(&arena, &out));
    assert_near(json_get_number(read, "sum"), 0.1 + 0.2, 0);
    assert_true(cJSON_IsNull(json_get(read, "unknown")));
    assert_string_equal(json_get_string(read, "a\"b"), "\\\n\x1b\ufffd");
    cJSON_Delete(read);
}

TEST(lists_and_maps_grow)
{
    Strings keys = {0};
    Map map = {0};
    for (size_t i = 0; i < 5000; i++) {
        LIST_PUSH(&arena, &keys, arena_printf(&arena, "key %zu", i));
        map_put(&arena, &map, *LIST_LAST(&keys), i);
    }
    for (size_t i = 0; i < keys.count; i++)
        assert_int_equal(map_get(&map, keys.items[i]), i);
    assert_int_equal(map.count, 5000);
    assert_int_equal(map_get(&map, "key 5000"), MAP_MISSING);
}

TEST(an_arena_remembers_running_out_of_memory)
{
    Arena small = {0};
    assert_null(arena_alloc(&small, SIZE_MAX / 2, 4));
    assert_int_equal(arena_check(&small, &error), -1);
    assert_int_equal(error.kind, ERROR_MEMORY);
}

static const char *run_shell(ProcessResult *result, const char *script)
{
    Buffer output = {0};
    const char *words[] = {"sh", "-c", script}, *added[] = {"HOME=elsewhere"};
    Process process = {.arguments = {.items = words, .count = 3},
                       .environment = {.items = added, .count = 1},
                       .output = &output};
    assert_int_equal(process_run(result, &process, &error), 0);
    return buffer_move_to(&arena, &output);
}

TEST(words_split_and_quote_as_in_sh)
{
    const char *line = "-k 'a and b'  \"c \\\"d\\\" \\e\" f\\ g '' it\\'s";
    ProcessResult result;
    Strings words = {0};
    assert_int_equal(shell_split(&words, &arena, line, &error), 0);
    const char *by_sh = run_shell(&result, arena_printf(&arena, "printf '%%s|' %s", line));
    assert_string_equal(arena_printf(&arena, "%s|", strings_join(&arena, &words, "|")), by_sh);
    assert_int_equal(shell_split(&words, &arena, "'open", &error), -1);

    Buffer command = {0};
    buffer_puts(&command, "printf %s ");
    shell_quote(&command, "it's $HOME `x` *");
    assert_string_equal(run_shell(&result, buffer_move_to(&arena, &command)), "it's $HOME `x` *");
}

TEST(a_child_gives_its_output_and_status)
{
    ProcessResult result;
    assert_string_equal(run_shell(&result, "echo $HOME; exit 7"), "elsewhere\n");
    assert_int_equal(result.status, 7);
    run_shell(&result, "kill -9 $$");
    assert_int_equal(result.status, 137);
}

TEST(a_child_that_is_missing_or_slow_is_an_error)
{
    ProcessResult result;
    const char *missing[] = {"no-such-program"}, *slow[] = {"sleep", "1000"};
    Process process = {.arguments = {.items = missing, .count = 1}, .timeout = 0.05};
    assert_int_equal(process_run(&result, &process, &error), -1);
    assert_contains(error.message, "no-such-program: No such file");
    process.arguments = (Strings){.items = slow, .count = 2};
    assert_int_equal(process_run(&result, &process, &error), -1);
    assert_contains(error.message, "did not finish");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_cannot_command_a_terminal),
        cmocka_unit_test(text_is_measured_and_cut_in_cells),
        cmocka_unit_test(numbers_inside_names_sort_as_numbers),
        cmocka_unit_test(only_a_similar_name_is_suggested),
        cmocka_unit_test(only_plain_decimals_parse),
        cmocka_unit_test(numbers_read_well_and_unknown_is_not_zero),
        cmocka_unit_test(short_decimals_are_written_as_printf_writes_them),
        cmocka_unit_test(json_keeps_every_digit_and_stays_valid),
        cmocka_unit_test(lists_and_maps_grow),
        cmocka_unit_test(an_arena_remembers_running_out_of_memory),
        cmocka_unit_test(words_split_and_quote_as_in_sh),
        cmocka_unit_test(a_child_gives_its_output_and_status),
        cmocka_unit_test(a_child_that_is_missing_or_slow_is_an_error),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
