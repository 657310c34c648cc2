#define WIDTH 2
#define UNIT "../reduce/unit.h"
#include "simd/target.h"
