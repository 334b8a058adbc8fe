#!/bin/sh
# Prints the PTX of a kernel that adds up one warp's values, for the arch $1.
set -eu

add='red.add.u32 [%total], %value;'
# From Ampere on, a warp can add its values in one instruction.
if [ "${1#sm_}" -ge 80 ]; then
  add="redux.sync.add.u32 %value, %value, 0xffffffff;
  setp.eq.u32 %is_first, %lane, 0;
  @%is_first $add"
fi

cat <<END
.version 7.0
.target $1
.address_size 64

.visible .entry AddUp(.param .u64 values, .param .u64 total)
{
  .reg .b64 %address, %total;
  .reg .b32 %lane, %value;
  .reg .pred %is_first;
  ld.param.u64 %address, [values];
  ld.param.u64 %total, [total];
  mov.u32 %lane, %tid.x;
  mad.wide.u32 %address, %lane, 4, %address;
  ld.u32 %value, [%address];
  $add
  ret;
}
END
