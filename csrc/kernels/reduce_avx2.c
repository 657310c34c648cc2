#define WIDTH 4
#define UNIT "../reduce/unit.h"
#include "simd/target.h"
