// Two builds of this differ in how much `grows` does.
static volatile int sum;

__attribute__((noinline)) void grows(void) {
  for (int i = 0; i < ROUNDS; ++i) sum += i;
}

__attribute__((noinline)) void stays(void) {
  for (int i = 0; i < 500; ++i) sum -= i;
}

int main(void) {
  grows();
  stays();
}
