// A Go program that runs a kernel through cgo, and checks its result.
package main

// #include "go/accelerations.h"
import "C"

import (
	"fmt"
	"os"
)

func main() {
	const stiffness = 2
	values := make([]C.float, 1000)
	for i := range values {
		values[i] = C.float(i)
	}
	C.Accelerations(stiffness, &values[0], C.int(len(values)))
	for i, got := range values {
		if want := C.float(-stiffness * i); got != want {
			fmt.Printf("FAILED: value %d is %g on the GPU and %g on the CPU\n", i, got, want)
			os.Exit(1)
		}
	}
	fmt.Printf("PASSED: %d values agree with the CPU\n", len(values))
}
