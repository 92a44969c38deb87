/* Marks the part of a program that `rex64 count` is to count. For C and C++; copy it wherever you like.
 * Each marker is one NOP, so the program runs anywhere as before. */
#ifndef REX64_MARKERS_H
#define REX64_MARKERS_H

#if defined(__x86_64__) && defined(__GNUC__)
#define REX64_COUNT_START() __asm__ __volatile__(".byte 0x0f, 0x1f, 0x80, 0x72, 0x36, 0x34, 0x5b" ::: "memory")
#define REX64_COUNT_STOP() __asm__ __volatile__(".byte 0x0f, 0x1f, 0x80, 0x72, 0x36, 0x34, 0x5d" ::: "memory")
#else
#define REX64_COUNT_START() ((void)0)
#define REX64_COUNT_STOP() ((void)0)
#endif

#endif
