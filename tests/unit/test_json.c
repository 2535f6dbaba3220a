#include "check.h"

#include "base/json/json.h"
#include "base/text/decimal.h"

#include <stdio.h>
#include <stdlib.h>

static void assert_reads_as_strtod(const char *text)
{
    double value = 0;
    double expected = strtod(text, NULL);
    assert_ptr_equal(decimal_scan(&value, text, text + strlen(text)), text + strlen(text));
    if (value != expected || signbit(value) != signbit(expected))
        fail_msg("%s reads as %a, not %a", text, value, expected);
}

TEST(decimals_round_as_strtod_does)
{
    const char *const edges[] = {"0",
                                 "-0.0",
                                 "+.5",
                                 "5.",
                                 "0.30000000000000004",
                                 "9007199254740993",
                                 "9007199254740995",
                                 "1e23",
                                 "8.5e-27",
                                 "4.9e-324",
                                 "1.7976931348623157e308",
                                 "18446744073709551616",
                                 "0.000000000000000000000000000001",
                                 "1e-99999999999"};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        assert_reads_as_strtod(edges[i]);
    /* Digits of every length, with the point at every place. */
    for (unsigned long long digits = 7; digits < 1000000000000000000ULL; digits += digits / 9 + 1) {
        char whole[32], text[64];
        int length = snprintf(whole, sizeof whole, "%llu", digits);
        for (int point = 0; point <= length; point++) {
            snprintf(text, sizeof text, "%.*s.%s", point, whole, whole + point);
            assert_reads_as_strtod(text);
        }
    }
}

TEST(a_decimal_stops_where_it_ends)
{
    const char text[] = "12.5e+x";
    double value = 0;
    assert_ptr_equal(decimal_scan(&value, text, text + strlen(text)), text + 4);
    assert_ptr_equal(decimal_scan(&value, text, text + 1), text + 1);
    assert_near(value, 1, 0);
    assert_null(decimal_scan(&value, text + 4, text + strlen(text)));
}

TEST(non_finite_words_become_null_outside_strings)
{
    const char text[] = "{\"a\": NaN, \"b\": -Infinity, \"c\": -nan, \"d\": inf, \"e\": 1e999, "
                        "\"NaN\": \"\\\" NaN\"}";
    cJSON *root;
    Error error;
    assert_int_equal(json_parse(&root, text, strlen(text), &error), 0);
    for (const char *key = "abcd"; *key; key++)
        assert_true(cJSON_IsNull(json_get(root, (char[]){*key, '\0'})));
    assert_true(isnan(json_get_number(root, "e")));
    assert_string_equal(json_get_string(root, "NaN"), "\" NaN");
    assert_null(json_get(root, "nan"));
    cJSON_Delete(root);
}

TEST(all_that_the_grammar_allows_is_read)
{
    char text[1024];
    snprintf(
        text, sizeof text,
        "[\"a\\udce9\", \"\\ud83d\\u0041\", \"\\ud83d\\ud83d\\ude00\", \"\\\\udce9\", 1.5%0500d]",
        0);
    cJSON *root;
    Error error;
    assert_int_equal(json_parse(&root, text, strlen(text), &error), 0);
    const char *const strings[] = {"a\\udce9", "\\ud83dA", "\\ud83d😀", "\\udce9"};
    for (int i = 0; i < 4; i++)
        assert_string_equal(cJSON_GetArrayItem(root, i)->valuestring, strings[i]);
    assert_near(json_number(cJSON_GetArrayItem(root, 4)), 1.5, 0);
    cJSON_Delete(root);
}

TEST(arrays_read_alike_packed_or_not)
{
    const char text[] = "[[], [1, null, 2.5], \"[9]\", [3, \" 4 \", \"NaN\"], [[5]], [6, true]]";
    Arena arena = {0};
    for (int packs = 0; packs <= 1; packs++) {
        cJSON *root;
        Error error;
        Doubles numbers;
        size_t offset = 0;
        assert_int_equal(json_parse_packed(&root, packs ? &arena : NULL, text, strlen(text),
                                           &offset, true, &error),
                         0);
        assert_true(json_numbers(&numbers, &arena, cJSON_GetArrayItem(root, 0)) &&
                    numbers.count == 0);
        assert_true(json_numbers(&numbers, &arena, cJSON_GetArrayItem(root, 1)));
        assert_true(numbers.count == 3 && isnan(numbers.items[1]) && numbers.items[2] == 2.5);
        assert_true(json_numbers(&numbers, &arena, cJSON_GetArrayItem(root, 3)));
        assert_true(numbers.count == 3 && numbers.items[1] == 4 && isnan(numbers.items[2]));
        assert_true(json_numbers(&numbers, &arena, cJSON_GetArrayItem(root, 4)->child));
        assert_true(numbers.count == 1 && numbers.items[0] == 5);
        assert_false(json_numbers(&numbers, &arena, cJSON_GetArrayItem(root, 5)));
        cJSON_Delete(root);
    }
    arena_free(&arena);
}

TEST(faults_are_placed_in_the_original_text)
{
    const char *const cases[][2] = {
        {"", "the JSON is empty"},
        {"{\"é\": [1,\n 2], \"é\": NaN, \"b\" 7}", "line 2, column 20: not valid JSON at '7}'"},
        {"{\"a\": 1,\n b: 2}", "line 2, column 2: not valid JSON at 'b: 2}'"},
        {"{\"a\": tru}", "line 1, column 7: not valid JSON at 'tru}'"},
        {"{\"a\": [1, 2,]}", "line 1, column 12: not valid JSON: a comma before ']'"},
        {"{\"a\": [1, 2]", "line 1, column 13: the JSON is cut short"},
        {"{\"a\": \"b", "line 1, column 7: the JSON is cut short inside a string"},
        {"{}\n{}", "line 2, column 1: '{}' follows the end of the JSON"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const char *text = cases[i / 2][0];
        cJSON *root;
        Error error;
        size_t offset = 0;
        assert_int_equal(json_parse_packed(&root, i % 2 ? &arena : NULL, text, strlen(text),
                                           &offset, true, &error),
                         -1);
        assert_string_equal(error.message, cases[i / 2][1]);
        assert_null(root);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_round_as_strtod_does),
        cmocka_unit_test(a_decimal_stops_where_it_ends),
        cmocka_unit_test(non_finite_words_become_null_outside_strings),
        cmocka_unit_test(all_that_the_grammar_allows_is_read),
        cmocka_unit_test(arrays_read_alike_packed_or_not),
        cmocka_unit_test(faults_are_placed_in_the_original_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
