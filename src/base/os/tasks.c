#include "base/os/tasks.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The kernel's line reads "ID (NAME) STATE PARENT GROUP ...", and a name can hold anything. */
static bool read_living(TaskFacts *task, const char *path)
{
    char line[256] = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, line, sizeof line - 1);
    close(fd);
    const char *name = strchr(line, '(');
    char *rest = strrchr(line, ')');
    if (length <= 0 || !name || !rest || strlen(rest) < strlen(") S ") || rest[2] == 'Z')
        return false;
    (void)snprintf(task->name, sizeof task->name, "%.*s", (int)(rest - name - 1), name + 1);
    task->id = (pid_t)strtol(line, NULL, 10);
    task->is_runnable = rest[2] == 'R';
    task->parent = (pid_t)strtol(rest + strlen(") S "), &rest, 10);
    task->group = (pid_t)strtol(rest, NULL, 10);
    return true;
}

static TaskList read_matching(Arena *arena, const char *pattern)
{
    TaskList tasks = {0};
    glob_t paths;
    if (glob(pattern, GLOB_NOSORT, NULL, &paths) != 0)
        return tasks;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        TaskFacts task;
        if (read_living(&task, paths.gl_pathv[i]))
            LIST_PUSH(arena, &tasks, task);
    }
    globfree(&paths);
    return tasks;
}

TaskList tasks_processes(Arena *arena)
{
    return read_matching(arena, "/proc/[0-9]*/stat");
}

size_t tasks_count_runnable(pid_t group)
{
    Arena arena = {0};
    size_t count = 0;
    TaskList processes = tasks_processes(&arena);
    LIST_EACH (process, &processes) {
        if (process->group != group)
            continue;
        TaskList threads =
            read_matching(&arena, arena_printf(&arena, "/proc/%d/task/*/stat", process->id));
        LIST_EACH (thread, &threads)
            count += thread->is_runnable;
    }
    arena_free(&arena);
    return count;
}
