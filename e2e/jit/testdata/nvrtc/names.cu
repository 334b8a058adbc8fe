// Each of these includes its own "config.h".
#include "a/all.h"
#include "nvrtc/b/all.h"
// These name files that were read already.
#include "../nvrtc/a/config.h"
#include <lib.h>
#include "include/lib.h"

#include CHOSEN
#include "nvrtc/generated.h"
#include "odd.inc"

#if __CUDA_ARCH__ >= 900
#include "hopper.h"
static_assert(hopper);
#elif __CUDA_ARCH__ < 800
#include "unread.h"
#endif

static_assert(from_lib && chosen && first && generated && FROM_DEP);
#if !__has_include("probed.h") || __has_include("absent.h")
#error __has_include answers otherwise than on disk
#endif
