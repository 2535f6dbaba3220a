#include "stats/batch.h"

#include "stats/masks.h"

#include <assert.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Longer pools are resampled a segment at a time, so that the masks stay small. */
#define SEGMENT_BITS 4096
/* Groups of lanes in a batch. Those of long pools each keep their sums between segments. */
#define SHORT_GROUPS 256
#define LONG_GROUPS 8

struct Workspace {
    SliceMask masks[SEGMENT_BITS / SLICE_BITS][BATCH_RESAMPLES];
    Lanes sums[LONG_GROUPS][BATCH_RESAMPLES];
    uint16_t (*quotas)[BATCH_RESAMPLES]; /* how many values a subset takes from each segment */
    uint64_t whole_mask[];
};

/* What is under way in one batch. */
typedef struct Pass {
    const Batch *batch;
    Workspace *workspace;
    const Cancel *cancel;
    LaneKernel kernel;
    Random random;
    size_t count;
    size_t chosen;
} Pass;

static size_t segment_count(size_t count)
{
    return (count + SEGMENT_BITS - 1) / SEGMENT_BITS;
}

static size_t segment_bits(const Pass *pass, size_t segment)
{
    return MIN(SEGMENT_BITS, pass->count - segment * SEGMENT_BITS);
}

size_t workspace_bytes(size_t longest)
{
    return sizeof(Workspace) + mask_words(longest) * sizeof(uint64_t) +
           segment_count(longest) * sizeof(uint16_t[BATCH_RESAMPLES]);
}

Workspace *workspace_new(size_t longest)
{
    void *memory;
    if (posix_memalign(&memory, sizeof(Lanes), workspace_bytes(longest)))
        return NULL;
    Workspace *workspace = memory;
    workspace->quotas = (void *)(workspace->whole_mask + mask_words(longest));
    return workspace;
}

void workspace_free(Workspace *workspace)
{
    free(workspace);
}

size_t batch_capacity(size_t count)
{
    return LANE_COUNT * (count > SEGMENT_BITS ? LONG_GROUPS : SHORT_GROUPS);
}

/*
 * Keeps only how a uniform subset falls across the segments. Given that, its parts are uniform and
 * independent, so each can be drawn afresh when its turn comes.
 */
static void draw_quotas(Pass *pass)
{
    Workspace *workspace = pass->workspace;
    for (size_t i = 0; i < pass->batch->resamples && !cancel_requested(pass->cancel); i++) {
        if (pass->count <= SEGMENT_BITS) {
            workspace->quotas[0][i] = (uint16_t)pass->chosen;
            continue;
        }
        mask_draw(workspace->whole_mask, pass->count, pass->chosen, &pass->random);
        for (size_t segment = 0; segment < segment_count(pass->count); segment++) {
            const uint64_t *part = workspace->whole_mask + segment * mask_words(SEGMENT_BITS);
            workspace->quotas[segment][i] = (uint16_t)mask_count(part, segment_bits(pass, segment));
        }
    }
}

static SliceMask slice_mask(uint64_t bits)
{
    uint32_t lowest_first = htole32((uint32_t)bits);
    SliceMask mask;
    memcpy(mask.bytes, &lowest_first, sizeof mask.bytes);
    return mask;
}

static void draw_masks(Pass *pass, size_t segment)
{
    Workspace *workspace = pass->workspace;
    size_t bits = segment_bits(pass, segment);
    uint64_t mask[SEGMENT_BITS / 64];
    for (size_t i = 0; i < pass->batch->resamples; i++) {
        if (pass->chosen == ANY_SIZE)
            mask_draw_any(mask, bits, &pass->random);
        else
            mask_draw(mask, bits, workspace->quotas[segment][i], &pass->random);
        for (size_t word = 0; word < mask_words(bits); word++) {
            workspace->masks[2 * word][i] = slice_mask(mask[word]);
            workspace->masks[2 * word + 1][i] = slice_mask(mask[word] >> SLICE_BITS);
        }
    }
}

static void add_segment(Lanes *sums, const Pass *pass, size_t segment, Pool *const *pools,
                        size_t lanes)
{
    for (size_t bit = 0; bit < segment_bits(pass, segment); bit += SLICE_BITS) {
        size_t start = segment * SEGMENT_BITS + bit;
        Slice slice = {.masks = pass->workspace->masks[bit / SLICE_BITS],
                       .resamples = pass->batch->resamples,
                       .is_first = start == 0};
        for (size_t lane = 0; lane < lanes; lane++) {
            for (size_t i = 0; i < MIN(SLICE_BITS, pass->count - start); i++)
                slice.values[i][lane] = pools[lane]->values[start + i];
        }
        pass->kernel.add_slice(sums, &slice);
    }
}

static void add_tails(const Pass *pass, const Lanes *sums, Pool *const *pools, size_t lanes)
{
    size_t resamples = pass->batch->resamples;
    LaneTails tails = {0};
    for (size_t lane = 0; lane < lanes; lane++) {
        tails.tie_low[lane] = pools[lane]->tie_low;
        tails.tie_high[lane] = pools[lane]->tie_high;
    }
    pass->kernel.count_tails(&tails, sums, resamples);
    for (size_t lane = 0; lane < lanes; lane++) {
        Tails *total = &pools[lane]->tails;
        __atomic_fetch_add(&total->lower, resamples - (size_t)tails.above[lane], __ATOMIC_RELAXED);
        __atomic_fetch_add(&total->upper, resamples - (size_t)tails.below[lane], __ATOMIC_RELAXED);
    }
}

void batch_count_tails(const Batch *batch, Workspace *workspace, const Resampling *resampling)
{
    assert(batch->resamples <= BATCH_RESAMPLES);
    assert(batch->pool_count <= batch_capacity(batch->pools[0]->count));
    Pass pass = {.batch = batch,
                 .workspace = workspace,
                 .cancel = resampling->cancel,
                 .kernel = lanes_kernel(resampling->portable),
                 .count = batch->pools[0]->count,
                 .chosen = batch->pools[0]->chosen};
    pass.random =
        random_branch(random_branch((Random){resampling->seed}, pass.count), batch->index);
    if (pass.chosen != ANY_SIZE)
        draw_quotas(&pass);

    size_t segments = segment_count(pass.count);
    for (size_t segment = 0; segment < segments && !cancel_requested(pass.cancel); segment++) {
        draw_masks(&pass, segment);
        for (size_t first = 0; first < batch->pool_count; first += LANE_COUNT) {
            size_t lanes = MIN(LANE_COUNT, batch->pool_count - first);
            Lanes *sums = workspace->sums[segments > 1 ? first / LANE_COUNT : 0];
            add_segment(sums, &pass, segment, batch->pools + first, lanes);
            if (segment == segments - 1)
                add_tails(&pass, sums, batch->pools + first, lanes);
        }
    }
}

void batch_sums(double *sums, const Batch *batch, Workspace *workspace,
                const Resampling *resampling)
{
    batch_count_tails(batch, workspace, resampling);
    if (cancel_requested(resampling->cancel))
        return;
    for (size_t i = 0; i < batch->resamples; i++)
        sums[i] = (double)workspace->sums[0][i][0];
}
