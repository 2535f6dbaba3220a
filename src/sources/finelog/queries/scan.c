#include "sources/finelog/queries/scan.h"

#include "sources/finelog/queries/sql.h"

#include <sys/param.h>

/* Each try of a slow query costs the user a whole deadline, and the server one of two slots. */
enum { IDS_PER_QUERY = 256, HALVINGS_WHEN_LARGE = 8, HALVINGS_WHEN_SLOW = 3 };

typedef struct Part {
    const char *const *ids;
    size_t count;
    unsigned modulus; /* it holds the shards whose index leaves this remainder */
    unsigned remainder;
    unsigned halvings;
} Part;

static int run_whole(const SqlScan *scan, Server *server, Part part, Error *error)
{
    const char *filter = sql_in(&server->scratch, "execution_id", part.ids, part.count);
    if (scan->bound)
        filter = arena_printf(&server->scratch, "%s AND %s", filter, scan->bound);
    if (part.modulus > 1)
        filter = arena_printf(&server->scratch, "%s AND abs(coalesce(shard_idx, 0) %% %u) = %u",
                              filter, part.modulus, part.remainder);
    if (server_query(server, scan->columns, scan->sql(server, filter), error) < 0)
        return -1;
    for (size_t row = 0; row < server->answer.rows; row++)
        scan->take_row(answer_row(&server->answer, row), scan->payload);
    return 0;
}

static bool should_halve(const SqlScan *scan, Part part, Refusal refusal)
{
    if (part.count == 1 && !scan->splits_by_shard)
        return false;
    return (refusal == REFUSAL_TOO_LARGE && part.halvings < HALVINGS_WHEN_LARGE) ||
           (refusal == REFUSAL_TOO_SLOW && part.halvings < HALVINGS_WHEN_SLOW);
}

static int run_part(const SqlScan *scan, Server *server, Part part, Error *error)
{
    if (run_whole(scan, server, part, error) == 0)
        return 0;
    if (!should_halve(scan, part, server->answer.refusal))
        return -1;
    part.halvings++;
    Part first = part;
    Part second = part;
    if (part.count > 1) {
        first.count = part.count / 2;
        second.ids += first.count;
        second.count -= first.count;
    } else {
        first.modulus = second.modulus = 2 * part.modulus;
        second.remainder += part.modulus;
    }
    return run_part(scan, server, first, error) < 0 ? -1 : run_part(scan, server, second, error);
}

int scan_run(const SqlScan *scan, Server *server, const char *const *ids, size_t count,
             Error *error)
{
    for (size_t done = 0; done < count; done += IDS_PER_QUERY) {
        Part part = {ids + done, MIN(count - done, IDS_PER_QUERY), .modulus = 1};
        if (run_part(scan, server, part, error) < 0)
            return -1;
    }
    return 0;
}
