#include "cli/compare.h"

int compare_arms(const Comparison **out, Loader *loader, const Invocation *invocation,
                 const Strings *arms, Error *error)
{
    const Evidence *evidence;
    if (loader_load(&evidence, loader, arms, error) < 0)
        return -1;
    const SourceOptions *source = &invocation->loader.source;
    CompareOptions options = {.threads = source->threads, .cancel = source->cancel};
    int result = comparison_new(out, evidence, &invocation->settings, &options, error);
    shared_release(evidence);
    return result;
}
