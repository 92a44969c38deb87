// The dynamic linker finds the vDSO, and its functions work.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

int main(void) {
  void* vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
  int (*get_time)(clockid_t, struct timespec*) = vdso ? dlvsym(vdso, "__vdso_clock_gettime", "LINUX_2.6") : NULL;
  if (!get_time) return 1;
  struct timespec now;
  printf("a good clock gives %d\n", get_time(CLOCK_REALTIME, &now));
  printf("it agrees with time(): %d\n", time(NULL) - now.tv_sec < 100 && now.tv_sec - time(NULL) < 100);
  printf("a bad clock gives %d\n", get_time(999, &now));
  return 0;
}
