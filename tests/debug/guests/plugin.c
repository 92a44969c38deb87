// A library that the subject loads while it runs.
__thread int calls;

int triple(int n) {
  ++calls;
  return 3 * n;
}
