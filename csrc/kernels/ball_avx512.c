#define WIDTH 8
#define UNIT "../ball/unit.h"
#include "simd/target.h"
