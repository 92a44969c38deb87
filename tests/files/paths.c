// Names, links and directories, with the errno of each way to get them wrong.
#include <dirent.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <utime.h>

#include "tests/files/show.h"

static int mode_of(const char* path) {
  struct stat status;
  return lstat(path, &status) ? -1 : (int)status.st_mode;
}

static long modified(const char* path) {
  struct stat status;
  return lstat(path, &status) ? -1 : status.st_mtime;
}

static const char* last_name_of_working_directory(void) {
  return getcwd(text, sizeof text) ? strrchr(text, '/') : "none";
}

static void slashes_and_dots(void) {
  const char* paths[] = {"dir",
                         "dir/",
                         "dir/.",
                         "dir/..",
                         "dir//file",
                         "dir/sub/up/file",
                         "dir/sub/up/sub/../file",
                         "./dir/sub/x/",
                         "to_dir/sub/up/",
                         "dir/file/sub/x",
                         "dir/file/",
                         "dir/file/.",
                         "dir/file/..",
                         "to_dir",
                         "to_dir/",
                         "to_dir/../dir",
                         "to_file",
                         "to_file/",
                         "dangling",
                         "dangling/",
                         "loop",
                         "loop/x",
                         "absent/",
                         "absent/..",
                         "/..",
                         "/../dev/../proc/self/../self/root/"};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
    const char* const path = paths[i];
    dprintf(1, "%s\n", path);
    SHOW(mode_of(path) == -1 ? -1 : mode_of(path) & S_IFMT);
    WORKS(open(path, O_RDONLY));
    WORKS(open(path, O_RDONLY | O_NOFOLLOW));
    WORKS(open(path, O_WRONLY | O_CREAT | O_EXCL, 0600));
    WORKS(readlink(path, text, sizeof text));
    WORKS(symlink("x", path));
    WORKS(access(path, F_OK));
  }
  SHOW(mkdir("dangling", 0700));
  SHOW(mkdir("dir/.", 0700));
  SHOW(mkdir("new/", 0700));
  SHOW(rmdir("new/."));
  SHOW(rmdir("new/.."));
  SHOW(rmdir("to_dir/"));
  SHOW(unlink("to_dir/"));
  SHOW(unlink("new"));
  SHOW(rename("dir/file", "other/"));
  SHOW(rename("new/", "newer/"));
  SHOW(rename("newer", "newer/inside"));
  SHOW(rename(".", "x"));
  SHOW(rmdir("newer/"));
  WORKS(open("dangling", O_WRONLY | O_CREAT, 0600));
  SHOW(mode_of("nowhere"));
}

static void links(void) {
  SHOW(link("to_file", "same_link"));
  SHOW(mode_of("same_link"));
  SHOW(linkat(AT_FDCWD, "to_file", AT_FDCWD, "same_file", AT_SYMLINK_FOLLOW));
  SHOW(mode_of("same_file"));
  SHOW_TEXT(readlinkat(open("to_file", O_PATH | O_NOFOLLOW), "", text, sizeof text));
  SHOW_TEXT(readlink("", text, sizeof text));
  SHOW(renameat2(AT_FDCWD, "same_link", AT_FDCWD, "same_file", RENAME_NOREPLACE));
  SHOW(renameat2(AT_FDCWD, "same_link", AT_FDCWD, "same_file", RENAME_EXCHANGE));
  SHOW(mode_of("same_file"));

  char path[32];
  sprintf(path, "/proc/self/fd/%d", open(".", O_TMPFILE | O_WRONLY, 0600));
  SHOW(linkat(AT_FDCWD, path, AT_FDCWD, "named", AT_SYMLINK_FOLLOW));

  symlink("dir", "link0");
  for (int i = 1; i <= 40; i++) {
    sprintf(text, "link%d", i - 1);
    sprintf(path, "link%d", i);
    symlink(text, path);
  }
  SHOW(access("link39", F_OK));
  SHOW(access("link40", F_OK));
}

static void attributes(void) {
  umask(0);
  SHOW(mkdir("open", 0777));
  SHOW(mode_of("open"));
  umask(077);
  SHOW(mkfifo("fifo", 0666));
  SHOW(mode_of("fifo"));
  SHOW(chmod("to_file", 04711));
  SHOW(mode_of("dir/file"));
  SHOW(chown("to_file", -1, -1));
  SHOW(utime("to_file", &(struct utimbuf){5, 6}));
  SHOW(utimensat(AT_FDCWD, "to_file", (struct timespec[]){{7, 0}, {8, 0}}, AT_SYMLINK_NOFOLLOW));
  SHOW(modified("dir/file"));
  SHOW(modified("to_file"));
  SHOW(utimensat(AT_FDCWD, "dir", (struct timespec[]){{0, -1}, {0, 0}}, 0));
  SHOW(setxattr("to_file", "user.colour", "red", 3, 0));
  SHOW(getxattr("dir/file", "user.colour", NULL, 0));
  SHOW(getxattr("dir/file", "user.colour", text, 1));
  SHOW_TEXT(getxattr("dir/file", "user.colour", text, sizeof text));
  SHOW(removexattr("dir/file", "user.colour"));
  SHOW(getxattr("dir/file", "user.colour", text, sizeof text));
  struct statfs volume;
  SHOW(statfs("to_file", &volume) ?: volume.f_type);
  SHOW(statfs("/proc/self/stat", &volume) ?: volume.f_type);
}

static void working_directory(void) {
  const int top = open(".", O_PATH);
  SHOW(chdir("to_file"));
  SHOW(chdir("to_dir"));
  dprintf(1, "%s\n", last_name_of_working_directory());
  status_of(IN_CHILD(SHOW(chdir("/"))));
  SHOW(renameat(top, "dir", top, "open/moved"));
  dprintf(1, "%s\n", last_name_of_working_directory());
  SHOW(access("../moved/file", F_OK));
  SHOW(syscall(SYS_getcwd, text, 2));
  SHOW(unlink("file"));
  SHOW(rmdir("../moved"));
  dprintf(1, "%s\n", last_name_of_working_directory());
  SHOW(fchdir(top));

  // Deeper than any one path may be.
  char name[201] = {0};
  memset(name, 'd', 200);
  int depth = 0;
  while (depth < 25 && mkdir(name, 0700) == 0 && chdir(name) == 0) depth++;
  SHOW(depth);
  while (depth > 0 && chdir("..") == 0 && rmdir(name) == 0) depth--;
  SHOW(depth);
}

int main(void) {
  umask(022);
  mkdir("dir", 0755);
  make_file("dir/file", "contents");
  mkdir("dir/sub", 0755);
  symlink("..", "dir/sub/up");
  symlink("dir", "to_dir");
  symlink("dir/file", "to_file");
  symlink("nowhere", "dangling");
  symlink("loop", "loop");
  slashes_and_dots();
  links();
  attributes();
  SHOW(unlink("dir/sub/up") ?: rmdir("dir/sub/"));
  working_directory();
}
