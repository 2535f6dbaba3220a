#include "report/markdown/lead_table.h"

static void put_row_title(Post *post, const Table *table, size_t index)
{
    const Row *row = &table->rows.items[index];
    buffer_putc(post->out, '|');
    if (row->tier == TIER_TOTAL)
        post_text(post, row->name);
    else
        post_text(post, row_title(&post->document->shared.arena, row));
}

static bool has_total(const Table *table)
{
    return LIST_LAST(&table->rows)->tier == TIER_TOTAL;
}

/* The ranked rows of this table, and its total, in the table's order. */
static Indexes rows_of(Arena *arena, const RankedRows *rows, const Table *table)
{
    Indexes indexes = {0};
    LIST_EACH (row, rows)
        if (row->table == table && table->rows.items[row->index].tier != TIER_TOTAL)
            LIST_PUSH(arena, &indexes, row->index);
    if (has_total(table))
        LIST_PUSH(arena, &indexes, table->rows.count - 1);
    return indexes;
}

static bool has_text(const Table *table, const Indexes *rows, size_t column)
{
    LIST_EACH (row, rows) {
        Cell cell;
        table_cell(&cell, table, *row, column);
        if (*cell.text)
            return true;
    }
    return false;
}

/* The row's title takes the first column, and stands for every column of names. */
static void put_rows(Post *post, const Table *table, const Indexes *rows, int priority)
{
    Arena *arena = &post->document->shared.arena;
    Indexes columns = {0};
    Indexes all = excerpt_of_columns(arena, table, true);
    LIST_EACH (index, &all) {
        const Column *column = &table->columns.items[*index];
        bool is_figure = column->kind != COLUMN_TEXT && column->priority <= priority;
        if (!columns.count || (is_figure && has_text(table, rows, *index)))
            LIST_PUSH(arena, &columns, *index);
    }
    post_titles(post, table, &columns);
    LIST_EACH (row, rows) {
        put_row_title(post, table, *row);
        for (size_t i = 1; i < columns.count; i++) {
            buffer_putc(post->out, '|');
            post_cell(post, table, *row, columns.items[i]);
        }
        buffer_puts(post->out, "|\n");
    }
    buffer_putc(post->out, '\n');
}

void lead_table_of_rows(Post *post, const RankedRows *rows, int priority)
{
    const Table *table = NULL;
    LIST_EACH (row, rows) {
        if (row->table == table)
            continue;
        table = row->table;
        Indexes indexes = rows_of(&post->document->shared.arena, rows, table);
        put_rows(post, table, &indexes, priority);
    }
}

static void put_verdict(Post *post, const Banner *banner)
{
    buffer_printf(post->out, "|%s %s%s", post_sign(banner->meaning), banner->label,
                  document_caveats(post->document, banner));
}

/* "+25.0% regressed". A row with nothing to report gives its figure alone. */
static void put_gist(Post *post, const Table *table, size_t row)
{
    const char *separator = "";
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (!column->field->is_gist ||
            (column->kind != COLUMN_NUMBER && table->rows.items[row].is_quiet))
            continue;
        buffer_puts(post->out, separator);
        post_cell(post, table, row, i);
        separator = " ";
    }
}

static void put_across(Post *post, const Table *table, size_t index)
{
    put_row_title(post, table, index);
    LIST_EACH (article, &post->document->articles) {
        buffer_putc(post->out, '|');
        LIST_EACH (passage, &article->passages) {
            if (!passage->table || passage->table->listing.view != table->listing.view)
                continue;
            size_t row = table_find(passage->table, table->rows.items[index].id);
            if (row != SIZE_MAX)
                put_gist(post, passage->table, row);
        }
    }
    buffer_puts(post->out, "|\n");
}

void lead_table_across(Post *post, const RankedRows *rows)
{
    Document *document = post->document;
    buffer_puts(post->out, "|against ");
    post_text(post, document->articles.items->headline.baseline);
    LIST_EACH (article, &document->articles) {
        buffer_putc(post->out, '|');
        post_text(post, article->headline.subject);
    }
    buffer_puts(post->out, "|\n|-");
    buffer_repeat(post->out, "|-", document->articles.count);
    buffer_puts(post->out, "|\n|verdict");
    LIST_EACH (article, &document->articles)
        put_verdict(post, &article->headline.banner);
    buffer_puts(post->out, "|\n");
    /* A total follows the rows that it adds up, so those come first. */
    const Table *totalled = NULL;
    LIST_EACH (row, rows) {
        if (!has_total(row->table))
            continue;
        totalled = row->table;
        if (row->table->rows.items[row->index].tier != TIER_TOTAL)
            put_across(post, row->table, row->index);
    }
    if (totalled)
        put_across(post, totalled, totalled->rows.count - 1);
    LIST_EACH (row, rows)
        if (!has_total(row->table))
            put_across(post, row->table, row->index);
    buffer_putc(post->out, '\n');
}

void lead_table_of_treatments(Post *post, const RankedArticles *articles, size_t most,
                              bool with_reasons)
{
    buffer_puts(post->out, "|against ");
    post_text(post, post->document->articles.items->headline.baseline);
    buffer_puts(post->out, with_reasons ? "|verdict|why|\n|-|-|-|\n" : "|verdict|\n|-|-|\n");
    for (size_t i = 0; i < articles->count && i < most; i++) {
        const Headline *headline = &articles->items[i]->headline;
        buffer_putc(post->out, '|');
        post_text(post, headline->subject);
        put_verdict(post, &headline->banner);
        if (with_reasons) {
            buffer_putc(post->out, '|');
            if (headline->banner.parts.count)
                post_text(post, headline->banner.parts.items[0]);
        }
        buffer_puts(post->out, "|\n");
    }
    buffer_putc(post->out, '\n');
    if (articles->count > most)
        buffer_printf(post->out, "_%zu more, none graver, below._\n\n", articles->count - most);
}
