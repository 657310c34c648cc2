#define WIDTH 8
#define UNIT "../reduce/unit.h"
#include "simd/target.h"
