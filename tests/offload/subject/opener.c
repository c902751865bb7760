// Opens the library that its argument names, calls it and closes it, three times over.
#include <dlfcn.h>
#include <stdio.h>

#include "loops.h"

int main(int argc, char** argv) {
  static int values[1000];
  for (int round = 0; round < 3; round++) {
    void* library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (library == NULL) return 1;
    ((__typeof__(scale)*)dlsym(library, "scale"))(1000, 3, values, values);
    dlclose(library);
  }
  printf("%d %d\n", values[0], values[999]);
  return 0;
}
