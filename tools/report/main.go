// Report says where the time and the bytes of a build went, and what would help. docs/tuning.md is its manual.
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

const usage = `usage: report [--html=PAGE] LOG [PROGRAM...]

Says where the time of a build went, and what would shorten it. LOG comes from

  bazel build --execution_log_compact_file=LOG TARGETS

With programs or libraries, it also says where their bytes of device code come from.

  --html  where to write the page with the timeline and the treemap; LOG.html by default`

var errUsage = errors.New(usage)

func main() {
	err := run(os.Args[1:], os.Stdout)
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "report:", err)
	if errors.Is(err, errUsage) {
		os.Exit(2)
	}
	os.Exit(1)
}

// A report is all that the screen and the page show.
type report struct {
	*build
	title      string
	sizes      []size
	sizesTitle string
	advice     [][]advice
}

func run(args []string, stdout io.Writer) error {
	paths, page, err := parseArgs(args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = fmt.Fprintln(stdout, usage)
		return err
	}
	if err != nil {
		return fmt.Errorf("%w\n\n%w", err, errUsage)
	}
	// `bazel run` starts the program in its runfiles.
	if err := os.Chdir(cmp.Or(os.Getenv("BUILD_WORKING_DIRECTORY"), ".")); err != nil {
		return err
	}
	r, err := newReport(paths[0], paths[1:])
	if err != nil {
		return err
	}
	var html bytes.Buffer
	if err := r.writePage(&html); err != nil {
		return err
	}
	if err := renameio.WriteFile(page, html.Bytes(), 0o666); err != nil {
		return fmt.Errorf("cannot write %s; name another place with --html: %w", page, err)
	}
	out := bufio.NewWriter(stdout)
	r.writeScreen(out)
	fmt.Fprintln(out, "\nThe timeline and the treemap are in", page)
	return out.Flush()
}

func parseArgs(args []string) (paths []string, page string, err error) {
	flags := flag.NewFlagSet("report", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&page, "html", "", "")
	// Package flag stops at the first file, and people put flags after it too.
	for err = flags.Parse(args); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		paths = append(paths, flags.Arg(0))
	}
	switch {
	case err != nil:
		return nil, "", err
	case len(paths) == 0:
		return nil, "", errors.New("name a log")
	case page != "" && filepath.Ext(page) != ".html":
		// This also keeps a slip from overwriting the log.
		return nil, "", fmt.Errorf("--html=%s must end in .html", page)
	}
	return paths, cmp.Or(page, paths[0]+".html"), nil
}

func newReport(path string, programs []string) (*report, error) {
	log, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	b, err := readBuild(log, os.Getenv("BUILD_WORKSPACE_DIRECTORY"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r := &report{build: b, title: filepath.Base(path), advice: b.advise()}
	if len(programs) == 0 {
		r.sizes, r.sizesTitle = b.compiledSizes(), "Bytes of machine code, before compression"
	} else {
		r.sizes, err = storedSizes(programs)
		r.sizesTitle = "Bytes of device code in " + strings.Join(programs, ", ")
	}
	return r, err
}
