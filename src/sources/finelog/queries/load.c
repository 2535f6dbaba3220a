#include "sources/finelog/queries/load.h"

const Watched *load_open_before(const Load *load, const char *id)
{
    const Watched *before = watch_find(load->before, id);
    bool is_open = before && before->execution && !isnan(before->execution->updated) &&
                   !execution_is_final(before->execution);
    return is_open && load->trusts_marks ? before : NULL;
}

bool load_had(const Load *load, const char *id)
{
    return watch_final(load->before, id) || load_open_before(load, id);
}

int load_read_outlines(Load *load, Error *error)
{
    if (row_set_finish(&load->surveyed, load->drafts, &load->rows, NAN, error) < 0)
        return -1;
    for (size_t i = 0; i < load->surveyed.count; i++)
        map_put(load->arena, &load->surveyed_by_id, load->surveyed.items[i]->id, i);
    return 0;
}

const Execution *load_outline(Load *load, const char *id)
{
    const Execution *final = watch_final(load->before, id);
    size_t index = map_get(&load->surveyed_by_id, id);
    if (final)
        return final;
    if (index < load->surveyed.count)
        return load->surveyed.items[index];
    return execution_new_rowless(load->drafts, id);
}
