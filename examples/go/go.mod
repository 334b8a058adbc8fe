// Only Bazel can build this directory. This file keeps it out of the Go module above.
module example.com/accelerations

go 1.21
