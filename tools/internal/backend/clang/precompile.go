package clang

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// Precompile writes clang's runtime wrapper as a precompiled header. On the device side it adds the target's precompiled_header,
// unless a precompiled header would lose something of it. It returns the files that it read, or nil if it cannot tell.
//
// Where nothing can be precompiled it writes empty files, and leaves any errors to the compile of each source.
// A header that all targets share is made only if that gives no warning.
func (d *Driver) Precompile(r backend.Reading, shared bool, out backend.Precompiled) ([]string, error) {
	all := r.Options()
	if len(r.Step.GetLateOptions()) == 0 || describesSources(all) {
		return nil, writeNone(out)
	}
	var read []string
	if target := all.From(options.Precompiled); len(target) > 0 && r.Step.GetDeviceSide() {
		job, err := d.prepare(all.Where(reachesTargetHeader), r.Step)
		if err != nil {
			return nil, orNone(err, out)
		}
		read = job.found.read
		var loss string
		job.made.HasTargetHeader = true
		if job.made.DoubtfulFunctions, loss, err = d.findLosses(job.options, job.found.macros); err != nil {
			return nil, err
		} else if loss == "" {
			return read, orNone(d.emit(job, out, false), out)
		}
		fmt.Fprintf(d.Action.Stderr, "note: precompiled_header %s is included and not precompiled, because %s.\n", target[0].Value, loss)
	}
	job, err := d.prepare(all.Where(ReachesWrapper), r.Step)
	if err != nil {
		return nil, orNone(err, out)
	}
	// Each source would otherwise instantiate the C++ library's mathematical functions again, which is a third of a small source's time.
	// They are host code, so the device side never writes them. Anywhere else this could change the order of the output, or its meaning.
	if r.Step.GetDeviceSide() {
		job.flags = []string{"-fpch-instantiate-templates"}
	}
	return slices.Concat(read, job.found.read), orNone(d.emit(job, out, shared), out)
}

// ReachesWrapper leaves forced headers to each compile. The C++ toolchain's -imacros must stay: they come ahead of all that is precompiled.
func ReachesWrapper(o options.Option) bool {
	return o.Route != options.Forced || o.Name == "-imacros" && (o.Origin == options.Toolchain || o.Origin == options.ToolchainLast)
}

// reachesTargetHeader keeps the forced headers up to precompiled_header.
func reachesTargetHeader(o options.Option) bool {
	return o.Route != options.Forced || o.Name == "-imacros" ||
		o.Origin == options.Toolchain || o.Origin == options.BazelCopt || o.Origin == options.Precompiled
}

// A precompilation is a preamble that has been scanned.
type precompilation struct {
	options options.List
	flags   []string
	found   scan
	made    *facts.Precompiled
}

func (d *Driver) prepare(all options.List, step *facts.Step) (*precompilation, error) {
	found, err := d.scan(all, step.GetArchList(), os.DevNull)
	digests := found.preamble.GetDigests()
	if err != nil {
		return nil, err
	} else if len(digests) == 0 {
		return nil, action.ErrReported
	}
	if found.archList != "" {
		all = withArchList(all, found.archList)
	}
	made := &facts.Precompiled{
		Digest: digests[len(digests)-1], Options: facts.Store(optionsThatMatter(all)), Read: found.read, UntidyPaths: found.untidyPaths,
	}
	made.Machine, err = facts.DigestMachineHeaders(found.read)
	return &precompilation{options: all, found: found, made: made}, err
}

func (d *Driver) emit(job *precompilation, out backend.Precompiled, refuseWarnings bool) error {
	messages, err := d.Action.Capture(d.command(job.options.Words(), emitPCHFlags(out.Header), job.flags, []string{os.DevNull}))
	if err != nil {
		return err
	} else if refuseWarnings && messages != "" {
		return writeNone(out)
	}
	fmt.Fprint(d.Action.Stderr, messages)
	return facts.Write(out.Facts, job.made)
}

// orNone answers a failure of clang's with no precompiled header.
func orNone(err error, out backend.Precompiled) error {
	if errors.Is(err, action.ErrReported) {
		return writeNone(out)
	}
	return err
}

func writeNone(out backend.Precompiled) error {
	return errors.Join(os.WriteFile(out.Header, nil, 0o666), facts.Write(out.Facts, &facts.Precompiled{}))
}
