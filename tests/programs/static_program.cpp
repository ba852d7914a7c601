// Linked statically, so that it loads no preloaded library.
int main() { return 0; }
