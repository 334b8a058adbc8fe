package action

import (
	"errors"
	"regexp"
	"syscall"
)

// ErrKilled means that a tool got SIGKILL, which is how Linux answers a lack of memory.
var ErrKilled = errors.New("killed, most likely for lack of memory")

// gcc and clang outlive the process that does their work, and say how it ended.
var childKilled = regexp.MustCompile(`(?m)^\S+: (fatal )?error: (Killed signal terminated program \S+|unable to execute command: Killed)$`)

// PeakMegabytes returns the most memory that the builder and any one of its tools have held so far.
func PeakMegabytes() (int, error) {
	var own, tools syscall.Rusage
	err := errors.Join(syscall.Getrusage(syscall.RUSAGE_SELF, &own), syscall.Getrusage(syscall.RUSAGE_CHILDREN, &tools))
	return int((own.Maxrss + tools.Maxrss) / 1024), err
}
