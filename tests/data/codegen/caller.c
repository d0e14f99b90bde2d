#include <stdint.h>
#include <stdio.h>

#include "scale.h"

enum { kCount = 1000 };

int main(void) {
  float input[kCount];
  uint16_t halves[kCount] = {0};
  for (int i = 0; i < kCount; ++i) {
    input[i] = (float)(i + 1024) * (i + 1024);
  }
  int wrong = tirade_scale(input, 1.0, 0, halves, kCount) != NULL;
  for (int i = 0; i < kCount; ++i) {
    wrong += halves[i] != 0x6400 + i; /* From 1024 on, float16 counts in ones. */
  }
  printf("%d wrong\n", wrong);

  input[kCount - 1] = -1;
  const char* failure = tirade_scale(input, 1.0, 0, halves, kCount);
  puts(failure ? failure : "no failure");
}
