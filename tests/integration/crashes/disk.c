/* Preloaded into a program, this records what a power cut would leave of one folder.
 *
 * WATCHED_FOLDER is that folder. The folder SYNCED, on the same file system, gets:
 *   names         a line "INODE NAME" for each file, as of the folder's last sync
 *   INODE.synced  a file's bytes, as of its last sync
 *   INODE         a link to the file, which keeps its number from being used again
 *
 * The steps of the program are named "sync FILE", "write FILE" and "unlink FILE". With
 * STOP_AT="N PATTERN", it kills itself just before the Nth step that matches the shell pattern.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static long must(long result) {
    if (result < 0) {
        perror("disk.c");
        abort();
    }
    return result;
}

/* Counts a step. Returns whether `path` is the watched folder or is in it. */
static int step(const char *verb, const char *path) {
    static atomic_long matches;
    const char *folder = getenv("WATCHED_FOLDER"), *stop = getenv("STOP_AT");
    char name[PATH_MAX], *pattern;
    if (strncmp(path, folder, strlen(folder)) != 0) return 0;
    if (stop) {
        long last = strtol(stop, &pattern, 10);
        snprintf(name, sizeof name, "%s %s", verb, strrchr(path, '/') + 1);
        if (fnmatch(pattern + 1, name, 0) == 0 && ++matches == last) raise(SIGKILL);
    }
    return 1;
}

static int step_on(const char *verb, int fd) {
    char link[32], path[PATH_MAX] = "";
    sprintf(link, "/proc/self/fd/%d", fd);
    must(readlink(link, path, sizeof path - 1));
    return step(verb, path);
}

static void record_names(int folder, int synced, int record) {
    DIR *entries = fdopendir(must(openat(folder, ".", O_RDONLY)));
    for (struct dirent *entry; (entry = readdir(entries));) {
        struct stat file;
        char inode[32];
        /* Linking first gives the number of the very file that is kept, even if it is renamed meanwhile. */
        unlinkat(synced, "link", 0);
        if (linkat(folder, entry->d_name, synced, "link", 0) < 0) continue;
        must(fstatat(synced, "link", &file, 0));
        sprintf(inode, "%lu", file.st_ino);
        must(renameat(synced, "link", synced, inode));
        must(dprintf(record, "%s %s\n", inode, entry->d_name));
    }
    closedir(entries);
}

/* `fd` may be open only for writing, and closing another descriptor of the file would drop the
 * process's POSIX locks on it. So the one that is opened for such a file stays open. */
static void record_bytes(int fd, int synced, int record, const char *inode) {
    char link[32];
    off_t offset = 0;
    sprintf(link, "/proc/self/fd/%d", fd);
    if (linkat(AT_FDCWD, link, synced, inode, AT_SYMLINK_FOLLOW) < 0 && errno != EEXIST) must(-1);
    if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY) fd = must(open(link, O_RDONLY | O_CLOEXEC));
    while (must(sendfile(record, fd, &offset, 1 << 30)) > 0) {}
}

int fsync(int fd) {
    struct stat file;
    char name[48] = "names";
    if (!step_on("sync", fd)) return syscall(SYS_fsync, fd);
    int synced = must(open(getenv("SYNCED"), O_RDONLY | O_CLOEXEC));
    must(flock(synced, LOCK_EX));
    /* A record is renamed into place, so a sync that is killed halfway has not happened. */
    int record = must(openat(synced, "next", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    must(fstat(fd, &file));
    if (S_ISDIR(file.st_mode)) {
        record_names(fd, synced, record);
    } else {
        sprintf(name, "%lu", file.st_ino);
        record_bytes(fd, synced, record, name);
        strcat(name, ".synced");
    }
    must(renameat(synced, "next", synced, name));
    close(record);
    close(synced);
    return 0;
}

int fdatasync(int fd) { return fsync(fd); }

ssize_t pwrite64(int fd, const void *bytes, size_t count, off64_t offset) {
    if (getenv("STOP_AT")) step_on("write", fd);
    return syscall(SYS_pwrite64, fd, bytes, count, offset);
}

int unlink(const char *path) {
    step("unlink", path);
    return unlinkat(AT_FDCWD, path, 0);
}
