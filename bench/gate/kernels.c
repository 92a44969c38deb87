// The gate's guest. Each kernel stands for a kind of program, and runs until it is stopped. No C library takes part, so
// only this file and its compiler decide the instructions. After a change here, renew the baseline.
typedef unsigned long Word;

#define APART __attribute__((noinline))

static Word state = 1;
static volatile Word sink;

static Word next_random(void) {
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

// Shifts, multiplications and bytes, as in hashing and compression.
static void arithmetic(void) {
  static unsigned char bytes[4096];
  static unsigned short latest[1024];
  unsigned hash = 0;
  for (unsigned i = 0; i < sizeof bytes; ++i) {
    bytes[i] = next_random() % 23;
    hash = ((hash << 5 | hash >> 27) ^ bytes[i]) * 0x9e3779b1;
    if (bytes[latest[hash >> 22]] == bytes[i]) ++sink;
    latest[hash >> 22] = i;
  }
}

static APART int is_less(Word a, Word b) { return a < b; }
static int (*volatile comparison)(Word, Word) = is_less;

static APART void sort(Word* items, long count) {
  if (count < 2) return;
  long smaller = 0;
  for (long i = 0; i < count; ++i) {
    const Word item = items[i];
    if (i < count - 1 && !comparison(item, items[count - 1])) continue;
    items[i] = items[smaller];
    items[smaller++] = item;
  }
  sort(items, smaller - 1);
  sort(items + smaller, count - smaller);
}

// Direct, indirect and recursive calls, with their pushes and pops.
static void calls(void) {
  static Word items[200];
  for (int i = 0; i < 200; ++i) items[i] = next_random();
  sort(items, 200);
}

// A switch in a loop, as in the interpreter of a scripting language.
static void dispatch(void) {
  static unsigned char code[256];
  static long variables[8];
  for (int i = 0; i < 256; ++i) code[i] = next_random();
  long value = 1;
  for (unsigned step = 0; step < 8192; ++step) {
    const unsigned char word = code[step % 256];
    long* const variable = &variables[word >> 5];
    // clang-format off
    switch (word % 8) {
      case 0: value += *variable; break;
      case 1: value -= word; break;
      case 2: *variable = value; break;
      case 3: value = value < *variable; break;
      case 4: value /= word; break;
      case 5: step += value & 1; break;
      case 6: value = (int)value * *variable; break;
      default: value = ~value >> (word & 15);
    }
    // clang-format on
  }
  sink = value;
}

// Loads and stores that are scattered over many pages.
static void memory(void) {
  static struct Node {
    struct Node* next;
    Word key;
  } nodes[1 << 14], *buckets[1 << 13];
  for (Word i = 0; i < 1 << 13; ++i) buckets[i] = &nodes[i];
  for (Word i = 1 << 13; i < 1 << 14; ++i) {
    const Word key = next_random();
    struct Node** const bucket = &buckets[key % (1 << 13)];
    for (const struct Node* node = *bucket; node; node = node->next) sink += node->key == key;
    nodes[i] = (struct Node){*bucket, key};
    *bucket = &nodes[i];
  }
}

// Scalar floating point.
static void floats(void) {
  double x = 0.7, y = 0.1, speed_x = 0, speed_y = 1.1;
  for (int step = 0; step < 1000; ++step) {
    const double square = x * x + y * y, pull = 0.01 / (square * __builtin_sqrt(square));
    x += 0.01 * (speed_x -= x * pull);
    y += 0.01 * (speed_y -= y * pull);
    if (x > y) sink = (long)(x * step);
  }
}

// SSE2 on integers and on floats.
static void vectors(void) {
  typedef unsigned short Shorts __attribute__((vector_size(16)));
  typedef float Floats __attribute__((vector_size(16)));
  static volatile Shorts shorts[256];
  static volatile Floats reals[256];
  for (int i = 1; i < 256; ++i) {
    const Shorts mixed = shorts[i - 1] * 31 + (shorts[i] >> 3 ^ 5);
    shorts[i] = mixed & (Shorts)(mixed != shorts[0]);
    reals[i] = reals[i - 1] * 0.3f + 1.7f;
  }
}

static const struct {
  const char* name;
  void (*run)(void);
} kernels[] = {{"arithmetic", arithmetic}, {"calls", calls},   {"dispatch", dispatch},
               {"memory", memory},         {"floats", floats}, {"vectors", vectors}};

static int is_equal(const char* a, const char* b) { return *a == *b && (!*a || is_equal(a + 1, b + 1)); }

// The stack starts with argc and argv. A name that is no kernel's ends in SIGILL.
__attribute__((used)) static void start(char** stack) {
  for (Word i = 0; i < sizeof kernels / sizeof *kernels; ++i) {
    if (!is_equal(stack[2], kernels[i].name)) continue;
    for (;;) kernels[i].run();
  }
  __builtin_trap();
}

__asm__(".globl _start; _start: mov %rsp, %rdi; call start");
