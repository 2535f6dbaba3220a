/* Unpacks compressed data and archives in memory, with libarchive. Errors name no file. */
#pragma once

#include "base/memory/buffer.h"
#include "base/memory/list.h"

typedef enum MemberKind { MEMBER_FILE, MEMBER_FOLDER, MEMBER_HARD_LINK, MEMBER_OTHER } MemberKind;

typedef struct ArchiveMember {
    MemberKind kind;
    const char *path;   /* as the archive spells it */
    const char *target; /* of a hard link: the path of an earlier member */
    const char *bytes;
    size_t length;
    double time;
} ArchiveMember;

typedef LIST(ArchiveMember) ArchiveMembers;

/*
 * `*used` counts the unpacked bytes, over as many calls as share it. Past LIMIT_DECOMPRESSED_BYTES
 * the data is refused before it takes any memory.
 */
int unpack_count(size_t *used, size_t more, Error *error);

/* Replaces gzip, xz, zstd or bzip2 data by what it holds, and leaves other data as it is. */
int unpack_stream(Buffer *bytes, size_t *used, Error *error);

/* Appends the members of a tar, zip or 7z archive. Returns 1, or 0 if it is none of these, or -1.
 */
int unpack_archive(ArchiveMembers *members, Arena *arena, const Buffer *bytes, size_t *used,
                   Error *error);

/* Reads the first `size` bytes that a regular file unpacks to, and returns how many there are. */
size_t unpack_start(char *start, size_t size, const char *path);
