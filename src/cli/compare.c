#include "cli/compare.h"

int compare_arms(const Comparison **out, Loader *loader, const Invocation *invocation,
                 const Strings *arms, Error *error)
{
    const Evidence *evidence;
    const SourceOptions *source = &invocation->loader.source;
    bool is_alone = arms->count == 1 && !source->split;
    if ((is_alone ? loader_load_alone(&evidence, loader, arms->items[0], error)
                  : loader_load(&evidence, loader, arms, error)) < 0)
        return -1;
    CompareOptions options = {.threads = source->threads, .cancel = source->cancel};
    int result = comparison_new(out, evidence, &invocation->settings, &options, error);
    shared_release(evidence);
    return result;
}
