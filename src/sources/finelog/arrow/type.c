#include "sources/finelog/arrow/type.h"

#include "base/memory/list.h"

/* Field numbers and union tags, from Arrow's Schema.fbs. */
enum { FIELD_TYPE_TAG = 2, FIELD_TYPE = 3, FIELD_DICTIONARY = 4 };
enum { INT_BITS = 0, INT_IS_SIGNED = 1, FLOAT_PRECISION = 0, TIMESTAMP_UNIT = 0 };
enum { PRECISION_SINGLE = 1, PRECISION_DOUBLE = 2 };
enum {
    TAG_NULL = 1,
    TAG_INT = 2,
    TAG_FLOAT = 3,
    TAG_UTF8 = 5,
    TAG_BOOL = 6,
    TAG_TIMESTAMP = 10,
    TAG_LARGE_UTF8 = 20,
    TAG_UTF8_VIEW = 24,
};

static const char *const type_names[] = {
    "NONE",          "Null",      "Int",           "FloatingPoint",
    "Binary",        "Utf8",      "Bool",          "Decimal",
    "Date",          "Time",      "Timestamp",     "Interval",
    "List",          "Struct",    "Union",         "FixedSizeBinary",
    "FixedSizeList", "Map",       "Duration",      "LargeBinary",
    "LargeUtf8",     "LargeList", "RunEndEncoded", "BinaryView",
    "Utf8View",      "ListView",  "LargeListView",
};

static int unsupported(Error *error, const char *name)
{
    return error_set(error, ERROR_INPUT, "the type %s is not supported", name);
}

static int read_int(ArrowType *type, FlatTable details, Error *error)
{
    uint64_t bits = flat_scalar(details, INT_BITS, 4, 0);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return unsupported(error, "Int of an odd width");
    bool is_signed = flat_scalar(details, INT_IS_SIGNED, 1, 0);
    *type = (ArrowType){is_signed ? ARROW_SIGNED : ARROW_UNSIGNED, (size_t)bits / 8, 1};
    return 0;
}

static int read_float(ArrowType *type, FlatTable details, Error *error)
{
    uint64_t precision = flat_scalar(details, FLOAT_PRECISION, 2, 0);
    if (precision != PRECISION_SINGLE && precision != PRECISION_DOUBLE)
        return unsupported(error, "Float16");
    *type = (ArrowType){.layout = ARROW_FLOAT, .width = precision == PRECISION_SINGLE ? 4 : 8};
    return 0;
}

static int read_timestamp(ArrowType *type, FlatTable details, Error *error)
{
    static const double per_second[] = {1, 1e3, 1e6, 1e9};
    uint64_t unit = flat_scalar(details, TIMESTAMP_UNIT, 2, 0);
    if (unit >= COUNT_OF(per_second))
        return unsupported(error, "Timestamp of an unknown unit");
    *type = (ArrowType){ARROW_SIGNED, 8, per_second[unit]};
    return 0;
}

int arrow_type_read(ArrowType *type, FlatTable field, Error *error)
{
    if (flat_table(field, FIELD_DICTIONARY).position)
        return unsupported(error, "Dictionary");
    uint64_t tag = flat_scalar(field, FIELD_TYPE_TAG, 1, 0);
    FlatTable details = flat_table(field, FIELD_TYPE);
    switch (tag) {
    case TAG_INT:
        return read_int(type, details, error);
    case TAG_FLOAT:
        return read_float(type, details, error);
    case TAG_TIMESTAMP:
        return read_timestamp(type, details, error);
    case TAG_NULL:
    case TAG_BOOL:
        *type = (ArrowType){.layout = tag == TAG_NULL ? ARROW_NULL : ARROW_BOOL};
        return 0;
    case TAG_UTF8:
    case TAG_LARGE_UTF8:
        *type = (ArrowType){.layout = ARROW_TEXT, .width = tag == TAG_UTF8 ? 4 : 8};
        return 0;
    case TAG_UTF8_VIEW:
        *type = (ArrowType){.layout = ARROW_TEXT_VIEW, .width = 16};
        return 0;
    default:
        if (tag < COUNT_OF(type_names))
            return unsupported(error, type_names[tag]);
        return error_set(error, ERROR_INPUT, "the type numbered %d is not supported", (int)tag);
    }
}
