// Linked with weak_symbols.c. A definition is strong unless it says otherwise.
const char* replaced(void) { return "strong"; }
