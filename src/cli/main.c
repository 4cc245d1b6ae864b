#include <stdio.h>

#include "base/embedded.h"

int main(void) {
    printf("htscan %s\n", PROGRAM_VERSION);
    return 0;
}
