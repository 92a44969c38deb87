// Compresses a file with Zstandard and checks the round trip.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

int main(int argc, char** argv) {
  enum { limit = 16 << 20 };
  char *text = malloc(limit), *packed = malloc(limit), *back = malloc(limit);
  FILE* file = argc > 1 ? fopen(argv[1], "rb") : NULL;
  if (!file) return 2;
  size_t size = fread(text, 1, limit, file);
  for (int level = 1; level <= 9; level += 4) {
    size_t packed_size = ZSTD_compress(packed, limit, text, size, level);
    if (ZSTD_decompress(back, limit, packed, packed_size) != size || memcmp(text, back, size)) return 1;
    printf("level %d: %zu -> %zu\n", level, size, packed_size);
  }
  return 0;
}
