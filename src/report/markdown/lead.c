#include "report/markdown/lead.h"

#include "base/text/text.h"
#include "report/markdown/lead_table.h"

#include <unictype.h>
#include <unistr.h>

/* The rest of the 150 are left for the marker. */
#define MOST_WORDS 145
#define MOST_TREATMENTS_ACROSS 5

/* How much the lead holds. */
typedef struct Brevity {
    size_t rows;
    int priority; /* of the rows' columns */
    size_t findings;
    size_t treatments;     /* where each has a row */
    size_t sentence_cells; /* the summary gets twice as many */
    size_t name_cells;
} Brevity;

/* The first that fits is taken. The last fits even when every word is one letter. */
static const Brevity BREVITIES[] = {
    {6, 4, 4, 30, 240, 200}, {5, 4, 3, 30, 240, 200}, {4, 4, 3, 30, 240, 200},
    {3, 4, 3, 30, 240, 200}, {3, 2, 2, 30, 200, 200}, {2, 1, 2, 30, 160, 160},
    {3, 1, 1, 30, 160, 60},  {2, 1, 1, 20, 140, 60},  {1, 1, 1, 12, 120, 40},
    {1, 0, 1, 6, 60, 24},    {0, 0, 0, 2, 40, 16},
};

typedef struct Lead {
    Post sentences;
    Post names;
    const Brevity *brevity;
    RankedRows rows;
    RankedArticles articles;
} Lead;

/* Any space and a table's bars part words. Marks such as a list's dashes count too. */
static size_t count_words(const char *markdown)
{
    size_t count = 0;
    bool is_in_word = false;
    ucs4_t character;
    for (const uint8_t *at = (const uint8_t *)markdown; (at = u8_next(&character, at));) {
        bool is_gap = character == '|' || uc_is_property_white_space(character);
        count += !is_gap && !is_in_word;
        is_in_word = !is_gap;
    }
    return count;
}

/* The most urgent rows, as the document orders them. */
static RankedRows first_rows(Lead *lead)
{
    RankedRows rows = {0};
    for (size_t i = 0; i < lead->rows.count && i < lead->brevity->rows; i++)
        LIST_PUSH(&lead->names.document->shared.arena, &rows, lead->rows.items[i]);
    LIST_SORT(&rows, ranked_rows_compare_order);
    return rows;
}

static void put_other_rows(Lead *lead, size_t shown)
{
    size_t others = lead->rows.count - shown;
    if (shown && others)
        buffer_printf(lead->names.out, "_And %s more row%s._\n\n",
                      number_count((double)others).text, text_plural(others));
}

static void put_findings(Lead *lead, const Strings *findings)
{
    Strings first = *findings;
    if (first.count > lead->brevity->findings) {
        first.count = lead->brevity->findings;
        lead->sentences.is_cut = true;
    }
    post_list(&lead->sentences, &first);
}

static void put_one(Lead *lead, const Article *article)
{
    Post *names = &lead->names;
    Document *document = names->document;
    const Headline *headline = &article->headline;
    if (!headline->banner.label)
        return;
    buffer_printf(names->out, "### %s %s: ", post_sign(headline->banner.meaning),
                  headline->banner.label);
    if (headline->baseline) {
        post_text(names, document_arm_label(document, headline, SIDE_BASELINE));
        buffer_puts(names->out, " → ");
    }
    post_text(names, document_arm_label(document, headline, SIDE_TREATMENT));
    buffer_printf(names->out, "%s\n\n", document_caveats(document, &headline->banner));
    Post summary = lead->sentences;
    summary.most_text *= 2;
    post_paragraph(&summary, document_summary(document, headline));
    lead->sentences.is_cut = summary.is_cut;
    put_findings(lead, &headline->findings);
    /* A table that was asked for stands open right below, so its rows are not repeated. */
    if (document_has_subject(document))
        return;
    RankedRows rows = first_rows(lead);
    lead_table_of_rows(names, &rows, lead->brevity->priority);
    put_other_rows(lead, rows.count);
}

static void put_several(Lead *lead)
{
    Post *names = &lead->names;
    Document *document = names->document;
    Arena *arena = &document->shared.arena;
    const Brevity *brevity = lead->brevity;
    buffer_printf(names->out, "## %s %s over %zu treatments%s\n\n",
                  post_sign(document->banner.meaning), document->banner.label,
                  document->articles.count, document_caveats(document, &document->banner));
    Strings findings = {0};
    LIST_EACH (article, &lead->articles) {
        const Headline *headline = &(*article)->headline;
        if (headline->findings.count)
            LIST_PUSH(arena, &findings,
                      arena_printf(arena, "%s: %s", post_shortened(names, headline->subject),
                                   headline->findings.items[0]));
    }
    put_findings(lead, &findings);
    RankedRows rows = first_rows(lead);
    if (rows.count && document->articles.count <= MOST_TREATMENTS_ACROSS) {
        lead_table_across(names, &rows);
        put_other_rows(lead, rows.count);
    } else {
        lead_table_of_treatments(names, &lead->articles, brevity->treatments,
                                 brevity->priority > 1);
    }
}

bool write_lead(Buffer *out, Document *document)
{
    size_t start = out->length;
    Lead lead = {.rows = rank_rows(document), .articles = rank_articles(document)};
    for (size_t i = 0; i < COUNT_OF(BREVITIES); i++) {
        buffer_set_length(out, start);
        lead.brevity = &BREVITIES[i];
        lead.sentences = (Post){.out = out, .document = document, .most_rows = SIZE_MAX};
        lead.names = lead.sentences;
        lead.sentences.most_text = lead.brevity->sentence_cells;
        lead.names.most_text = lead.brevity->name_cells;
        if (document->articles.count > 1)
            put_several(&lead);
        else
            put_one(&lead, document->articles.items);
        if (count_words(buffer_text(out) + start) <= MOST_WORDS)
            break;
    }
    return !lead.sentences.is_cut;
}
